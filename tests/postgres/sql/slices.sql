-- Characters of two, three and four bytes.
CALL make_forms(U&'\00E9\20AC\+01F418');
SELECT DISTINCT form, method FROM forms, pglz_inspect(t) WHERE method <> 'lz4' ORDER BY 1, 2;
SELECT bool_and((pglz_verify(t)).ok AND (pglz_verify(b)).ok) AS sound FROM forms;
SELECT * FROM compare_slices();

-- Text is decoded in blocks of 32 KB. Put each byte of a character at a block's end.
CREATE TABLE edges AS
SELECT repeat('a', shift) || repeat(U&'\+01F418\+01F419', 9000) AS t FROM generate_series(0, 3) shift;
SELECT count(*) AS calls, bool_and(pglz_substr(t, start, count) = substr(t, start, count)) AS same
FROM edges, generate_series(8188, 8198) start, unnest(ARRAY[1, 2, 8192]) count;

SELECT pglz_substr('abcdef', 2, 3), pglz_right('abcdef', -2), pglz_right('\x010203'::bytea, 2),
  pglz_substr(NULL::text, 1, 1) IS NULL AS strict;
SELECT pglz_substr(t, 1000, -1) FROM edges;
\echo :SQLSTATE
SELECT pglz_substr('\x00'::bytea, 1, -1);
\echo :SQLSTATE

-- In parallel workers.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;
PREPARE differing AS SELECT count(*) FROM forms
WHERE pglz_substr(t, 900, 9) <> substr(t, 900, 9) OR pglz_right(t, 9) <> right(t, 9)
  OR pglz_compress(b) <> b OR NOT (pglz_verify(b)).ok;
CREATE FUNCTION plan(query text) RETURNS SETOF text LANGUAGE plpgsql
AS $$ BEGIN RETURN QUERY EXECUTE 'EXPLAIN ' || query; END $$;
SELECT count(*) AS parallel_scans FROM plan('EXECUTE differing') line WHERE line ~ 'Parallel Seq Scan';
EXECUTE differing;
