# Defines pglz_reference: PostgreSQL's own codec, which tests and benchmarks compare against.

find_program(PG_CONFIG pg_config)
if(PG_CONFIG)
  execute_process(COMMAND "${PG_CONFIG}" --pkglibdir
    OUTPUT_VARIABLE pg_pkglibdir OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND "${PG_CONFIG}" --version OUTPUT_VARIABLE pg_version)
  string(REGEX MATCH "^PostgreSQL [0-9a-z.]+" PGLZ_POSTGRES_VERSION "${pg_version}")
endif()
find_library(PGLZ_PGCOMMON libpgcommon.a HINTS "${pg_pkglibdir}")
if(NOT PGLZ_PGCOMMON)
  message(FATAL_ERROR "Tests and benchmarks need PostgreSQL's libpgcommon.a. "
    "Install postgresql-server-dev, or pass -DBUILD_TESTING=OFF.")
endif()

add_library(pglz_reference INTERFACE)
target_link_libraries(pglz_reference INTERFACE "${PGLZ_PGCOMMON}")
target_include_directories(pglz_reference INTERFACE "${PROJECT_SOURCE_DIR}/tests")
