pglz_add_test(text routines.cpp)
