find_package(Threads REQUIRED)

pglz_add_test(threads library.cpp)
target_link_libraries(test_threads PRIVATE Threads::Threads)
if(TARGET command_workspace)
  target_sources(test_threads PRIVATE subcommand.cpp)
  target_link_libraries(test_threads PRIVATE command_workspace toast_values)
endif()
