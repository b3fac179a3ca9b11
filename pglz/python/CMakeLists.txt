# The native part of the Python package. pip builds it, through pyproject.toml.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir COMMAND_ERROR_IS_FATAL ANY
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The project's warnings are not for nanobind's own sources.
get_directory_property(warnings COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(pglz_python NOMINSIZE NB_SUPPRESS_WARNINGS
  native/chunks.cpp native/errors.cpp native/files.cpp native/module.cpp native/pages.cpp
  native/streams.cpp native/value.cpp native/values.cpp)
target_compile_options(pglz_python PRIVATE ${warnings})
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  target_precompile_headers(pglz_python PRIVATE native/arguments.hpp)
endif()
set_target_properties(pglz_python PROPERTIES OUTPUT_NAME _native)
target_link_libraries(pglz_python PRIVATE pglz_static)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(pglz_python PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
endif()

# The names of the statuses, as the lines of a switch.
set(header "${PROJECT_SOURCE_DIR}/pglz/include/pglz/result.hpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(READ "${header}" text)
string(REGEX MATCHALL "\n  [a-z0-9_]+ = [0-9]+," cases "${text}")
list(TRANSFORM cases REPLACE "  ([a-z0-9_]+) .*" "case Status::\\1: return \"\\1\"")
file(CONFIGURE OUTPUT status_names.inc CONTENT "@cases@;\n" @ONLY)
target_include_directories(pglz_python SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

nanobind_add_stub(pglz_python_stub MODULE _native OUTPUT _native.pyi INCLUDE_PRIVATE
  PATTERN_FILE "${CMAKE_CURRENT_SOURCE_DIR}/stub_patterns.txt"
  PYTHON_PATH $<TARGET_FILE_DIR:pglz_python> DEPENDS pglz_python)

install(TARGETS pglz_python DESTINATION pglz COMPONENT python EXCLUDE_FROM_ALL)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/_native.pyi" DESTINATION pglz
  COMPONENT python EXCLUDE_FROM_ALL)
