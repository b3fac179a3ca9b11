-- Values whose stored form is sound, but which a restore would refuse.
SELECT * FROM pglz_verify(('\x61c3a9ff62'::bytea)::text);
SELECT * FROM pglz_verify(('\x6100'::bytea)::text);
SELECT * FROM pglz_verify(('\x61c3'::bytea)::text);
SELECT * FROM pglz_verify('\x61ff'::bytea);
SELECT * FROM pglz_verify(('{"a": 1]'::bytea)::json);
SELECT * FROM pglz_verify(set_byte('{"a": "b"}'::jsonb::bytea, 13, 255)::jsonb);
SELECT * FROM pglz_verify(set_byte('{"a": "b"}'::jsonb::bytea, 0, 9)::jsonb);

-- A character that lies across two pieces of the stream, whole and broken.
SELECT ok, damage_at, valid_size FROM (VALUES ('\xe282ac'::bytea), ('\xe28261')) t (character),
  pglz_verify(pglz_compress(
    ((words(100000) || repeat('é', 81071))::bytea || 'a' || character || 'end')::text));

-- Through domains and arrays.
CREATE DOMAIN remark AS text;
CREATE DOMAIN short_remark AS varchar(3);
CREATE DOMAIN document AS jsonb;
CREATE FUNCTION as_short_remark(bytea) RETURNS short_remark LANGUAGE internal STRICT AS 'byteasend';
SELECT ok FROM pglz_verify(('\xff'::bytea)::text::remark);
SELECT ok FROM pglz_verify(('\x01000040'::bytea)::jsonb::document);
SELECT ok, damage FROM unnest(ARRAY['ééé', 'éééé']) t, pglz_verify(as_short_remark(t::bytea));
SELECT ok FROM pglz_verify(ARRAY['a', NULL, 'é']);
SELECT * FROM pglz_verify(ARRAY['a', NULL, ('\x62ff'::bytea)::text]::remark[]);
SELECT ok FROM pglz_verify(ARRAY[['{}', '[1]'], [NULL, '2']]::jsonb[]);
SELECT ok FROM pglz_verify('{}'::numeric[]);
SELECT * FROM pglz_verify(as_array(word(1) || word(0) || word(17) || word(2) || word(1) || word(16)));

-- Nesting that the parser has stack for, and nesting that it hasn't.
CREATE FUNCTION nested(depth integer) RETURNS jsonb
RETURN ((SELECT string_agg(word(x'40000001'::bigint) || word(x'd0000000'::bigint + 8 * n - 4), ''
  ORDER BY n DESC) FROM generate_series(1, depth - 1) n) || word(x'40000000'::bigint))::jsonb;
SELECT depth, ok, damage FROM unnest(ARRAY[3, 1000, 100000]) depth, pglz_verify(nested(depth));

-- json has the server's verdict, with any byte of a document replaced, added or removed, or cut there.
CREATE FUNCTION parses(bytes bytea) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
  PERFORM json_in(textout(convert_from(bytes, 'UTF8')));
  RETURN true;
EXCEPTION WHEN data_exception THEN
  RETURN false;
END $$;
SELECT parses(changed), ok, count(*) > 500 AS many
FROM convert_to(' {"a key of some length": [-0.5e+10, 12, 0E1, true, false, null, {}, [ ]],
    "é": {"": "\"\\\/\b\f\n\r\t\ud83d\u00E9 and on"}}', 'UTF8') document,
  generate_series(1, length(document) + 1) place,
  unnest(string_to_array(E'"\\/{}[],: \t\n\f\x01\x1f\x7f01.-+eEuxgé', NULL) || ''::text) added,
  unnest(ARRAY[0, 1, 1000]) removed,
  overlay(document PLACING convert_to(added, 'UTF8') FROM place FOR removed) changed,
  pglz_verify(changed::json)
GROUP BY 1, 2 ORDER BY 1, 2;
SELECT depth, ok FROM unnest(ARRAY[100, 101, 1000, 1000000]) depth,
  pglz_verify((repeat('[', depth) || repeat(']', depth))::bytea::json);
