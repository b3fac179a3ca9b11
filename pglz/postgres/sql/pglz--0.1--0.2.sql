\echo Use "ALTER EXTENSION pglz UPDATE" to load this file. \quit

CREATE FUNCTION pglz_keep_stored_form(internal) RETURNS internal
  AS 'MODULE_PATHNAME', 'pglz_sql_keep_stored_form' LANGUAGE C STRICT;
COMMENT ON FUNCTION pglz_keep_stored_form(internal) IS
  'planner support for functions that look at how their argument is stored';

ALTER FUNCTION pglz_inspect(anycompatible) SUPPORT pglz_keep_stored_form;
ALTER FUNCTION pglz_verify(anycompatible) SUPPORT pglz_keep_stored_form;
COMMENT ON FUNCTION pglz_verify(anycompatible) IS
  'whether a value can be dumped and restored; damage is a result and not an error';
