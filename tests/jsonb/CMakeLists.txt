pglz_add_test(jsonb structure.cpp text.cpp)
target_link_libraries(test_jsonb PRIVATE toast_values)
