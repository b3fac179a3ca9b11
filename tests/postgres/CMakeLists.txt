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
foreach(name check production read_rows recompress repair runbooks)
  pglz_add_server_test(postgres_${name} "${Python3_EXECUTABLE}"
    "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
endforeach()

# The system's Python, because it has psycopg. Without checksums the server itself must notice
# damage, which is what the accelerator is held to.
find_program(PGLZ_SYSTEM_PYTHON python3 REQUIRED PATHS /usr/bin NO_DEFAULT_PATH)
function(pglz_add_accelerator_test name checksums)
  # Few buffers are quick to search for pins.
  pglz_add_server_test(postgres_accelerate_${name} --checksums ${checksums} -c shared_buffers=16MB
    "${PGLZ_SYSTEM_PYTHON}" ${ARGN})
  set_tests_properties(postgres_accelerate_${name} PROPERTIES
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/accelerate")
endfunction()

pglz_add_accelerator_test(answers off -m unittest test_documents test_edges test_output test_search)
pglz_add_accelerator_test(safety off -m unittest test_damage test_footprint test_loading test_pooled
  test_privileges test_resources test_server_structs test_standby test_work)
pglz_add_accelerator_test(checksums on -m unittest test_work test_limits.Limits)
pglz_add_accelerator_test(too_large on -m unittest test_limits.TooLarge CONFIGURATIONS long)
pglz_add_accelerator_test(random off compare.py)
