add_library(toast_values OBJECT values.cpp)
target_link_libraries(toast_values PUBLIC test_support)

pglz_add_test(toast c_interface.cpp chunks.cpp datums.cpp reader.cpp wal.cpp)
target_link_libraries(test_toast PRIVATE toast_values)
if(PGLZ_WITH_LZ4)
  target_compile_definitions(test_toast PRIVATE PGLZ_WITH_LZ4)
endif()

pglz_add_test(salvage salvage.cpp)
target_link_libraries(test_salvage PRIVATE toast_values)
add_executable(salvage-yield EXCLUDE_FROM_ALL salvage_yield.cpp)
target_link_libraries(salvage-yield PRIVATE test_data)

# Another machine's build can run its tests under an emulator, but has no libpq here.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  return()
endif()

find_package(PostgreSQL REQUIRED)
# Starting a server takes longer than the tests, so all that ask one share this program.
add_executable(test_toast_server server.cpp ../heap/server.cpp ../jsonb/server.cpp)
target_link_libraries(test_toast_server PRIVATE toast_values PostgreSQL::PostgreSQL)
add_test(NAME toast_server
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-postgres" -c autovacuum=off
    $<TARGET_FILE:test_toast_server>)
set_tests_properties(toast_server PROPERTIES ENVIRONMENT "PG_CONFIG=${PG_CONFIG}")
