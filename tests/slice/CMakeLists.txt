pglz_add_test(slice index.cpp reads.cpp skipping.cpp)
target_include_directories(test_slice SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
