pglz_add_test(encode postgres_test.cpp)
