pglz_add_test(slice index.cpp margins.cpp reads.cpp skipping.cpp)
target_include_directories(test_slice SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_include_directories(test_slice PRIVATE "${PROJECT_SOURCE_DIR}/pglz")
