\echo Use "ALTER EXTENSION pglz UPDATE" to load this file. \quit

COMMENT ON FUNCTION pglz_compress(bytea, text) IS
  'an equal value, compressed at level fast, balanced, best or postgres if it stays over a page';
COMMENT ON FUNCTION pglz_compress(text, text) IS
  'an equal value, compressed at level fast, balanced, best or postgres if it stays over a page';
COMMENT ON FUNCTION pglz_compress(jsonb, text) IS
  'an equal value, compressed at level fast, balanced, best or postgres if it stays over a page';

DROP PROCEDURE pglz_recompress(regclass, name, text), pglz_recompress(regclass, name, text, text);
CREATE PROCEDURE pglz_recompress(relation regclass, column_name name, level text DEFAULT 'balanced',
    resume_at text DEFAULT NULL, fire_triggers boolean DEFAULT false)
  AS 'MODULE_PATHNAME', 'pglz_sql_recompress' LANGUAGE C;
COMMENT ON PROCEDURE pglz_recompress(regclass, name, text, text, boolean) IS
  'rewrites the values of a column that shrink at this level, and commits in batches';
