find_package(CLI11 2 CONFIG REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)

# All but the command line, so that benchmarks and fuzzers can link its parts.
add_library(pglz_command_parts STATIC
  compress.cpp decompress.cpp inspect.cpp payload.cpp slice.cpp
  export/copy_binary.cpp export/copy_text.cpp export/dialect.cpp export/export.cpp
  export/fields.cpp export/joined_value.cpp export/recovery.cpp export/row_sorter.cpp
  input/hex_reader.cpp input/recognise.cpp input/stored_value.cpp input/text.cpp
  io/file.cpp io/output.cpp io/progress.cpp io/reader.cpp io/report.cpp io/temporary_file.cpp)
target_include_directories(pglz_command_parts PUBLIC .)
target_compile_definitions(pglz_command_parts PUBLIC _FILE_OFFSET_BITS=64)
target_link_libraries(pglz_command_parts
  PUBLIC pglz_static Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json)
if(PGLZ_WITH_LZ4)
  target_compile_definitions(pglz_command_parts PRIVATE PGLZ_WITH_LZ4)
  target_include_directories(pglz_command_parts SYSTEM PRIVATE "${PGLZ_LZ4_INCLUDE_DIR}")
endif()

add_executable(pglz_command main.cpp)
set_target_properties(pglz_command PROPERTIES OUTPUT_NAME pglz)
target_link_libraries(pglz_command PRIVATE pglz_command_parts CLI11::CLI11)

# Parsing arguments and printing a report take no time, but optimising their templates does.
set_source_files_properties(main.cpp io/report.cpp PROPERTIES COMPILE_OPTIONS -O0)

install(TARGETS pglz_command RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}")
install(FILES pglz.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
