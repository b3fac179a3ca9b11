\set ECHO none
\getenv tests PG_ABS_SRCDIR
\i :tests/helpers.sql
\set ECHO all
SELECT oid::regprocedure, provolatile, proparallel, proisstrict
FROM pg_proc WHERE proname LIKE 'pglz\_%' ORDER BY oid::regprocedure::text;
