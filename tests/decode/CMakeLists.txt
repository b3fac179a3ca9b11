find_package(Threads REQUIRED)

pglz_add_test(decode agreement.cpp differential.cpp faults.cpp streaming.cpp)
target_link_libraries(test_decode PRIVATE Threads::Threads)
