pglz_add_test(stack reading.cpp)
target_link_libraries(test_stack PRIVATE toast_values)
