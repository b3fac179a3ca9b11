-- Tables that we compressed don't depend on the extension.
\set tests `echo "$PGLZ_TESTS"`
CREATE DATABASE original;
CREATE DATABASE restored;
\c original
\set ECHO none
\i :tests/helpers.sql
\set ECHO all
CREATE TABLE docs (key text PRIMARY KEY, body text, j jsonb);
INSERT INTO docs
SELECT pglz_compress(level || repeat(words(50), n), level), pglz_compress(words(n * 2000), level),
  pglz_compress(to_jsonb(string_to_array(words(n * 200), ' ')), level)
FROM unnest(ARRAY[1, 5, 20, 60]) n, unnest(ARRAY['fast', 'balanced', 'best']) level;
DROP EXTENSION pglz CASCADE;

SELECT count(*) AS intact FROM docs WHERE body = words(length(body));
CREATE EXTENSION amcheck;
SELECT count(*) AS faults FROM verify_heapam('docs', check_toast => true);
SELECT bt_index_parent_check('docs_pkey', heapallindexed => true);
SELECT md5(string_agg(docs::text, '' ORDER BY key)) AS digest FROM docs \gset
\! pg_dump --table docs original | psql --quiet --no-psqlrc --output /dev/null restored
\c restored
SELECT md5(string_agg(docs::text, '' ORDER BY key)) = :'digest' AS same FROM docs;

\c original
CREATE EXTENSION pglz;
\set VERBOSITY sqlstate

-- Nothing gets into an index or a page thanks to us, so whatever does get in is restored.
CREATE TABLE keys (v bytea PRIMARY KEY);
CREATE TABLE plain (v text);
ALTER TABLE plain ALTER v SET STORAGE PLAIN;
CREATE TABLE later (v text);
SELECT count(*) FILTER (WHERE by_us <> by_server) AS differ,
  count(*) FILTER (WHERE by_us = 'no e') BETWEEN 10 AND 150 AS some_fit
FROM generate_series(3000, 12000, 100) n, unnest(ARRAY['keys', 'plain']) t,
  left(outcome(format('INSERT INTO %s VALUES (pglz_compress(words(%s), ''best'')::%s)', t, n,
    CASE t WHEN 'keys' THEN 'bytea' ELSE 'text' END)), 4) by_us,
  left(outcome(format('INSERT INTO %s VALUES (overlay(words(%s) PLACING ''z'' FROM 1)::%s)', t, n,
    CASE t WHEN 'keys' THEN 'bytea' ELSE 'text' END)), 4) by_server;
INSERT INTO later SELECT words(n) FROM generate_series(3000, 12000, 100) n;
CALL pglz_recompress('later', 'v', 'best');
DELETE FROM later WHERE pg_column_size(v) > 2690;
CREATE INDEX ON later (v);
\! pg_dump -t keys -t plain -t later original | psql -qX --output /dev/null restored
\c restored
SELECT count(*) AS indexes FROM pg_index WHERE indrelid IN ('keys'::regclass, 'later'::regclass);
