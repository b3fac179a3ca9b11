\set VERBOSITY terse

-- Passes the 16 bytes of a UUID off as a datum. These are little endian.
CREATE FUNCTION datum(cstring) RETURNS bytea LANGUAGE internal STRICT AS 'uuid_in';
CREATE FUNCTION text_datum(cstring) RETURNS text LANGUAGE internal STRICT AS 'uuid_in';

CREATE TABLE datums (name text, hex text);
INSERT INTO datums VALUES
  ('sound',          '42000000 2c010000 06 61 0f01ff 0f0108'),
  ('offset 0',       '42000000 2c010000 06 61 0f01ff 0f0008'),
  ('offset too far', '42000000 2c010000 06 61 0f02ff 0f0108'),
  ('cut tag',        '3e000000 2c010000 06 61 0f01ff 0f01 00'),
  ('ends early',     '42000000 2c010000 06 61 0f01ff 0f0100'),
  ('huge raw size',  '42000000 0000ff3f 06 61 0f01ff 0f0108'),
  ('method 3',       '42000000 2c0100c0 06 61 0f01ff 0f0108');
UPDATE datums SET hex = replace(hex, ' ', '');
SELECT name, i.* FROM datums, pglz_inspect(datum(hex::cstring)) i;
SELECT name, v.* FROM datums, pglz_verify(datum(hex::cstring)) v;
SELECT name, outcome(format('SELECT pglz_substr(datum(%L), 1, 300)', hex)) FROM datums;
SELECT name, outcome(format('SELECT pglz_substr(text_datum(%L), 1, 300)', hex)) FROM datums;
SELECT name, outcome(format('SELECT pglz_compress(datum(%L))', hex)) FROM datums;

-- The server reads a last match that runs past the raw size, but never writes one.
SELECT length(d || ''), v.* FROM datum('420000002c01000006610f01ff0f0109') d, pglz_verify(d) v;

-- Damaged chunks. A TOAST table can be changed while it claims to be an ordinary one.
CREATE TABLE damaged (name text, v text);
INSERT INTO damaged SELECT name, words(30000)
FROM unnest(ARRAY['sound', 'lost chunk', 'short chunk', 'wrong header', 'bad stream',
  'surplus chunk', 'chunk -1']) name;
SELECT toast_table('damaged') AS chunks \gset
SELECT min(chunk_id)::bigint AS id FROM :chunks \gset
UPDATE pg_class SET relkind = 'r', reltype = 'pg_am'::regtype WHERE oid = :'chunks'::regclass;
SET allow_system_table_mods = on;
DELETE FROM :chunks WHERE chunk_id = :id + 1 AND chunk_seq = 3;
UPDATE :chunks SET chunk_data = substr(chunk_data, 2) WHERE chunk_id = :id + 2 AND chunk_seq = 2;
UPDATE :chunks SET chunk_data = set_byte(chunk_data, 0, 1) WHERE chunk_id = :id + 3 AND chunk_seq = 0;
UPDATE :chunks SET chunk_data = set_byte(chunk_data, 4, 1) WHERE chunk_id = :id + 4 AND chunk_seq = 0;
INSERT INTO :chunks SELECT chunk_id, max(chunk_seq) + 1, 'x' FROM :chunks WHERE chunk_id = :id + 5 GROUP BY 1;
INSERT INTO :chunks VALUES (:id + 6, -1, 'x');
UPDATE pg_class SET relkind = 't', reltype = 0 WHERE oid = :'chunks'::regclass;

SELECT name, c.* FROM damaged, pglz_verify(v) c;
SELECT name, outcome(format('SELECT pglz_right(v, 30000) FROM damaged WHERE name = %L', name))
FROM damaged;
SELECT name, outcome(format('SELECT pglz_substr(v, 29000, 9) FROM damaged WHERE name = %L', name))
FROM damaged;
SELECT name, outcome(format('SELECT pglz_compress(v) FROM damaged WHERE name = %L', name))
FROM damaged;
-- What lies before the damage can still be read.
SELECT pglz_substr(v, 300, 100) = substr(words(30000), 300, 100) AS same
FROM damaged WHERE name = 'lost chunk';

-- A stream that goes on beyond its raw size, which a slice doesn't notice.
CREATE TABLE ledger (body text);
ALTER TABLE ledger SET (toast_tuple_target = 128);
INSERT INTO ledger
SELECT string_agg('row ' || g || ' of the ledger; ', '') FROM generate_series(1, 200) g;
CALL change_chunks('ledger',
  'UPDATE %s SET chunk_data = set_byte(chunk_data, 33, (get_byte(chunk_data, 33) + 100) %% 256)');
VACUUM ledger;
SELECT left(outcome('SELECT md5(body) FROM ledger'), 5) AS server,
  outcome('UPDATE ledger SET body = pglz_compress(body)');
SELECT c.* FROM ledger, pglz_verify(body) c;

-- Pointers to tables that don't hold chunks.
CREATE TABLE pointers (name text, bytes bytea);
INSERT INTO pointers SELECT name, '\x0112'::bytea || word(5004) || word(5000) || word(1) || word(id)
FROM (VALUES ('no table', 7), ('an index', 2662), ('a catalog', 1259)) ids (name, id);
SELECT name, i.form, i.damage, c.ok, c.damage = i.damage AS same
FROM pointers, pglz_inspect(forged(bytes)) i, pglz_verify(forged(bytes)) c;
