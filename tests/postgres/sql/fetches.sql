CREATE TABLE big (t text, b bytea, plain text);
ALTER TABLE big ALTER plain SET STORAGE EXTERNAL;
INSERT INTO big SELECT w, w::bytea, w FROM words(2000000) w;
SELECT method, chunks > 300 AS many FROM big, pglz_inspect(b);

CREATE FUNCTION chunks_fetched(call text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  index oid := (SELECT indexrelid FROM pg_index WHERE indrelid = toast_table('big'));
  before bigint := pg_stat_get_xact_tuples_returned(index);
BEGIN
  EXECUTE format('SELECT %s FROM big', call);
  RETURN pg_stat_get_xact_tuples_returned(index) - before;
END $$;

SELECT call, chunks_fetched(call) BETWEEN at_least AND at_most AS as_expected FROM (VALUES
  ('right(t, 100)', 300, 1000),
  ('pglz_inspect(b)', 0, 0),
  ('pglz_substr(b, 1, 100)', 1, 1),
  ('pglz_substr(b, 5000, 100)', 1, 8),
  ('pglz_substr(t, 5000, 100)', 1, 8),
  ('pglz_substr(b, 3000000, 100)', 0, 0),
  ('pglz_substr(b, 1999900, 100)', 1, 150),
  ('pglz_right(b, 100)', 1, 150),
  ('pglz_right(t, 100)', 1, 150),
  ('pglz_right(plain, 100)', 1, 2)
) calls (call, at_least, at_most);
