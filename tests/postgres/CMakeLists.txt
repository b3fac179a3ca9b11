if(NOT PGLZ_POSTGRES)
  return()
endif()

execute_process(COMMAND "${PG_CONFIG}" --pkglibdir
  OUTPUT_VARIABLE pg_pkglibdir OUTPUT_STRIP_TRAILING_WHITESPACE)
find_program(pg_regress pg_regress NO_CACHE REQUIRED HINTS "${pg_pkglibdir}/pgxs/src/test/regress")

# An empty --bindir makes pg_regress take psql from PATH. It leaves regression.diffs in this folder.
add_test(NAME postgres_extension
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/with-extension" "${PROJECT_BINARY_DIR}" -c autovacuum=off
    sh -c "\"$@\" || { cat regression.diffs; exit 1; }" sh
    "${pg_regress}" --bindir= "--inputdir=${CMAKE_CURRENT_SOURCE_DIR}"
    setup inspect slices encodings fetches compress restore damage cancel)
