\echo Use "ALTER EXTENSION pglz UPDATE" to load this file. \quit

CREATE FUNCTION pglz_keep_stored_form(internal) RETURNS internal
  AS 'MODULE_PATHNAME', 'pglz_sql_keep_stored_form' LANGUAGE C STRICT;
COMMENT ON FUNCTION pglz_keep_stored_form(internal) IS
  'planner support for functions that look at how their argument is stored';

ALTER FUNCTION pglz_inspect(anycompatible) SUPPORT pglz_keep_stored_form;
ALTER FUNCTION pglz_verify(anycompatible) SUPPORT pglz_keep_stored_form;
COMMENT ON FUNCTION pglz_verify(anycompatible) IS
  'whether a value can be dumped and restored; damage is a result and not an error';

CREATE FUNCTION pglz_check(checked regclass, OUT relation regclass, OUT row_ctid tid,
    OUT column_name name, OUT value_id bigint, OUT fault text, OUT detail text,
    OUT missing_chunks integer[]) RETURNS SETOF record
  AS 'MODULE_PATHNAME', 'pglz_sql_check' LANGUAGE C ROWS 10;
COMMENT ON FUNCTION pglz_check(regclass) IS
  'one row for each damaged value, row or page of a table and its partitions';

CREATE FUNCTION pglz_salvage(value anycompatible, OUT bytes bytea, OUT unknown int4multirange,
    OUT suspect int4multirange, OUT damage text)
  AS 'MODULE_PATHNAME', 'pglz_sql_salvage' LANGUAGE C STABLE STRICT PARALLEL SAFE
  SUPPORT pglz_keep_stored_form;
COMMENT ON FUNCTION pglz_salvage(anycompatible) IS
  'the bytes that can be saved of a damaged value, and the ranges that are unknown or suspect';

CREATE FUNCTION pglz_advise(sampled regclass, OUT column_name name, OUT sampled_values bigint,
    OUT current_size bigint, OUT balanced_size bigint, OUT best_size bigint, OUT lz4_size bigint,
    OUT rewrite_size bigint, OUT rewrite_time interval, OUT advice text, OUT reason text)
    RETURNS SETOF record
  AS 'MODULE_PATHNAME', 'pglz_sql_advise' LANGUAGE C ROWS 10;
COMMENT ON FUNCTION pglz_advise(regclass) IS
  'what recompressing each column would save and cost, from a sample';

CREATE PROCEDURE pglz_recompress(relation regclass, column_name name, level text DEFAULT 'balanced')
  AS 'MODULE_PATHNAME', 'pglz_sql_recompress' LANGUAGE C;
CREATE PROCEDURE pglz_recompress(relation regclass, column_name name, level text, resume_at text)
  AS 'MODULE_PATHNAME', 'pglz_sql_recompress' LANGUAGE C;
COMMENT ON PROCEDURE pglz_recompress(regclass, name, text) IS
  'rewrites the values of a column that shrink at this level, and commits in batches';
COMMENT ON PROCEDURE pglz_recompress(regclass, name, text, text) IS
  'goes on from the position that an interrupted call reported';
