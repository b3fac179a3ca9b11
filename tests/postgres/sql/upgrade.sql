-- A database that has version 0.1 or 0.2 keeps working with this module, before and after the upgrade.
CREATE DATABASE upgraded;
\c upgraded
CREATE EXTENSION pglz VERSION '0.1';
CREATE TABLE kept AS SELECT pglz_compress(repeat('word ', 1000)) AS v;
CREATE VIEW uses_all AS
SELECT pglz_substr(v, 6, 4), pglz_right(v, 5), i.*, c.ok, c.damage_at, c.valid_size
FROM kept, pglz_inspect(v) i, pglz_verify(v) c;
CREATE TABLE before AS TABLE uses_all;
SELECT pglz_substr, method, ok FROM before;
ALTER EXTENSION pglz UPDATE;
SELECT extversion FROM pg_extension WHERE extname = 'pglz';
TABLE uses_all EXCEPT TABLE before;

CREATE DATABASE upgraded_from_2;
\c upgraded_from_2
CREATE EXTENSION pglz VERSION '0.2';
CREATE TABLE kept AS SELECT string_agg(md5((n % 100)::text) || n, ' ') AS v FROM generate_series(1, 9000) n;
CREATE VIEW uses_all AS
SELECT md5(s.bytes) = md5(v) AS is_whole, a.column_name, (SELECT count(*) FROM pglz_check('kept')) AS faults
FROM kept, pglz_salvage(v) s, pglz_advise('kept') a;
CREATE TABLE before AS SELECT pg_column_size(v) AS size FROM kept;
SET client_min_messages = warning;
CALL pglz_recompress('kept', 'v', 'best');
CALL pglz_recompress('kept', 'v', 'best', NULL);
SELECT u.*, pg_column_size(v) < size AS shrank FROM uses_all u, kept, before;
ALTER EXTENSION pglz UPDATE;
CALL pglz_recompress('kept', 'v');
CALL pglz_recompress('kept', 'v', 'best', NULL);
SELECT u.*, extversion FROM uses_all u, pg_extension WHERE extname = 'pglz';
