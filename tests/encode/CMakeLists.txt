pglz_add_test(encode best_test.cpp inputs.cpp interface_test.cpp levels_test.cpp postgres_test.cpp)
# Some tests reach inside, for paths that only huge or rare inputs take.
target_include_directories(test_encode PRIVATE "${PROJECT_SOURCE_DIR}/pglz")
