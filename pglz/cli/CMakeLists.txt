find_package(CLI11 2 CONFIG REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)

# All but the command line, so that benchmarks and fuzzers can link its parts.
add_library(pglz_command_parts STATIC
  commands/compress.cpp commands/decompress.cpp commands/export.cpp commands/index.cpp
  commands/inspect.cpp commands/open_value.cpp commands/slice.cpp
  formats/dump.cpp formats/dump_dialect.cpp formats/hex_value.cpp
  formats/recognise.cpp formats/table.cpp formats/text.cpp
  formats/value_input.cpp
  io/byte_stream.cpp io/file.cpp io/output.cpp io/progress.cpp io/temporary_file.cpp
  export/joined_value.cpp export/outcome.cpp export/recovery.cpp export/table_files.cpp
  export/row_sorter.cpp export/salvage.cpp export/survey.cpp export/tuples.cpp)
target_include_directories(pglz_command_parts PUBLIC .)
target_compile_definitions(pglz_command_parts PUBLIC _FILE_OFFSET_BITS=64)
target_link_libraries(pglz_command_parts
  PUBLIC pglz_static Threads::Threads
  PRIVATE Iconv::Iconv nlohmann_json::nlohmann_json)

add_executable(pglz_command main.cpp)
set_target_properties(pglz_command PROPERTIES OUTPUT_NAME pglz)
target_link_libraries(pglz_command PRIVATE pglz_command_parts CLI11::CLI11)

# Parsing arguments and printing a report take no time, but optimising their templates does.
set_source_files_properties(main.cpp commands/inspect.cpp PROPERTIES COMPILE_OPTIONS -O0)

install(TARGETS pglz_command RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}")
install(FILES "${PROJECT_SOURCE_DIR}/docs/pglz.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
