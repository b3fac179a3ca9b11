if(NOT PGLZ_POSTGRES)
  return()
endif()

execute_process(COMMAND "${PG_CONFIG}" --pkglibdir
  OUTPUT_VARIABLE pg_pkglibdir OUTPUT_STRIP_TRAILING_WHITESPACE)
find_program(pg_regress pg_regress NO_CACHE REQUIRED HINTS "${pg_pkglibdir}/pgxs/src/test/regress")

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# Runs a command beside a server with the extension. The default method is lz4 from version 19.
function(pglz_add_server_test name)
  add_test(NAME ${name}
    COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-extension" "${PROJECT_BINARY_DIR}" -c autovacuum=off
      -c default_toast_compression=pglz ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "PGLZ_TESTS=${CMAKE_CURRENT_SOURCE_DIR};PYTHONDONTWRITEBYTECODE=1")
endfunction()

# Runs scripts of sql/ in order. pg_regress leaves results/ and regression.diffs in a folder that has
# the test's name.
function(pglz_add_sql_test name)
  pglz_add_server_test(${name} "${CMAKE_CURRENT_SOURCE_DIR}/run-sql" "${pg_regress}" ${name} ${ARGN})
endfunction()

pglz_add_sql_test(postgres_extension
  setup inspect slices encodings fetches compress restore damage contents verdicts cancel upgrade)
pglz_add_server_test(postgres_files "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/test_files.py")
foreach(name check production read_rows recompress runbooks)
  pglz_add_server_test(postgres_${name} "${Python3_EXECUTABLE}"
    "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
endforeach()

pglz_add_server_test(postgres_accelerate "${Python3_EXECUTABLE}" -m unittest discover
  -s "${CMAKE_CURRENT_SOURCE_DIR}/accelerate")
pglz_add_server_test(postgres_accelerate_random "${Python3_EXECUTABLE}"
  "${CMAKE_CURRENT_SOURCE_DIR}/accelerate/compare.py")
