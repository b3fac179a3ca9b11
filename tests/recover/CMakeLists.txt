pglz_add_test(recover chunk_sets.cpp relations.cpp ../toast/values.cpp)
