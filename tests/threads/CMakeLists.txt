find_package(Threads REQUIRED)

pglz_add_test(threads shared_use.cpp)
target_link_libraries(test_threads PRIVATE Threads::Threads)
