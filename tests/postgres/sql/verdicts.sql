-- Thousands of stored values with a damaged byte or two. What verifies must dump and restore, and
-- what the server refuses to read, pglz_compress must refuse too.
SET client_min_messages = warning;
SELECT setseed(0.25);
CREATE TABLE victims (id integer, t text, j jsonb);
ALTER TABLE victims SET (toast_tuple_target = 128);
CREATE PROCEDURE add_victims(first integer, last integer) LANGUAGE sql AS $$
  INSERT INTO victims
  SELECT id, CASE WHEN id % 2 = 0 THEN words(2100 + id % 50 * 100, CASE WHEN id % 4 = 0 THEN 'é€𝄞' ELSE '012' END) END,
    CASE WHEN id % 2 = 1 THEN (SELECT jsonb_agg(jsonb_build_object('id', n * id, 'price', n / 8.0,
      'name', 'né ' || n, 'tags', jsonb_build_array(n % 2 = 0, NULL, 'tag'))) FROM generate_series(1, 25 + id % 50) n) END
  FROM generate_series(first, last) id
$$;
CALL add_victims(1, 1200);
SELECT EXISTS (SELECT FROM pg_settings
  WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)) AS has_lz4 \gset
\set ECHO none
\if :has_lz4
SET default_toast_compression = lz4;
\endif
\set ECHO all
CALL add_victims(1201, 1600);
SELECT count(*) FROM victims, pglz_verify(t) a, pglz_verify(j) b WHERE a.ok OR b.ok;

CALL change_chunks('victims', 'UPDATE %s SET chunk_data = set_byte(chunk_data,
  (random() * (length(chunk_data) - 1))::int, (random() * 255)::int) WHERE chunk_seq = 0 OR random() < 0.2');

VACUUM victims;

-- Each of them once more, inline.
CREATE TABLE inline_victims (LIKE victims);
ALTER TABLE inline_victims ALTER t SET STORAGE MAIN, ALTER j SET STORAGE MAIN;
SELECT toast_table('victims') AS chunks \gset
INSERT INTO inline_victims
SELECT -id, CASE WHEN id % 2 = 0 THEN inline(stored)::text END, CASE WHEN id % 2 = 1 THEN inline(stored)::jsonb END
FROM (SELECT row_number() OVER (ORDER BY chunk_id) AS id, string_agg(chunk_data, '' ORDER BY chunk_seq) AS stored
      FROM :chunks GROUP BY chunk_id) joined;
CREATE VIEW all_victims AS TABLE victims UNION ALL TABLE inline_victims;

CREATE TABLE judged AS
SELECT id,
  coalesce((pglz_verify(t)).ok, (pglz_verify(j)).ok) AS ok, (pglz_verify(t)).valid_size
FROM all_victims;
SELECT count(*), count(*) FILTER (WHERE ok) > 300 AS many_pass, count(*) FILTER (WHERE NOT ok) > 1500 AS many_fail
FROM judged;

\set dump `echo "$PGSCRATCH/verified.copy"`
COPY (SELECT v.* FROM all_victims v JOIN judged USING (id) WHERE ok) TO :'dump';
CREATE TABLE restored (LIKE victims);
COPY restored FROM :'dump';
SELECT count(*) = (SELECT count(*) FROM judged WHERE ok) AS all_restored
FROM restored r JOIN all_victims v USING (id) WHERE r.t = v.t OR r.j::text = v.j::text;

-- Both read the bytes, and neither the structure of jsonb, on which the server may crash.
CREATE FUNCTION reads(value bytea, OUT by_server boolean, OUT by_compress boolean)
LANGUAGE plpgsql AS $$
BEGIN
  BEGIN
    by_server := md5(value) IS NOT NULL;
  EXCEPTION WHEN OTHERS THEN by_server := false;
  END;
  BEGIN
    by_compress := pglz_compress(value, 'fast') IS NOT NULL;
  EXCEPTION WHEN data_corrupted OR feature_not_supported THEN by_compress := false;
  END;
END $$;
SELECT count(*) FILTER (WHERE NOT (r).by_server) > 300 AS many_refused,
  count(*) FILTER (WHERE (r).by_compress AND NOT (r).by_server) AS wrongly_accepted
FROM (SELECT reads(coalesce(t::bytea, j::bytea)) AS r FROM all_victims OFFSET 0) attempts;

-- All that comes before the damage can be read, and is valid text.
SELECT count(*) > 100 AS many, bool_and(length(saved) = valid_size AND (pglz_verify(saved)).ok) AS all_read
FROM (SELECT pglz_substr(t, 1, valid_size) AS saved, valid_size
      FROM all_victims JOIN judged USING (id) WHERE NOT ok AND valid_size > 0 OFFSET 0) parts;
DROP TABLE victims, inline_victims, restored CASCADE;
