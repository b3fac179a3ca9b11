pglz_add_test(encode best_test.cpp cliffs_test.cpp inputs.cpp interface_test.cpp levels_test.cpp
  postgres_test.cpp stack_test.cpp structured.cpp)
# Some tests reach inside, for paths that only huge or rare inputs take.
target_include_directories(test_encode PRIVATE "${PROJECT_SOURCE_DIR}/pglz")
find_package(Threads REQUIRED)
target_link_libraries(test_encode PRIVATE Threads::Threads)
