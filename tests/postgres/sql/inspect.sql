CREATE TABLE kinds (name text, v bytea);
INSERT INTO kinds VALUES ('short', 'abc'), ('plain', noise(200)), ('run', repeat('a', 5000)::bytea),
  ('long run', repeat('a', 500000)::bytea), ('noise', noise(5000)), ('null', NULL);
SELECT name, i.*, column_size = pg_column_size(v) AS as_server FROM kinds, pglz_inspect(v) i;
SELECT name, c.* FROM kinds, pglz_verify(v) c;

-- Any type that can be compressed will do.
SELECT form, raw_size FROM pglz_inspect('literal')
UNION ALL SELECT form, raw_size FROM pglz_inspect(ARRAY[1, 2])
UNION ALL SELECT form, raw_size FROM pglz_inspect('{}'::jsonb);
SELECT pglz_inspect(1);
SELECT pglz_verify('x'::name);

-- PL/pgSQL passes an array that it has changed as a pointer into memory.
DO $$
DECLARE a integer[] := '{1}';
BEGIN
  a[2] := 2;
  RAISE NOTICE '% %', pglz_inspect(a), pglz_verify(a);
END $$;

-- Equal values that are stored differently, where the planner would like to cache the results.
CREATE TABLE twins (v text COMPRESSION pglz);
INSERT INTO twins SELECT repeat('a', 3000) FROM generate_series(1, 500);
ALTER TABLE twins ALTER v SET STORAGE EXTERNAL;
INSERT INTO twins SELECT repeat('a', 3000) FROM generate_series(1, 300);
ANALYZE twins;
UPDATE pg_statistic SET stadistinct = 1 WHERE starelid = 'twins'::regclass;
\c
SELECT method, count(*) FROM twins, pglz_inspect(v)
WHERE raw_size > 0 AND chunks >= 0 AND damage IS NULL AND form <> 'short' GROUP BY 1 ORDER BY 1;
SELECT method, count(*) FROM twins, LATERAL (SELECT (pglz_inspect(v)).* OFFSET 0) i
WHERE raw_size > 0 GROUP BY 1 ORDER BY 1;
