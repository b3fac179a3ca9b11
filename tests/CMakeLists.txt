find_package(doctest REQUIRED)

# Tests spend their time in the library. Optimising them fully would only slow the build.
add_compile_options($<$<CONFIG:Release>:-O1>)

if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  add_compile_definitions(PGLZ_SANITIZED)
endif()

add_library(test_data STATIC support/buffers.cpp support/files.cpp support/streams.cpp)
target_link_libraries(test_data PUBLIC pglz_static pglz_reference)
target_compile_definitions(test_data PRIVATE PGLZ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

target_sources(test_data PRIVATE support/tested_kernels.cpp)
target_include_directories(test_data PRIVATE "${PROJECT_SOURCE_DIR}/pglz")

# Where the CPU lacks AVX-512, the vbmi2 kernel is tested on SIMDe's emulation of it.
if(PGLZ_X86_KERNELS)
  find_path(SIMDE_INCLUDE_DIR simde/x86/avx512.h REQUIRED)
  find_package(xsimd REQUIRED)
  target_sources(test_data PRIVATE support/emulated_vbmi2.cpp)
  # SIMDe adds signed lanes, and relies on their wrapping as the instructions do.
  set_source_files_properties(support/emulated_vbmi2.cpp PROPERTIES
    COMPILE_OPTIONS "-mavx2;-mbmi;-mbmi2;-mpopcnt;-O2;-Wno-psabi;-fwrapv")
  target_include_directories(test_data SYSTEM PRIVATE "${SIMDE_INCLUDE_DIR}"
    $<TARGET_PROPERTY:xsimd,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(test_data PRIVATE PGLZ_EMULATED_VBMI2)
endif()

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
