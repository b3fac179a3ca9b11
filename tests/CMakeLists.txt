find_package(doctest REQUIRED)

# Tests spend their time in the library. Optimising them fully would only slow the build.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(test_data STATIC support/buffers.cpp support/files.cpp support/streams.cpp)
target_link_libraries(test_data PUBLIC pglz_static pglz_reference)
target_compile_definitions(test_data PRIVATE PGLZ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(test_support STATIC support/main.cpp)
target_link_libraries(test_support PUBLIC test_data doctest::doctest)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# Builds the doctest program test_<name> from the given sources, and runs it as the test <name>.
function(pglz_add_test name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# Each folder holds the tests of one part of the project.
file(GLOB test_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list_file IN LISTS test_lists)
  get_filename_component(folder "${list_file}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
