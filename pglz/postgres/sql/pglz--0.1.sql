\echo Use "CREATE EXTENSION pglz" to load this file. \quit

CREATE FUNCTION pglz_substr(value bytea, start integer, count integer) RETURNS bytea
  AS 'MODULE_PATHNAME', 'pglz_sql_substr_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION pglz_substr(value text, start integer, count integer) RETURNS text
  AS 'MODULE_PATHNAME', 'pglz_sql_substr_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

CREATE FUNCTION pglz_right(value bytea, n integer) RETURNS bytea
  AS 'MODULE_PATHNAME', 'pglz_sql_right_bytea' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
CREATE FUNCTION pglz_right(value text, n integer) RETURNS text
  AS 'MODULE_PATHNAME', 'pglz_sql_right_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;

-- Not IMMUTABLE: the planner would fold a call on a constant, and decompress its result.
CREATE FUNCTION pglz_compress(value bytea, level text DEFAULT 'balanced') RETURNS bytea
  AS 'MODULE_PATHNAME', 'pglz_sql_compress' LANGUAGE C STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION pglz_compress(value text, level text DEFAULT 'balanced') RETURNS text
  AS 'MODULE_PATHNAME', 'pglz_sql_compress' LANGUAGE C STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION pglz_compress(value jsonb, level text DEFAULT 'balanced') RETURNS jsonb
  AS 'MODULE_PATHNAME', 'pglz_sql_compress' LANGUAGE C STABLE STRICT PARALLEL SAFE;

-- Not IMMUTABLE: equal values may be stored differently.
CREATE FUNCTION pglz_inspect(value anycompatible, OUT form text, OUT method text,
    OUT raw_size integer, OUT column_size integer, OUT chunks integer, OUT damage text)
  AS 'MODULE_PATHNAME', 'pglz_sql_inspect' LANGUAGE C STABLE STRICT PARALLEL SAFE;
CREATE FUNCTION pglz_verify(value anycompatible, OUT ok boolean, OUT damage text,
    OUT damage_at integer, OUT valid_size integer)
  AS 'MODULE_PATHNAME', 'pglz_sql_verify' LANGUAGE C STABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION pglz_substr(bytea, integer, integer) IS
  'substr() that skips what it can of a pglz value';
COMMENT ON FUNCTION pglz_substr(text, integer, integer) IS
  'substr() that skips what it can of a pglz value';
COMMENT ON FUNCTION pglz_right(bytea, integer) IS
  'the last n bytes, or all but the first -n, read from the end of a pglz value';
COMMENT ON FUNCTION pglz_right(text, integer) IS
  'right() that reads from the end of a pglz value';
COMMENT ON FUNCTION pglz_compress(bytea, text) IS
  'an equal value, compressed at level fast, balanced, best or postgres; not for index keys';
COMMENT ON FUNCTION pglz_compress(text, text) IS
  'an equal value, compressed at level fast, balanced, best or postgres; not for index keys';
COMMENT ON FUNCTION pglz_compress(jsonb, text) IS
  'an equal value, compressed at level fast, balanced, best or postgres; not for index keys';
COMMENT ON FUNCTION pglz_inspect(anycompatible) IS
  'how a value is stored, from its header alone; damage is a result and not an error';
COMMENT ON FUNCTION pglz_verify(anycompatible) IS
  'whether all of a value''s chunks are there and decode; damage is a result and not an error';
