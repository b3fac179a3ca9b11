pglz_add_test(heap pages.cpp)
