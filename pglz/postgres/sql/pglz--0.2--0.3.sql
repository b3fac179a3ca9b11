\echo Use "ALTER EXTENSION pglz UPDATE" to load this file. \quit

COMMENT ON FUNCTION pglz_compress(bytea, text) IS
  'an equal value, compressed at level fast, balanced, best or postgres if it stays over a page';
COMMENT ON FUNCTION pglz_compress(text, text) IS
  'an equal value, compressed at level fast, balanced, best or postgres if it stays over a page';
COMMENT ON FUNCTION pglz_compress(jsonb, text) IS
  'an equal value, compressed at level fast, balanced, best or postgres if it stays over a page';
