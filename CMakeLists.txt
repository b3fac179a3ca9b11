cmake_minimum_required(VERSION 3.21)

file(STRINGS pglz/include/pglz/version.h version REGEX "^#define LIBPGLZ_VERSION_[A-Z]+ [0-9]+$")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pglz/include/pglz/version.h)

project(pglz VERSION ${version} LANGUAGES C CXX
  DESCRIPTION "A fast, exact codec for PostgreSQL's pglz format")

if(PROJECT_SOURCE_DIR STREQUAL PROJECT_BINARY_DIR)
  message(FATAL_ERROR "A build here would overwrite the Makefile. Use: cmake -S . -B build")
endif()

include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()

include(cmake/CompilerOptions.cmake)

add_subdirectory(pglz)
include(cmake/Package.cmake)

# A parent project wants only the library, and a tree from scripts/bundle has no command or tests.
if(NOT PROJECT_IS_TOP_LEVEL OR NOT EXISTS "${PROJECT_SOURCE_DIR}/pglz/cli")
  return()
endif()

option(PGLZ_COMMAND "Build the pglz command" ON)
if(PGLZ_COMMAND)
  add_subdirectory(pglz/cli)
endif()

option(BUILD_TESTING "Build the tests" ON)
option(PGLZ_BENCHMARKS "With BUILD_TESTING, build the corpus harness too" ON)
if(BUILD_TESTING)
  enable_testing()
  include(cmake/BindingTests.cmake)
  include(cmake/PostgresReference.cmake)
  if(PGLZ_BENCHMARKS AND NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(bench)
  endif()
  add_subdirectory(tests)
endif()
