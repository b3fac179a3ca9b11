CREATE TABLE sources AS SELECT w AS t, w::bytea AS b, to_jsonb(string_to_array(w, ' ')) AS j
FROM (SELECT words(n) AS w FROM unnest(ARRAY[0, 31, 1500, 100000]) n) texts;
CREATE TABLE packed AS
SELECT level, length(t) AS size, pglz_compress(t, level) AS t, pglz_compress(b, level) AS b,
  pglz_compress(j, level) AS j
FROM sources, unnest(ARRAY['fast', 'balanced', 'best', 'postgres']) level;

-- The server's decoder reads back equal values.
SELECT level, count(*) AS equal_rows FROM packed JOIN sources USING (t, b, j) GROUP BY 1 ORDER BY 1;
SELECT DISTINCT size, method FROM packed, pglz_inspect(t) WHERE size <> 1500 ORDER BY 1;
SELECT level, sign(pg_column_size(p.t) - pg_column_size(s.t)) AS text,
  sign(pg_column_size(p.b) - pg_column_size(s.b)) AS bytea,
  sign(pg_column_size(p.j) - pg_column_size(s.j)) AS jsonb
FROM packed p JOIN sources s USING (t) WHERE size = 100000 AND level IN ('best', 'postgres') ORDER BY 1;

-- The server would leave these values alone: they are compressed only if our result is kept.
CREATE TABLE kept (how text, v text);
ALTER TABLE kept ALTER v SET STORAGE EXTERNAL;
SELECT words(40000) AS value \gset
INSERT INTO kept VALUES ('server', :'value'), ('update', :'value');
UPDATE kept SET v = pglz_compress(v, 'BEST') WHERE how = 'update';
INSERT INTO kept VALUES ('literal', pglz_compress(:'value'));
INSERT INTO kept VALUES ('list', pglz_compress(:'value')), ('list', pglz_compress(:'value', 'fast'));
PREPARE add (text, text) AS INSERT INTO kept VALUES ($1, pglz_compress($2));
SET plan_cache_mode = force_custom_plan;
EXECUTE add('custom plan', :'value');
SET plan_cache_mode = force_generic_plan;
EXECUTE add('generic plan', :'value');
SELECT how, pg_column_compression(v), v = :'value' AS equal FROM kept ORDER BY 1;

-- Any stored form may be the input.
SELECT bool_and(pglz_compress(t) = t AND pglz_compress(b, 'fast') = b) AS equal FROM forms;

-- A result that would fit a page is left to the server, and PostgreSQL's give-up rules apply.
SELECT level, pg_column_compression(pglz_compress(repeat('a', 600000), level)) AS would_fit,
  pg_column_compression(pglz_compress(repeat('a', 800000), level)) AS large_enough,
  pg_column_compression(pglz_compress(repeat('a', 4000)::bytea || noise(16000), level)) AS too_little,
  pg_column_compression(pglz_compress(noise(9000) || repeat('a', 90000)::bytea, level)) AS too_late
FROM unnest(ARRAY['fast', 'balanced', 'best', 'postgres']) level;
SELECT min(pg_column_size(v)) AS smallest
FROM generate_series(714000, 715000, 50) n, pglz_compress(repeat('a', n), 'postgres') v;

SELECT pglz_compress('value', 'ultra');
