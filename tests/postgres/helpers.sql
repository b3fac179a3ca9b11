-- The extension, and what the tests share.
CREATE EXTENSION pglz;

-- n characters of words, which compress to about half. The digits 0, 1 and 2 become `letters`.
CREATE FUNCTION words(n integer, letters text DEFAULT '012') RETURNS text IMMUTABLE
RETURN (SELECT left(string_agg(translate(left(md5(word::text), 5 + word % 9), '012', letters), ' '), n)
        FROM (SELECT hashint4(i) & 255 AS word FROM generate_series(0, n / 6) i) words);

-- n bytes that don't compress.
CREATE FUNCTION noise(n integer) RETURNS bytea IMMUTABLE
RETURN (SELECT substr(string_agg(sha256(int4send(i)), ''), 1, n) FROM generate_series(0, n / 32) i);

CREATE FUNCTION toast_table(regclass) RETURNS regclass
RETURN (SELECT reltoastrelid FROM pg_class WHERE oid = $1);

-- Values of every form and method, as text and as bytea.
CREATE TABLE forms (t text, b bytea);
CREATE PROCEDURE make_forms(letters text) LANGUAGE plpgsql AS $$
DECLARE
  sources text[] := ARRAY['', words(20, letters), words(400, letters),
    repeat(words(90, letters), 40), words(70000, letters), repeat(right(letters, 1), 70000)];
BEGIN
  FOR storage IN 1..3 LOOP
    IF storage = 2 THEN
      CONTINUE WHEN NOT EXISTS (SELECT FROM pg_settings
        WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals));
      ALTER TABLE forms ALTER t SET COMPRESSION lz4, ALTER b SET COMPRESSION lz4;
    ELSIF storage = 3 THEN
      ALTER TABLE forms ALTER t SET STORAGE EXTERNAL, ALTER b SET STORAGE EXTERNAL;
    END IF;
    INSERT INTO forms SELECT s, convert_to(s, getdatabaseencoding()) FROM unnest(sources) s
    WHERE storage = 1 OR length(s) > 2000;
  END LOOP;
END $$;

-- How many calls were compared with the server's, and how many answers differed.
CREATE FUNCTION compare_slices(OUT enough boolean, OUT wrong bigint) LANGUAGE sql AS $$
  WITH numbers AS MATERIALIZED (
    SELECT t, b, ARRAY[-2147483648, -2147483647, -300, -1, 0, 1, 2, 257, 1000, length(t) / 2,
      length(t), length(b), length(b) + 1, 2147483647] AS n FROM forms
  ), calls AS (
    SELECT pglz_substr(t, start, count) = substr(t, start, count)
       AND pglz_substr(b, start, count) = substr(b, start, count) AS same
    FROM numbers, unnest(n) start, unnest(ARRAY[0, 1, 100, 30000, 2147483647]) count
    UNION ALL
    SELECT pglz_right(t, count) = right(t, count) AND pglz_right(b, count) = CASE
      WHEN count >= 0 THEN substr(b, greatest(length(b) - count, 0) + 1)
      WHEN right('x', count) = 'x' THEN b
      ELSE substr(b, least(-count::bigint, length(b))::integer + 1) END
    FROM numbers, unnest(n) count
  )
  SELECT count(*) > 700, count(*) FILTER (WHERE same IS NOT TRUE) FROM calls
$$;

CREATE FUNCTION outcome(query text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE query;
  RETURN 'no error';
EXCEPTION WHEN OTHERS THEN
  RETURN SQLSTATE || ' ' || SQLERRM;
END $$;

-- Runs a statement in which %s is the table's TOAST table. That can be changed while it claims to
-- be an ordinary one, which under assertions needs a row type, though any will do. The old version
-- of a changed chunk is read too, until a VACUUM.
CREATE PROCEDURE change_chunks(owner regclass, statement text) LANGUAGE plpgsql
SET allow_system_table_mods = on AS $$
BEGIN
  UPDATE pg_class SET relkind = 'r', reltype = 'pg_am'::regtype WHERE oid = toast_table(owner);
  EXECUTE format(statement, toast_table(owner));
  UPDATE pg_class SET relkind = 't', reltype = 0 WHERE oid = toast_table(owner);
END $$;

-- The bytes of a value under another type. Neither they nor their stored form change.
CREATE CAST (bytea AS text) WITHOUT FUNCTION;
CREATE CAST (bytea AS json) WITHOUT FUNCTION;
CREATE CAST (bytea AS jsonb) WITHOUT FUNCTION;
CREATE CAST (jsonb AS bytea) WITHOUT FUNCTION;
CREATE CAST (text AS bytea) WITHOUT FUNCTION;
CREATE FUNCTION as_array(bytea) RETURNS bytea[] LANGUAGE internal STRICT AS 'byteasend';

-- In little endian, as are all the datums that the tests make.
CREATE FUNCTION word(n bigint) RETURNS bytea IMMUTABLE
RETURN set_byte(set_byte(set_byte(set_byte('\x00000000', 0, (n & 255)::int), 1, (n >> 8 & 255)::int),
  2, (n >> 16 & 255)::int), 3, (n >> 24 & 255)::int);

-- Passes any bytes off as a datum, since an array's elements are taken as they are.
CREATE FUNCTION forged(datum bytea) RETURNS bytea
RETURN (as_array(word(1) || word(0) || word(17) || word(1) || word(1) || datum))[1];

-- The inline datum that has these joined chunks.
CREATE FUNCTION inline(stored bytea) RETURNS bytea
RETURN forged(word((length(stored) + 4) * 4 + 2) || stored);
