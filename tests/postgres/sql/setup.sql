\set ECHO none
\set tests `echo "$PGLZ_TESTS"`
\i :tests/helpers.sql
\set ECHO all
SELECT oid::regprocedure, provolatile, proparallel, proisstrict
FROM pg_proc WHERE proname ~ '^pglz_(compress|inspect|right|substr|verify)$'
ORDER BY oid::regprocedure::text;
