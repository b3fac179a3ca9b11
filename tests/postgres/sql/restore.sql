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

-- Where the server gives up on a value, so do we, and it doesn't get into an index.
CREATE TABLE keys (v bytea PRIMARY KEY);
INSERT INTO keys VALUES (pglz_compress(noise(1500) || repeat('a', 20000)::bytea, 'best'));

-- The hazard that remains: values that fit only because we compressed them, or did so better.
SELECT max(n) AS longest FROM generate_series(3000, 7000, 50) n
WHERE pg_column_size(pglz_compress(words(n), 'best')) < 2690 \gset
INSERT INTO keys VALUES (words(:longest)::bytea);
INSERT INTO keys VALUES (pglz_compress(words(:longest)::bytea, 'best'));
CREATE TABLE plain (v text);
ALTER TABLE plain ALTER v SET STORAGE PLAIN;
INSERT INTO plain VALUES (repeat('a', 20000));
INSERT INTO plain VALUES (pglz_compress(repeat('a', 20000)));
SELECT (SELECT count(*) FROM keys) AS keys, (SELECT count(*) FROM plain) AS plain;
\! pg_dump --table keys --table plain original | psql -qX --output /dev/null -v VERBOSITY=sqlstate restored
\c restored
SELECT (SELECT count(*) FROM pg_index WHERE indrelid = 'keys'::regclass) AS key_indexes,
  (SELECT count(*) FROM plain) AS plain;
