# Failed allocations need the linker's --wrap.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  pglz_add_test(allocations failing_allocator.cpp library_allocations.cpp)
  # gcc warns where it can inline our operator delete.
  set_source_files_properties(failing_allocator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(test_allocations PRIVATE toast_values)
  target_link_options(test_allocations PRIVATE LINKER:--wrap=malloc,--wrap=realloc)
  if(TARGET command_workspace)
    target_sources(test_allocations PRIVATE command_allocations.cpp)
    target_link_libraries(test_allocations PRIVATE command_workspace)
  endif()
endif()

# This takes 3 GB of memory, and would take minutes without the optimiser or with a sanitizer.
if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_BUILD_TYPE MATCHES "^Rel" AND NOT CMAKE_CROSSCOMPILING
    AND NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  pglz_add_test(limits limits.cpp)
endif()
