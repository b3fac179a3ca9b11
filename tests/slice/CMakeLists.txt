pglz_add_test(slice index.cpp reads.cpp skipping.cpp)
target_include_directories(test_slice SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
# Lets a test count the library's allocations, and make them fail.
target_link_options(test_slice PRIVATE LINKER:--wrap=malloc)
