pglz_add_test(decode agreement.cpp differential.cpp faults.cpp streaming.cpp)
