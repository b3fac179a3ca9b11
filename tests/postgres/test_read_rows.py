"""pglz_read_rows, on copies of the files of tables that these tests make and damage.

PGLZ_SEED picks another history for the seeded tables.
"""

import json
import os
import random
import re
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

import seeded_tables
from sessions import PAGE, QUIET, InDatabase, Session, has_lz4, sql_examples
from support import file_of

# For each column its type, and a value for the row with the number n.
COLUMNS = {
    "bool": "n % 2 = 0", "int2": "n", "float8": "n / 3.0", "uuid": "md5(n::text)",
    "name": "'é' || n", "date": "date '2000-01-01' + n", "timetz": "'24:00+15'",
    "timestamptz": "to_timestamp(n)", "interval": "n || ' days'", "numeric": "-n / 7.0",
    "varchar(5)": "n", "json": "json_build_object('n', n)", "inet": "'10.0.0.0/8'::inet + n",
    "jsonb": "jsonb_build_object('n', n, 'a', ARRAY['é'])", "varbit": "n::bit(11)",
    "path": "'[(0,0),(1,2)]'", "polygon": "'((0,0),(1,2),(3,1))'", "oidvector": "n || ' 2'",
    "pg_snapshot": "'10:20:12,14'", "tsvector": "to_tsvector('simple', 'a bé a ' || n)",
    "tsquery": "'!a & (b:* | c <2> !!d) & ' || n", "mood": "'sad'", "mood[]": "'{ok,NULL,sad}'",
    "numeric[]": "ARRAY[[n, NULL], [1e-80, 'NaN']]", "small": "n % 9",
    "int8range": "int8range(n, n + n % 2)", "numrange": "numrange(NULL, n)",
    "span": "span('a', 'b' || n)", "pair": "(n, 'x' || n, numrange(1, 2))::pair",
    "pair[]": "ARRAY[(n, NULL, NULL), NULL, (1, 'y', 'empty')]::pair[]",
    "nest": "((n, 'z', NULL)::pair, ARRAY[n])::nest",
    "nummultirange": "(SELECT range_agg(numrange(i, i + 0.5)) FROM generate_series(0, n % 7) i)",
    "tsmultirange": "'{(,2000-01-01),[2001-01-01,2002-01-01]}'", "int4multirange": "'{}'",
}
TYPES = """CREATE TYPE mood AS ENUM ('ok', 'sad');
           CREATE DOMAIN small AS numeric CHECK (VALUE < 9);
           CREATE TYPE span AS RANGE (subtype = text, collation = "C");
           CREATE TYPE pair AS (a int2, b text, c numrange);
           CREATE TYPE nest AS (p pair, numbers int[]);"""
ALL_TYPES = "CREATE TABLE t ({});".format(
    ", ".join(f"c{number} {name}" for number, name in enumerate(COLUMNS)))
DOCUMENTS = """CREATE TABLE t (id int, body text, data bytea);
               INSERT INTO t SELECT n, words(20000 + n), noise(5000 + n)
               FROM generate_series(1, 9) n;"""


def fill_all_types(count):
    values = ", ".join(f"({value})::text::{name}" for name, value in COLUMNS.items())
    return f"INSERT INTO t SELECT {values} FROM generate_series(1, {count}) n;"


def without_checksums(path):
    """The pages, as a cluster without checksums would have them."""
    pages = bytearray(path.read_bytes())
    for start in range(0, len(pages), PAGE):
        pages[start + 8:start + 10] = bytes(2)
    return pages


class WithCopies(InDatabase):
    def setUp(self):
        super().setUp()
        self.folder = Path(os.environ["PGSCRATCH"]) / self.database
        self.folder.mkdir()
        self.addCleanup(shutil.rmtree, self.folder)

    def save(self, table="t"):
        """Copies the files, and returns the call that reads them."""
        self.sql("CHECKPOINT")
        self.heap, self.toast = self.folder / f"{table}.heap", self.folder / f"{table}.toast"
        shutil.copyfile(file_of(f"'{table}'", self.database), self.heap)
        has_toast = self.sql(f"SELECT toast_table('{table}') <> 0") == ["t"]
        if has_toast:
            shutil.copyfile(file_of(f"toast_table('{table}')", self.database), self.toast)
        log = self.folder / "xact"
        shutil.copytree(Path(os.environ["PGDATA"]) / "pg_xact", log, dirs_exist_ok=True)
        subprocess.run(["chmod", "-R", "a+rX", self.folder], check=True)
        toast = f"'{self.toast}'" if has_toast else "NULL"
        return f"pglz_read_rows(NULL::{table}, '{self.heap}', {toast}, '{log}')"

    def assert_all_rows(self, call, table="t"):
        self.assertEqual(self.sql(f"{QUIET} SELECT row_ctid, damage, md5(data::text) FROM {call}"),
                         self.sql(f"SELECT ctid, NULL, md5(r::text) FROM {table} r"))


class SoundFiles(WithCopies):
    def test_every_type(self):
        self.sql(TYPES + ALL_TYPES + fill_all_types(60) + "INSERT INTO t DEFAULT VALUES")
        self.assert_all_rows(self.save())

    def test_large_values_of_every_form(self):
        self.sql("CREATE TABLE t (a text, b bytea, c jsonb, d numeric[], e tsvector)")
        for method in ["pglz", "lz4"] if has_lz4() else ["pglz"]:
            self.sql(f"""SET default_toast_compression = {method};
                INSERT INTO t SELECT words(n), noise(n), to_jsonb(words(n)),
                    array_fill(1.5, ARRAY[n]), to_tsvector('simple', words(n))
                FROM unnest(ARRAY[0, 100, 1996, 3000, 3992, 70000]) n""")
        self.assert_all_rows(self.save())

    def test_types_of_another_database(self):
        tables = TYPES + "CREATE TABLE t (a pair[], b nest, c span, d span_multirange, e small[]);"
        self.sql(tables + """INSERT INTO t SELECT array_fill((1, 'a', '[1,2]')::pair, ARRAY[n]),
            ((2, 'b', NULL), '{1}')::nest, '[a,b]', '{[a,b],[c,d]}', '{1}'
            FROM unnest(ARRAY[1, 9000]) n""")
        call, rows = self.save(), self.sql("SELECT NULL, t FROM t")
        self.setUp()
        self.assertEqual(self.sql(f"{tables} SELECT damage, data FROM {call}"), rows)

    def test_labels_of_another_database(self):
        tables = TYPES + "CREATE TABLE t (id int, m mood);"
        self.sql(tables + "INSERT INTO t VALUES (1, 'ok')")
        call = self.save()
        self.setUp()
        self.assertRegex(self.sql(f"{tables} SELECT data, damage FROM {call}")[0],
                         r"^\(1,\)\|m: type mood has no label")

    def test_dropped_and_added_columns(self):
        self.sql(DOCUMENTS + """ALTER TABLE t DROP body, ADD note text DEFAULT 'old', ADD n int8;
                                ALTER TABLE t ALTER note SET DEFAULT 'new';
                                INSERT INTO t (id, n) VALUES (10, 11)""")
        call = self.save()
        self.assert_all_rows(call)
        self.sql("VACUUM FULL t")
        self.assertRegex(self.sql(f"SELECT count(*) FROM {call}")[0], 'WARNING.*"note" is null')
        self.sql("DROP TABLE t; CREATE TABLE t (id int, data bytea, note text, n int8)")
        self.assertIn("5 columns and its type has 4",
                      self.sql(f"{QUIET} SELECT damage FROM {call} WHERE data IS NULL")[-1])

    def test_rows_inside_values_whose_type_has_been_altered(self):
        self.sql(TYPES + """CREATE TABLE t (a pair[], n nest);
            INSERT INTO t VALUES (ARRAY[(1, 'a', '[1,2]')::pair], ((2, 'b', NULL), '{1}'));
            ALTER TYPE pair ADD ATTRIBUTE d int8, DROP ATTRIBUTE b;
            INSERT INTO t VALUES (ARRAY[(3, NULL, 4)::pair], NULL)""")
        self.assert_all_rows(self.save())

    def test_a_zone_that_only_arithmetic_gives(self):
        self.sql("CREATE TABLE t AS SELECT timetz '1:00+0' AT TIME ZONE interval '999 hours' AS v")
        self.assert_all_rows(self.save())

    def test_states(self):
        self.sql("""CREATE TABLE t (v text); INSERT INTO t VALUES ('kept'), ('secret');
                    UPDATE t SET v = 'redacted' WHERE v = 'secret';
                    BEGIN; INSERT INTO t VALUES ('undone'); DELETE FROM t; ROLLBACK""")
        remover = self.sql("DELETE FROM t WHERE v = 'redacted' RETURNING txid_current()")[0]
        running = Session(self.database, "BEGIN; INSERT INTO t VALUES ('running');").wait()
        call = self.save()
        running.finish()
        self.assertEqual(self.sql(f"SELECT (data).v, state, removed_by = {remover} FROM {call}"),
                         ["kept|live|", "secret|replaced|f", "redacted|deleted|t",
                          "undone|aborted|", "running|probably_aborted|"])
        without_log = re.sub(", '[^']*xact'", "", call)
        self.assertEqual(self.sql(f"SELECT state FROM {without_log} WHERE (data).v = 'redacted'"),
                         ["probably_deleted"])

    def test_rows_that_were_cleaned_away_are_told_of(self):
        self.sql(DOCUMENTS + "DELETE FROM t WHERE id IN (2, 3); VACUUM t")
        output = "\n".join(self.sql(f"SELECT count(*) FROM {self.save()}"))
        self.assertRegex(output, r"(?s)cleaned away: 2\n.*\n7$")

    def test_segments_and_more_chunks_than_work_mem_holds(self):
        self.sql("""CREATE TABLE t (id int, v bytea); ALTER TABLE t ALTER v SET STORAGE EXTERNAL;
                    INSERT INTO t SELECT n, substr(noise(11000), n % 2 * 8900) || int4send(n)
                    FROM generate_series(1, 2500) n""")
        call = self.save()
        for path in self.heap, self.toast:
            pages = path.read_bytes()
            half = len(pages) // PAGE // 2 * PAGE
            path.write_bytes(pages[:half])
            Path(f"{path}.1").write_bytes(pages[half:])
            Path(f"{path}.1").chmod(0o644)
        self.sql(f"ALTER DATABASE {self.database} SET work_mem = '64kB'")
        self.assert_all_rows(call)

    def test_rows_stream_and_a_query_may_stop_early(self):
        self.sql("""CREATE TABLE t (v bytea); INSERT INTO t
                    SELECT noise(100000) FROM generate_series(1, 40)""")
        call = self.save()
        self.assertEqual(self.sql(f"""SET temp_file_limit = '100kB'; SET work_mem = '64kB';
            SELECT count(r) FROM (SELECT {call} AS r) rows;
            SELECT (r).state FROM (SELECT {call} AS r LIMIT 1) rows"""), ["40", "live"])

    def test_an_empty_table(self):
        self.sql("CREATE TABLE t (v text)")
        self.assertEqual(self.sql(f"SELECT * FROM {self.save()}"), [])

    def test_refusals(self):
        self.sql(DOCUMENTS)
        call = self.save()
        for old, new, message in [("NULL::t", "1", "must have a table's type"),
                                  ("NULL::t", "NULL::pg_statistic", "anyarray can't be checked"),
                                  (f"'{self.heap}'", "NULL", "must not be null"),
                                  (".heap", ".none", 'could not read ".*t.none": No such file'),
                                  (str(self.heap), "postgresql.conf", "no page of"),
                                  (".toast", ".heap", "not the file of a TOAST table"),
                                  ("/xact", "", "no file of the commit log")]:
            self.assertRegex(self.error(f"SELECT * FROM {call.replace(old, new)}"), message)
        self.assertIn("only a superuser", self.error(f"""
            GRANT EXECUTE ON FUNCTION pglz_read_rows TO visitor;
            SET ROLE visitor; SELECT * FROM {call}"""))


class SeededTables(WithCopies):
    def rows(self, source):
        """By ctid: the damage, and a digest of each value."""
        lines = self.sql(f"""{QUIET} SELECT json_build_array(row_ctid, damage,
            (SELECT json_object_agg(key, md5(value)) FROM json_each_text(to_json(data))))::jsonb
            FROM {source}""")
        return {ctid: (damage, values) for ctid, damage, values in map(json.loads, lines)}

    def servers_rows(self, table):
        return self.rows(f"(SELECT ctid, NULL, r FROM ONLY {table} r) s (row_ctid, damage, data)")

    def overwrite_some_pages(self, path, share, chance):
        pages = bytearray(path.read_bytes())
        lost = {page for page in range(1, len(pages) // PAGE) if chance.random() < share}
        for page in lost:
            pages[page * PAGE:(page + 1) * PAGE] = chance.randbytes(PAGE)
        path.write_bytes(pages)
        return lost

    def test_exactly_the_rows_that_the_server_had(self):
        seed = int(os.environ.get("PGLZ_SEED", 1))
        chance = random.Random(seed)
        seeded_tables.build(self.database, seed)
        damaged_values = 0
        for table in seeded_tables.LEAVES:
            before = self.servers_rows(table)
            remover = self.sql(f"""BEGIN; DELETE FROM ONLY {table} WHERE id % 3 = {seed % 3};
                                   SELECT txid_current(); COMMIT""")[0]
            call = self.save(table)
            self.assertEqual(self.rows(f"{call} WHERE state = 'live'"), self.servers_rows(table))
            undone = f"""{call} WHERE state IS NULL OR state = 'live'
                                   OR state = 'deleted' AND removed_by = {remover}"""
            self.assertEqual(self.rows(undone), before)

            self.overwrite_some_pages(self.toast, 0.2, chance)
            lost = self.overwrite_some_pages(self.heap, 0.3, chance)
            found = self.rows(undone)
            for page in lost:
                self.assertTrue(found.pop(f"({page},0)")[0])
            self.assertEqual(set(found), {ctid for ctid in before
                                          if int(ctid[1:].split(",")[0]) not in lost})
            for ctid, (damage, values) in found.items():
                named = re.findall(r'(?:^|; )"?(\w+)"?: value', damage or "")
                self.assertEqual(values, {**before[ctid][1], **dict.fromkeys(named)})
                damaged_values += len(named)
        self.assertGreater(damaged_values, 0)


class Runbook(WithCopies):
    def undo_delete(self, columns, assignments):
        self.sql(f"""CREATE TABLE documents (id int GENERATED ALWAYS AS IDENTITY, {columns});
            INSERT INTO documents SELECT FROM generate_series(1, 30);
            UPDATE documents SET {assignments};
            DELETE FROM documents WHERE id = 1;
            UPDATE documents SET body = '0' WHERE id = 2""")
        everything = "SELECT id, md5(d::text) FROM documents d ORDER BY 1"
        before = self.sql(everything)
        remover = self.sql("DELETE FROM documents WHERE id < 20 RETURNING txid_current()")[0]
        page = (Path(__file__).resolve().parents[2] / "docs/recovery.md").read_text("utf-8")
        copying, connecting, _ = re.findall("^```sh\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
        hand_over = f"chown -R {Path(os.environ['PGDATA']).stat().st_uid} .\n"
        steps = "".join(sql_examples("recovery.md")[3:]).replace("1234", remover)
        done = subprocess.run(["bash", "-ec", copying + hand_over + connecting], cwd=self.folder,
                              input="\\set ON_ERROR_STOP\n" + steps, capture_output=True, text=True,
                              env={**os.environ, "PGDATABASE": self.database}, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, rf"deleted +\| +{remover} \| +18 \| +0\n")
        self.assertEqual(self.sql(everything), before)

    def test_it_undoes_one_delete_and_no_older_change(self):
        self.undo_delete("body text, data bytea", "body = words(20000), data = noise(id * 200)")

    def test_a_table_without_toast(self):
        self.undo_delete("body int8", "body = id")


class DamagedFiles(WithCopies):
    def damage(self, call):
        return self.sql(f"""{QUIET} SELECT (data).id, (data).body IS NULL, (data).data IS NULL,
                            damage FROM {call} WHERE damage IS NOT NULL""")

    def test_a_damaged_value_is_null_and_its_row_stays(self):
        self.sql(DOCUMENTS)
        ids = self.value_ids("t")
        call = self.save()
        pages = without_checksums(self.toast)
        # A chunk is its value's id, its number, a header of 4 bytes and the stored bytes.
        for value, chunk, offset in (2, 1, 3), (4, 0, 16), (6, 0, 12):
            pages[pages.index(struct.pack("=II", int(ids[value]), chunk)) + offset] ^= 1
        self.toast.write_bytes(pages)
        lost, undecodable, other_size = self.damage(call)
        self.assertRegex(lost, rf"^2\|t\|f\|body: value {ids[2]}, chunk 1: .*missing")
        self.assertRegex(undecodable, r"^3\|t\|f\|body: .*match")
        self.assertRegex(other_size, r"^4\|t\|f\|body: .*differs from its pointer")

    def test_a_pointer_never_leads_into_the_server(self):
        self.sql(DOCUMENTS)
        call = self.save()
        self.toast.write_bytes(b"")
        for variant in call, call.replace(f"'{self.toast}'", "NULL"):
            self.assertEqual([line[:11] for line in self.damage(variant)],
                             [f"{n}|t|t|body:" for n in range(1, 10)])

    def test_nor_does_one_inside_another_value(self):
        self.sql(DOCUMENTS + """CREATE TYPE wrapper AS (v text);
            CREATE TYPE span AS RANGE (subtype = text); CREATE TABLE u (w wrapper, s span);
            INSERT INTO u VALUES (ROW(repeat('x', 17)), span(repeat('x', 17), NULL))""")
        self.save()
        pointer = re.search(b"\x01\x12.{16}", self.heap.read_bytes()[PAGE // 2:], re.DOTALL)[0]
        call = self.save("u")
        pages = without_checksums(self.heap)
        for tag in 1, 2, 3, 18:
            forged = bytes([1, tag]) + pointer[2:]
            self.heap.write_bytes(pages.replace(b"\x25" + b"x" * 17, forged))
            self.assertRegex(self.sql(f"SELECT data, damage FROM {call}")[0],
                             r"^\(,\)\|w: .*; s: ")

    def test_pages_that_cannot_be_read_are_named(self):
        self.sql("""CREATE TABLE t (id int, v text);
                    INSERT INTO t SELECT n, words(900) FROM generate_series(1, 40) n""")
        call = self.save()
        pages = bytearray(self.heap.read_bytes())
        pages[PAGE:3 * PAGE] = b"\xa5" * PAGE + bytes(PAGE)
        self.heap.write_bytes(pages[:-100])
        output = self.sql(f"SELECT row_ctid, state, data, damage FROM {call} WHERE damage <> ''")
        self.assertRegex("\n".join(output), r"only zeros in .*: 1\n.*\n\(1,0\)\|\|\|.+\n"
                                            r"\(4,0\)\|\|\|the file ends inside this page$")

    def test_a_wrong_checksum_can_be_ignored(self):
        self.sql("CREATE TABLE t AS SELECT 'sound' AS v")
        call = self.save()
        pages = bytearray(self.heap.read_bytes())
        pages[8:10] = b"\xfe\xff" if pages[8:10] == b"\xff\xff" else b"\xff\xff"
        self.heap.write_bytes(pages)
        query = f"SELECT data, damage LIKE '%checksum%' FROM {call};"
        self.assertEqual(self.sql(f"{query} SET ignore_checksum_failure = on; {query}"),
                         ["|t", "(sound)|"])

    def test_whatever_is_returned_after_any_change_can_be_printed(self):
        self.sql(TYPES + ALL_TYPES + fill_all_types(6))
        call = self.save()
        page = without_checksums(self.heap)[:PAGE]
        first_row, = struct.unpack_from("=H", page, 14)
        chance = random.Random(1)
        changed = bytearray()
        for at in range(first_row, PAGE, 2):
            copy = bytearray(page)
            for place in range(at, PAGE, 1499):
                place = min(place + chance.randrange(2), PAGE - 1)
                flipped = copy[place] ^ 1 << chance.randrange(8)
                copy[place] = chance.choice([0, 1, 0x7f, 0xff, flipped])
            changed += copy
        self.heap.write_bytes(changed)
        rows, damaged, printed = map(int, self.sql(
            f"{QUIET} SELECT count(*), count(damage), count(data::text) FROM {call}")[0].split("|"))
        self.assertTrue(0 < damaged < rows and rows - damaged < printed, (rows, damaged, printed))


if __name__ == "__main__":
    unittest.main()
