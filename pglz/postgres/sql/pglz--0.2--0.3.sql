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

CREATE FUNCTION pg_stat_pglz(OUT datid oid, OUT values_decoded bigint, OUT cache_hits bigint,
    OUT bytes_decoded bigint, OUT bytes_skipped bigint, OUT chunks_fetched bigint,
    OUT chunks_skipped bigint, OUT stats_reset timestamptz) RETURNS SETOF record
  AS 'MODULE_PATHNAME', 'pglz_sql_stat' LANGUAGE C ROWS 10;
COMMENT ON FUNCTION pg_stat_pglz() IS 'the rows of the view pg_stat_pglz';
CREATE VIEW pg_stat_pglz AS
  SELECT s.datid, d.datname, s.values_decoded, s.cache_hits, s.bytes_decoded, s.bytes_skipped,
    s.chunks_fetched, s.chunks_skipped, s.stats_reset
  FROM pg_stat_pglz() s LEFT JOIN pg_catalog.pg_database d ON d.oid OPERATOR(pg_catalog.=) s.datid;
COMMENT ON VIEW pg_stat_pglz IS 'what pglz.accelerate has done in each database';
GRANT SELECT ON pg_stat_pglz TO pg_read_all_stats;

CREATE FUNCTION pg_stat_pglz_reset() RETURNS void
  AS 'MODULE_PATHNAME', 'pglz_sql_stat_reset' LANGUAGE C;
COMMENT ON FUNCTION pg_stat_pglz_reset() IS 'sets the counts of pg_stat_pglz to zero';
REVOKE ALL ON FUNCTION pg_stat_pglz_reset() FROM PUBLIC;

CREATE FUNCTION pglz_read_rows(row_type anyelement, table_file text, toast_file text,
    xact_folder text DEFAULT NULL)
  RETURNS TABLE (row_ctid tid, state text, inserted_by bigint, removed_by bigint, damage text,
    data anyelement)
  AS 'MODULE_PATHNAME', 'pglz_sql_read_rows' LANGUAGE C;
REVOKE ALL ON FUNCTION pglz_read_rows(anyelement, text, text, text) FROM PUBLIC;
COMMENT ON FUNCTION pglz_read_rows(anyelement, text, text, text) IS
  'every version of every row in a copy of a table''s files, with its state';

CREATE PROCEDURE pglz_repair(relation regclass)
  AS 'MODULE_PATHNAME', 'pglz_sql_repair' LANGUAGE C;
COMMENT ON PROCEDURE pglz_repair(regclass) IS
  'makes a damaged table dump again, and saves all that it takes out in a new table';
