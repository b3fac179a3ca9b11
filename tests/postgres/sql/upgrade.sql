-- A database that has version 0.1 keeps working with this module, before and after the upgrade.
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
