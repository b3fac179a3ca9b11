# These tests run this machine's compilers and binutils on what was built.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  return()
endif()

set(symbols "${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh")
if(PGLZ_SHARED)
  add_test(NAME library_symbols
    COMMAND "${symbols}" libraries $<TARGET_FILE:pglz_static> $<TARGET_FILE:pglz_shared>)
endif()

# Compiling it is the test.
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_library(binary_layout OBJECT binary_layout.cpp)
  target_link_libraries(binary_layout PRIVATE pglz_static)
endif()

# The sanitizers change what is inlined, and would add nothing to the rest but time.
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  return()
endif()

if(PGLZ_X86_KERNELS)
  add_test(NAME kernel_symbols COMMAND "${symbols}" kernels $<TARGET_FILE:pglz_static>)
endif()

if(PGLZ_POSTGRES)
  add_test(NAME package_make COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run_make.sh" reuse
    "${PROJECT_BINARY_DIR}" ${PROJECT_VERSION})
  set_tests_properties(package_make PROPERTIES
    ENVIRONMENT "PG_CONFIG=${PG_CONFIG}" RESOURCE_LOCK install)
endif()

set(uses subproject)
if(PGLZ_INSTALL AND PGLZ_SHARED)
  list(APPEND uses find_package pkg_config static)
  find_program(MUSL_GCC musl-gcc)
  if(MUSL_GCC AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    list(APPEND uses musl)
  endif()
  find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
  if(DPKG_SHLIBDEPS AND PGLZ_COMMAND)
    list(APPEND uses deb)
  endif()
endif()

set(toolchain "CMAKE=${CMAKE_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}"
  "CC=${CMAKE_C_COMPILER}" "CFLAGS=${CMAKE_C_FLAGS}"
  "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}" "PG_CONFIG=${PG_CONFIG}")
foreach(use IN LISTS uses)
  add_test(NAME package_${use} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/use.sh" ${use}
    "${PROJECT_BINARY_DIR}" "${CMAKE_INSTALL_LIBDIR}" ${PROJECT_VERSION})
  # Each install rewrites the build folder's manifest.
  set_tests_properties(package_${use} PROPERTIES ENVIRONMENT "${toolchain}" RESOURCE_LOCK install)
endforeach()
