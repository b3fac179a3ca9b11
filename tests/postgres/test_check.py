"""pglz_check and pglz_salvage, on damaged tables and files."""

import os
import random
import re
import struct
import unittest

from sessions import (HOSTILE_COLUMN, HOSTILE_PATH, HOSTILE_TABLE, PAGE, QUIET, InDatabase, Session,
                      has_lz4, make_index_loop, standby, toast_index, wait_until)
from support import file_of, psql

CHUNKS = "toast_table('t')"
INDEX = toast_index("t")
TWENTY = """CREATE TABLE t (id integer, v text);
            INSERT INTO t SELECT id, words(30000 + id) FROM generate_series(1, 20) id;"""
FAULTS = "SELECT fault, count(*) FROM pglz_check('t') GROUP BY 1 ORDER BY 1;"
BAD_IDS = "SELECT id FROM pglz_check('t') JOIN t ON ctid = row_ctid ORDER BY 1;"
REFUSED_IDS = f"""{QUIET} SELECT id FROM t WHERE
                  outcome(format('SELECT md5(v) FROM t WHERE id = %s', id)) <> 'no error'
                  ORDER BY 1"""
CALLS = [("pglz_check", "'t'::regclass"), ("pglz_advise", "'t'::regclass"), ("pglz_salvage", "v")]
# A row that is changed within its page would otherwise be hidden behind the page's checksum.
NO_CHECKSUMS = QUIET + "SET ignore_checksum_failure = on;"


class Values(InDatabase):
    def test_sound_tables(self) -> None:
        self.assertEqual(self.sql("""
            CALL make_forms('éü✓');
            ALTER TABLE forms ADD gone text DEFAULT 'x', ADD n numeric, ADD a text[], ADD j jsonb;
            UPDATE forms SET n = length(t), a = ARRAY[t, NULL], j = to_jsonb(t)
            WHERE length(t) < 999;
            ALTER TABLE forms DROP gone, ADD later text DEFAULT 'y';
            CREATE MATERIALIZED VIEW copied AS TABLE forms;
            CREATE TEMPORARY TABLE mine AS TABLE forms;
            CREATE TABLE no_columns (); INSERT INTO no_columns DEFAULT VALUES; ANALYZE forms;
            SELECT count(DISTINCT oid) > 60, count(fault)
            FROM (SELECT oid FROM pg_class WHERE relkind IN ('r', 'm') OFFSET 0) tables
            LEFT JOIN pglz_check(oid) ON true"""), ["t|0"])

    def test_each_kind_of_fault(self) -> None:
        self.sql(TWENTY)
        ids = self.value_ids("t")
        self.lose("t", ids[1], "0, 3, 4")
        self.lose("t", ids[2], "SELECT generate_series(0, 99)")
        self.change_chunks("t", f"""
            UPDATE %1$s SET chunk_data = substr(chunk_data, 2)
            WHERE (chunk_id, chunk_seq) = ({ids[3]}, 2);
            UPDATE %1$s SET chunk_data = set_byte(chunk_data, 4, 1)
            WHERE (chunk_id, chunk_seq) = ({ids[4]}, 0);
            INSERT INTO %1$s VALUES ({ids[5]}, 99, 'x')""")
        count, = self.sql("SELECT (pglz_inspect(v)).chunks FROM t WHERE id = 3")
        everything = ",".join(map(str, range(int(count))))
        self.assertEqual(self.sql("""SELECT relation, row_ctid, column_name, value_id, fault,
                                     missing_chunks FROM pglz_check('t') ORDER BY 2"""),
                         [f"t|(0,2)|v|{ids[1]}|missing chunks|{{0,3,4}}",
                          f"t|(0,3)|v|{ids[2]}|missing chunks|{{{everything}}}",
                          f"t|(0,4)|v|{ids[3]}|damaged value|",
                          f"t|(0,5)|v|{ids[4]}|damaged value|",
                          f"t|(0,6)|v|{ids[5]}|damaged value|"])
        self.assertEqual(self.sql(BAD_IDS), self.sql(REFUSED_IDS))
        self.assertEqual(self.sql("BEGIN; DELETE FROM t WHERE id < 6;" + BAD_IDS), ["6"])

    def test_contents_of_every_column(self) -> None:
        found = self.sql(r"""
            CREATE DOMAIN document AS jsonb;
            CREATE TABLE t (b bytea, v text, j json, d document);
            INSERT INTO t VALUES ('\xff', 'fine', '{}', '{}'),
              ('\xff', '\xff'::bytea::text, '{'::bytea::json, '\x05000020'::bytea::jsonb),
              (NULL, (words(30000)::bytea || '\xc3'::bytea)::text, NULL, NULL);
            SELECT row_ctid, column_name, value_id IS NULL, fault
            FROM pglz_check('t') ORDER BY 1, 2""")
        self.assertEqual(found, ["(0,2)|d|t|damaged value", "(0,2)|j|t|damaged value",
                                 "(0,2)|v|t|damaged value", "(0,3)|v|f|damaged value"])

    def test_partitions_and_children(self) -> None:
        self.sql("""
            CREATE TABLE t (id integer, v text) PARTITION BY RANGE (id);
            CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10) PARTITION BY LIST (id);
            CREATE TABLE lowest PARTITION OF low DEFAULT;
            CREATE TABLE high (gone text, v text, id integer); ALTER TABLE high DROP gone;
            ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20);
            CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
            INSERT INTO t SELECT id, words(30000) FROM generate_series(8, 11) id;
            CREATE FOREIGN TABLE far PARTITION OF t DEFAULT SERVER nowhere;
            CREATE TABLE parent (v text); CREATE TABLE child (own text) INHERITS (parent);
            INSERT INTO child VALUES (words(30000), words(30000));
            GRANT SELECT ON t, parent TO visitor""")
        for table in ("lowest", "high"):
            self.lose(table, self.value_ids(table)[1])
        self.change_chunks("child", "DELETE FROM %s WHERE chunk_seq = 1")
        check = "SELECT relation, row_ctid, column_name FROM pglz_check('{}') ORDER BY 1, 3;".format
        for role in ("postgres", "visitor"):
            self.assertEqual(self.sql(f"SET ROLE {role};" + check("t")), [
                "WARNING:  skipping \"far\": this session can't read its files",
                "lowest|(0,2)|v", "high|(0,2)|v"])
        self.assertEqual(self.sql(check("parent")), ["child|(0,1)|own", "child|(0,1)|v"])
        self.assertEqual(self.sql("SET ROLE visitor;" + check("parent")), [
            'WARNING:  skipping column "own" of "child": permission denied', "child|(0,1)|v"])

    def test_privileges_and_row_security(self) -> None:
        self.sql("""CREATE SCHEMA closed; CREATE TABLE closed.t (v text);
                    GRANT SELECT ON closed.t TO visitor;
                    CREATE TABLE t (id integer, v text, secret text);
                    INSERT INTO t SELECT id, words(30000), words(30000)
                    FROM generate_series(1, 2) id""")
        self.change_chunks("t", "DELETE FROM %s WHERE chunk_seq = 1")
        check = """SET ROLE visitor; SELECT relation, row_ctid, column_name, missing_chunks
                   FROM pglz_check('t') ORDER BY 2, 3;"""
        self.assertIn("permission denied for table t", self.error(check))
        hidden, = self.sql("SELECT 'closed.t'::regclass::oid")
        self.assertIn("permission denied for schema closed",
                      self.error(f"SET ROLE visitor; SELECT pglz_check({hidden})"))
        skipped = 'WARNING:  skipping column "secret" of "t": permission denied'
        self.assertEqual(self.sql("GRANT SELECT (v) ON t TO visitor;" + check),
                         [skipped, "||v|{1}", "||v|{1}"])
        self.assertEqual(self.sql("GRANT SELECT (ctid, tableoid) ON t TO visitor;" + check),
                         [skipped, "t|(0,1)|v|{1}", "t|(0,2)|v|{1}"])
        self.assertEqual(self.sql("""GRANT SELECT ON t TO visitor;
                                     CREATE POLICY p ON t USING (id = 2);
                                     ALTER TABLE t ENABLE ROW LEVEL SECURITY;""" + check),
                         ['WARNING:  skipping any rows of "t" that row security hides',
                          "t|(0,2)|secret|{1}", "t|(0,2)|v|{1}"])
        self.assertEqual(self.sql("LOAD 'pglz'; SET pglz.accelerate = on;" + check),
                         self.sql(check))
        self.assertIn("row-level security", self.error("SET row_security = off;" + check))
        self.assertEqual(self.sql(FAULTS), ["missing chunks|4"])

    def test_hostile_names(self) -> None:
        self.sql(f"""CREATE SCHEMA "s""; --"; GRANT USAGE ON SCHEMA "s""; --" TO visitor;
                     CREATE ACCESS METHOD also_heap TYPE TABLE HANDLER heap_tableam_handler;
                     CREATE TABLE {HOSTILE_TABLE} ({HOSTILE_COLUMN} text) USING also_heap;
                     INSERT INTO {HOSTILE_TABLE} VALUES (words(30000));
                     GRANT SELECT ({HOSTILE_COLUMN}) ON {HOSTILE_TABLE} TO visitor""")
        self.change_chunks(HOSTILE_TABLE, "DELETE FROM %s WHERE chunk_seq = 1")
        check = f"SELECT quote_ident(column_name) FROM pglz_check($t${HOSTILE_TABLE}$t$);"
        self.assertEqual(self.sql(f"{HOSTILE_PATH} {check} SET ROLE visitor; {check}"),
                         [HOSTILE_COLUMN] * 2)

    def test_wrong_arguments(self) -> None:
        for argument, message in [("NULL", "must not be null"), ("'pg_roles'", "is not a table"),
                                  ("'pg_class_oid_index'", "is not a table"), ("7", "OID 7")]:
            for function in ("pglz_check", "pglz_advise"):
                self.assertIn(message, self.error(f"SELECT {function}({argument})"))

    def test_cancel(self) -> None:
        """A request that is pending when a call starts stops it before it reads a chunk."""
        self.sql(TWENTY)
        reads = f"SELECT pg_stat_get_xact_blocks_fetched({CHUNKS}) > 0;"
        for function, argument in CALLS:
            self.assertEqual(self.sql(f"""BEGIN; DO $$ BEGIN
                PERFORM {function}(CASE WHEN pg_cancel_backend(pg_backend_pid())
                        THEN {argument} END)
                FROM t; EXCEPTION WHEN query_canceled THEN END $$; {reads}
                SELECT FROM t, {function}({argument}) WHERE id = 1; {reads}"""), ["f", "t"])

    def test_cancel_is_not_damage(self) -> None:
        """It comes while a fetch, whose errors are otherwise results, waits for the index."""
        index, = self.sql(f"{TWENTY} SELECT {INDEX}::regclass")
        holder = Session(self.database, f"BEGIN; REINDEX INDEX {index};").wait()
        for function, argument in CALLS:
            caller = Session(self.database, f"SELECT {function}({argument}) FROM t LIMIT 1;")
            wait_until("""SELECT count(pg_cancel_backend(pid)) = 1 FROM pg_stat_activity
                          WHERE wait_event = 'relation'""", self.database)
            self.assertRegex(caller.finish(), "^ERROR:  canceling")
        holder.finish()

    def test_array_with_a_longer_bitmap(self) -> None:
        """As intarray's uniq() leaves it. Its bitmap has 16 bytes, and needs one."""
        self.assertEqual(self.sql("""
            CREATE FUNCTION as_numbers(bytea) RETURNS integer[] LANGUAGE internal AS 'byteasend';
            CREATE TABLE t AS SELECT as_numbers(word(1) || word(40) || word(23) || word(2) ||
              word(1) || word(3) || word(0) || word(0) || word(0) || word(7) || word(8)) AS a;
            TABLE t;""" + FAULTS), ["{7,8}"])

    def test_odd_values_that_dump(self) -> None:
        """Bits beyond a string's end, and a range of rows whose type has since gained a field."""
        stops_at_such_bits = self.sql("SHOW debug_assertions") == ["on"]
        last_byte = "e0" if stops_at_such_bits else "ff"
        self.assertEqual(self.sql(rf"""
            CREATE FUNCTION as_bits(bytea) RETURNS varbit LANGUAGE internal AS 'byteasend';
            CREATE TYPE pair AS (a int, b int);
            CREATE TYPE pairs AS RANGE (subtype = pair);
            CREATE TABLE t AS
              SELECT as_bits(word(3) || '\x{last_byte}'::bytea), pairs((1, 2), (3, 4));
            ALTER TYPE pair ADD ATTRIBUTE c int;""" + FAULTS), [])

    def test_too_large_to_dump(self) -> None:
        """A group of eight matches repeats the byte before it 2,184 times."""
        repeated = """CREATE FUNCTION repeated(byte bytea, size integer) RETURNS bytea
            RETURN inline(word(8 + size / 2184 * 2184) || '\\x00'::bytea ||
            decode(repeat(encode(byte, 'hex'), 8) ||
                   repeat('ff' || repeat('0f01ff', 8), size / 2184), 'hex'));"""
        self.assertEqual(self.sql(repeated + r"""CREATE TABLE t (a bytea, b bytea, v text);
            INSERT INTO t (a) VALUES (repeated('a', 530000000)), (repeated('a', 540000000));
            INSERT INTO t SELECT v, v FROM repeated('a', 270000000) v;
            INSERT INTO t (v) VALUES (repeated('\x0a', 540000000)::text);
            SELECT row_ctid, column_name, fault FROM pglz_check('t') ORDER BY 1"""),
                         ["(0,2)|a|not restorable", "(0,3)||not restorable",
                          "(0,4)|v|not restorable"])

    def test_cures_for_catalogs(self) -> None:
        text, = self.sql("SELECT words(30000)")
        view = f"CREATE OR REPLACE VIEW shown AS SELECT text '{text}';"
        self.sql(view + """CREATE TABLE t AS SELECT encode(noise(400), 'hex') || i AS v
                           FROM generate_series(1, 300) i;
                           UPDATE t SET v = (SELECT string_agg(md5(v || i), '')
                                             FROM generate_series(1, 9) i); ANALYZE t""")
        for catalog, query in [("pg_statistic", "SELECT count(*) FROM t WHERE v < 'a';"),
                               ("pg_rewrite", "SELECT length(text) FROM shown;")]:
            answer = self.sql(query)
            self.lose(catalog, self.value_ids(catalog)[-1])
            self.error(query)
            self.assertIn("Nothing was changed", self.error(f"CALL pglz_repair('{catalog}')"))
            cure, = self.sql(f"""SELECT substring(detail FROM ': ((DELETE|UPDATE) .*)')
                                 FROM pglz_check('{catalog}')""")
            self.assertEqual(self.sql(f"{cure}; {view * (catalog == 'pg_rewrite')} {query} "
                                      f"SELECT pglz_check('{catalog}')"), answer)

    def test_no_lock_is_kept(self) -> None:
        self.sql("""CREATE TABLE t (id integer, v text UNIQUE) PARTITION BY LIST (v);
                    CREATE TABLE part PARTITION OF t DEFAULT;
                    INSERT INTO t SELECT id, words(4000 + id) FROM generate_series(1, 2) id""")
        self.lose("part", self.value_ids("part")[0])
        self.assertEqual(self.sql(f"""BEGIN; {FAULTS} SELECT count(*) FROM pg_locks
            WHERE pid = pg_backend_pid() AND relation > 16383"""), ["missing chunks|1", "0"])


class SizeLimits(InDatabase):
    """A copy keeps its stored form, so the server's pglz can stand in for what version 0.2 made."""

    def compare(self, definition: str, first: int, last: int,
                value: str = "left(repeat(words(100), 99), n)") -> None:
        """Just the values are reported that got in, and wouldn't as plain ones."""
        self.sql(f"""{QUIET} DROP TABLE IF EXISTS t, source, restored;
            CREATE TABLE source AS SELECT n, {value} AS v
            FROM generate_series({first}, {last}, {(last - first) // 100}) n;
            CREATE TABLE t (n integer, v text); {definition};
            CREATE TABLE restored (LIKE t INCLUDING ALL);
            SELECT outcome('INSERT INTO t SELECT * FROM source WHERE n = ' || n) FROM source""")
        refused = self.sql("""SELECT n FROM t WHERE outcome(format(
            'INSERT INTO restored VALUES (%s, %L)', n, v)) <> 'no error' ORDER BY 1""")
        self.assertEqual(self.sql("""SELECT n FROM pglz_check('t') JOIN t ON ctid = row_ctid
                                     WHERE fault = 'not restorable' ORDER BY 1"""), refused)
        self.assertTrue(refused, definition)

    def test_page(self) -> None:
        self.compare("ALTER TABLE t ALTER v SET STORAGE PLAIN", 8050, 8150)

    def test_index_of_uncompressed_column(self) -> None:
        external = "ALTER TABLE t ALTER v SET STORAGE EXTERNAL;"
        self.compare(external + "CREATE INDEX ON t (n, v)", 2650, 2750)
        self.compare(external + "CREATE INDEX ON t USING gist (int4range(n, n)) INCLUDE (v)",
                     7000, 9000)

    def test_index_of_lz4_column(self) -> None:
        if not has_lz4():
            self.skipTest("the server lacks lz4")
        lz4 = "SET default_toast_compression = lz4; ALTER TABLE t ALTER v SET COMPRESSION lz4;"
        for index in ("(v)", "(n) INCLUDE (v)"):
            self.compare(f"{lz4} CREATE INDEX ON t {index}", 4000, 4500, "words(n)")
        self.assertEqual(self.sql(f"""DROP INDEX t_n_v_idx; CREATE INDEX ON t (md5(v));
            CREATE INDEX ON t USING hash (v); SELECT count(*) FROM pglz_check('t');
            {lz4} CREATE INDEX ON t (coalesce(v, '')); SELECT count(*) > 0 FROM pglz_check('t')"""),
                         ["0", "t"])


class Files(InDatabase):
    def test_pages_of_the_table(self) -> None:
        self.sql("""CREATE TABLE t (id integer, v text);
                    INSERT INTO t SELECT id, words(900) FROM generate_series(1, 40) id;
                    INSERT INTO t VALUES (41, words(30000))""")
        self.lose("t", self.value_ids("t")[0])
        last, = self.sql("SELECT ctid FROM t WHERE id = 41")
        self.copy()
        self.overwrite("'t'", 0)
        self.overwrite("'t'", 2 * PAGE)
        self.error("SELECT count(*) FROM t")
        self.assertEqual(self.sql(QUIET + "SELECT row_ctid, fault FROM pglz_check('t') ORDER BY 1"),
                         ["(0,0)|unreadable page", "(2,0)|unreadable page",
                          f"{last}|missing chunks"])
        file_of("'t'", self.database).unlink()
        self.assertEqual(self.sql(FAULTS), ["unreadable page|1"])

    def test_rows_that_would_crash_a_scan(self) -> None:
        self.sql(TWENTY)
        self.copy()
        page = file_of("'t'", self.database).read_bytes()
        rows = [word & 0x7fff for word in struct.unpack_from("=20I", page, 24)]
        self.overwrite("'t'", 24, struct.pack("=I", 8184 | 1 << 15 | 900 << 17))
        self.overwrite("'t'", rows[1] + 22, b"\xf8")  # Where the fields start.
        self.overwrite("'t'", rows[2] + 28, struct.pack("=I", 1 << 30))  # The value's length.
        self.overwrite("'t'", rows[3] + 29, b"\x01")  # A pointer into memory.
        # Deleted by a group of transactions that never was.
        self.overwrite("'t'", rows[4] + 4, struct.pack("=I", 900000))
        self.overwrite("'t'", rows[4] + 20, struct.pack("=H", 0x1106))
        self.overwrite("'t'", rows[5] + 42, struct.pack("=I", 7))  # The pointer's table.
        query = "SELECT row_ctid, column_name, fault FROM pglz_check('t') ORDER BY 1"
        self.assertEqual(self.sql(NO_CHECKSUMS + query),
                         ["(0,1)||damaged row", "(0,2)||damaged row", "(0,3)|v|damaged row",
                          "(0,4)|v|damaged row", "(0,5)||unknown status",
                          "(0,6)|v|damaged value"])

    def test_random_bytes_in_rows(self) -> None:
        """The rows' headers are spared, since a server with assertions stops at odd flags."""
        self.sql("""CREATE TABLE t AS SELECT words(id % 50) AS a, id, ARRAY[id] AS b,
                      to_jsonb(id) AS c,
                      repeat('ab', 2000) AS d, CASE WHEN id % 99 = 0 THEN words(9000) END AS e
                    FROM generate_series(1, 3000) id""")
        self.copy()
        path = file_of("'t'", self.database)
        data = bytearray(path.read_bytes())
        choose = random.Random(1)
        for page in range(0, len(data), PAGE):
            lower, = struct.unpack_from("=H", data, page + 12)
            for word in struct.unpack_from(f"={max(lower - 24, 0) // 4}I", data, page + 24):
                place = page + (word & 0x7fff) + choose.randrange(24, word >> 17)
                data[place] = choose.randrange(256)
        path.write_bytes(data)
        faults = dict(line.split("|") for line in self.sql(NO_CHECKSUMS + FAULTS))
        self.assertGreater(int(faults["damaged row"]), 50)
        self.assertGreater(int(faults["damaged value"]), 500)

    def test_pages_of_the_toast_table(self) -> None:
        self.sql(TWENTY)
        chunks, = self.sql(f"SELECT {CHUNKS}")
        expected = self.sql(f"""
            SELECT chunk_id, array_agg(chunk_seq ORDER BY chunk_seq) FROM {chunks}
            WHERE (ctid::text::point)[0] IN (3, 9) OR ctid >= '(20,0)' GROUP BY 1 ORDER BY 1""")
        self.assertTrue(3 < len(expected) < 20)
        self.copy()
        self.overwrite(CHUNKS, 3 * PAGE)
        self.overwrite(CHUNKS, 9 * PAGE, bytes(PAGE))
        os.truncate(file_of(CHUNKS, self.database), 20 * PAGE)
        query = QUIET + "SELECT value_id, missing_chunks FROM pglz_check('t') ORDER BY 1"
        self.assertEqual(self.sql(query), expected)
        self.assertEqual(self.sql(QUIET + BAD_IDS), self.sql(REFUSED_IDS))

    def test_lost_toast_table(self) -> None:
        self.sql(TWENTY)
        self.copy()
        path = file_of(CHUNKS, self.database)
        path.unlink()
        self.assertEqual(self.sql(f"""SELECT fault, count(*) FROM pglz_check({CHUNKS})
            WHERE detail ~ 'could not open file ".*/{path.name}"' GROUP BY 1"""),
                         ["missing chunks|20"])

    def test_index_with_a_loop(self) -> None:
        """The timeout ends a search that takes ever more memory."""
        self.sql(TWENTY + """INSERT INTO t SELECT id, words(30000) FROM generate_series(21, 160) id;
                             GRANT SELECT (v) ON t TO visitor""")
        self.lose("t", self.value_ids("t")[0])
        original = self.database
        for how in ("root over leaf", "leaf over next"):
            self.database = original
            self.copy()
            make_index_loop(file_of(INDEX, self.database), how)
            faults = ["damaged index|1", "missing chunks|1"]
            self.assertEqual(self.sql(f"""{NO_CHECKSUMS} SET statement_timeout = '20s'; {FAULTS}
                                          SET ROLE visitor; {FAULTS}"""), faults * 2)

    def test_index_is_told_from_lost_data(self) -> None:
        self.sql(TWENTY)
        ids = self.value_ids("t")
        self.lose("t", ids[0])
        self.change_chunks("t", f"""UPDATE %s SET chunk_data = set_byte(chunk_data, 4, 1)
                                    WHERE chunk_id = {ids[1]} AND chunk_seq = 0""")
        original = self.database
        for offset, data in [(PAGE, b"\xa5" * PAGE), (0, bytes(PAGE)), (0, None)]:
            self.database = original
            self.copy()
            if data is None:
                file_of(INDEX, self.database).unlink()
            else:
                self.overwrite(INDEX, offset, data)
            lost = ["damaged value|1", "missing chunks|1"]
            self.assertEqual(self.sql(QUIET + FAULTS), ["damaged index|18", *lost])
            cure, = self.sql(QUIET + """SELECT DISTINCT substring(detail FROM 'REINDEX .*')
                                        FROM pglz_check('t') WHERE fault = 'damaged index'""")
            self.assertEqual(self.sql(f"{cure}; {FAULTS}"), lost)

    def test_index_that_lacks_entries(self) -> None:
        """The server reports a missing chunk for both, and no page is unreadable."""
        self.sql(TWENTY)
        self.copy()
        stale = file_of(INDEX, self.database).read_bytes()
        self.sql("INSERT INTO t SELECT id, words(30000) FROM generate_series(21, 22) id")
        self.lose("t", self.value_ids("t")[-1])
        self.copy()
        file_of(INDEX, self.database).write_bytes(stale)
        self.assertEqual(self.sql(REFUSED_IDS), ["21", "22"])
        query = "SELECT row_ctid, fault, missing_chunks FROM pglz_check('t') ORDER BY 1"
        self.assertEqual(self.sql(query), ["(0,21)|damaged index|", "(0,22)|missing chunks|{1}"])
        self.assertEqual(self.sql("REINDEX TABLE t;" + BAD_IDS), ["22"])

    def test_standby(self) -> None:
        self.sql(TWENTY + "CREATE UNLOGGED TABLE fleeting AS TABLE t")
        self.lose("t", self.value_ids("t")[0])
        self.copy()
        self.overwrite(INDEX, PAGE)
        with standby() as place:
            there = f"{place} dbname={self.database}"
            self.assertEqual(psql(QUIET + "SELECT pg_is_in_recovery();" + FAULTS, there),
                             "t\ndamaged index|19\nmissing chunks|1\n")
            self.assertIn("skipping", psql("SELECT pglz_check('fleeting')", there))
            self.assertIn("read-only", psql("CALL pglz_recompress('t', 'v', 'best')", there, False))

    def test_memory(self) -> None:
        """A value of 80 MB, and so many bad ones that they are searched for in turns."""
        self.sql("""CREATE TABLE t (v text) WITH (toast_tuple_target = 128);
                    INSERT INTO t SELECT repeat('a', 20000) FROM generate_series(1, 15000)""")
        self.sql("CALL change_chunks('t', 'DELETE FROM %s'); VACUUM t")
        self.sql("INSERT INTO t VALUES (pglz_compress(repeat(words(1000), 80000), 'fast'))")
        self.assertEqual(self.within_memory(8000, FAULTS), "missing chunks|15000")

    def test_memory_for_unreadable_chunks(self) -> None:
        self.sql("""CREATE TABLE t (v text); ALTER TABLE t ALTER v SET STORAGE EXTERNAL;
                    INSERT INTO t VALUES (repeat('a', 4000000))""")
        self.copy()
        file_of(CHUNKS, self.database).unlink()
        self.assertEqual(self.within_memory(20000, "SELECT unknown FROM t, pglz_salvage(v);"),
                         "{[0,4000000)}")

    def within_memory(self, kilobytes: int, query: str) -> str:
        peak = r"SELECT substring(pg_read_file('/proc/self/status') FROM 'VmPeak:\s*(\d+)');"
        before, result, after = self.sql(f"""SET maintenance_work_mem = '1MB';
            SET work_mem = '64kB';
            SET jit = off; SELECT pglz_check('forms'); {peak} {query} {peak}""")
        self.assertLess(int(after) - int(before), kilobytes)
        return result


class Salvage(InDatabase):
    def salvaged(self, original: bytes, where: str = "true") -> tuple[int, int]:
        """Checks every byte, and returns how many are unknown and how many suspect."""
        line, = self.sql(f"""{QUIET} SELECT encode(bytes, 'hex'), unknown, suspect
                             FROM t, pglz_salvage(v) WHERE {where}""")
        digits, *ranges = line.split("|")
        saved, expected = bytearray.fromhex(digits), bytearray(original)
        unknown, suspect = ([(int(a), int(b)) for a, b in re.findall(r"(\d+),(\d+)", text)]
                            for text in ranges)
        for begin, end in unknown:
            expected[begin:end] = bytes(end - begin)
        for begin, end in suspect:
            expected[begin:end] = saved[begin:end]
        self.assertTrue(saved == expected)
        return sum(b - a for a, b in unknown), sum(b - a for a, b in suspect)

    def store(self, column: str = "v text", change: str = "") -> bytes:
        self.sql(f"""{QUIET} DROP TABLE IF EXISTS t; CREATE TABLE t ({column}); {change};
                     INSERT INTO t
                     SELECT string_agg(i || ' ' || words(i % 40 + 1) || md5(i::text), '')
                     FROM generate_series(1, 4000) i""")
        return self.sql("SELECT v FROM t")[0].encode()

    def test_sound_values(self) -> None:
        query = "SELECT DISTINCT bytes = b, unknown, suspect, damage FROM forms, pglz_salvage(t)"
        self.assertEqual(self.sql("CALL make_forms('éü✓');" + query), ["t|{}|{}|"])

    def test_lost_chunks(self) -> None:
        for chunks in ("0", "20, 21"):
            text = self.store()
            self.lose("t", self.value_ids("t")[0], chunks)
            unknown, suspect = self.salvaged(text)
            self.assertTrue(0 < unknown < len(text) * 0.6 and suspect == 0, (unknown, len(text)))
        self.assertIn("missing", self.sql("SELECT damage FROM t, pglz_salvage(v)")[0])

    def test_chunk_that_is_there_twice(self) -> None:
        text = self.store()
        self.repeat_chunk("t", self.value_ids("t")[0])
        self.error("SELECT md5(v) FROM t")
        self.assertEqual(self.salvaged(text), (0, 0))

    def test_uncompressed(self) -> None:
        text = self.store(change="ALTER TABLE t ALTER v SET STORAGE EXTERNAL")
        self.lose("t", self.value_ids("t")[0], "1, 5")
        self.assertEqual(self.salvaged(text), (2 * 1996, 0))

    def test_lz4(self) -> None:
        if not has_lz4():
            self.skipTest("the server lacks lz4")
        text = self.store("v text COMPRESSION lz4")
        self.lose("t", self.value_ids("t")[0], "20")
        self.assertLess(self.salvaged(text)[0], len(text) - 19 * 1996)

    def test_unreadable_page(self) -> None:
        text = self.store(change="ALTER TABLE t ALTER v SET STORAGE EXTERNAL")
        self.copy()
        self.overwrite(CHUNKS, 5 * PAGE)
        self.assertEqual(self.salvaged(text), (4 * 1996, 0))

    def test_damaged_stream(self) -> None:
        text = self.store()
        self.change_chunks("t", """UPDATE %s SET chunk_data = decode(repeat('ff', 1996), 'hex')
                                   WHERE chunk_seq = 9""")
        self.assertGreater(self.salvaged(text)[1], 0)

    def test_damaged_header(self) -> None:
        self.assertEqual(self.sql("""SELECT bytes IS NULL, unknown IS NULL, damage IS NULL
                                     FROM pglz_salvage(inline(word(1000000) || 'abc'))"""),
                         ["t|t|f"])

    def test_too_many_ranges(self) -> None:
        """Each record copies its letters from the one before. Ranges are joined, and not lost."""
        self.sql("""CREATE TABLE t AS SELECT pglz_compress(string_agg(int4send(hashint4(i)) ||
                      'abcdefghijkl'::bytea, ''), 'postgres') AS v
                    FROM generate_series(1, 1200000) i""")
        self.lose("t", self.value_ids("t")[0], "0")
        self.assertEqual(self.sql("""
            SELECT (SELECT count(*) FROM unnest(unknown)) <= 2 ^ 20, unknown @> 8,
              get_byte(bytes, 19199992), unknown @> 19199992, length(bytes)
            FROM t, pglz_salvage(v)"""), ["t|t|0|t|19200000"])

    def test_dropped_columns_stay_hidden(self) -> None:
        self.sql("""CREATE TABLE t AS SELECT 'shown' AS v, 'secret' AS gone;
                    ALTER TABLE t DROP gone; GRANT SELECT ON t TO visitor;
                    CREATE DOMAIN rows AS t[]; CREATE DOMAIN word AS text""")
        for value in ("t", "ARRAY[t]", "ARRAY[t]::rows", "ROW(t)"):
            self.assertIn("only a superuser",
                          self.error(f"SET ROLE visitor; SELECT pglz_salvage({value}) FROM t"))
        self.assertEqual(self.sql("""SET ROLE visitor;
            SELECT bytes::text, (pglz_salvage(ARRAY[v::word])).unknown
            FROM t, pglz_salvage(v::word)"""), ["shown|{}"])


if __name__ == "__main__":
    unittest.main()
