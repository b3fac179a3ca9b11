"""pglz_repair: the table dumps and restores afterwards, and nothing sound is destroyed."""

import os
import random
import re
import struct
import subprocess
import unittest

import seeded_tables
from sessions import (HOSTILE_COLUMN, HOSTILE_PATH, HOSTILE_TABLE, PAGE, QUIET, InDatabase, Session,
                      as_server, cluster_copy, make_index_loop, row_offset, toast_index)
from support import file_of, psql

CHUNKS = "toast_table('t')"
# Where pages have checksums, those would otherwise hide what a test changed within one.
LENIENT = "SET ignore_checksum_failure = on;"
REPAIR = LENIENT + "CALL pglz_repair('t');"
FILL = "INSERT INTO t (id, v) SELECT id, words(30000 + id) FROM generate_series(1, 9) id;"
NINE = "CREATE TABLE t (id integer PRIMARY KEY, v text);" + FILL
CHANGED = "SELECT id, v FROM t WHERE v IS DISTINCT FROM words(30000 + id) ORDER BY 1;"
ACTIONS = "SELECT action, count(*) FROM t_salvaged GROUP BY 1 ORDER BY 1;"
FILES = "SELECT pg_relation_filenode('t'), to_regclass('t_salvaged');"


class Repair(InDatabase):
    def repair(self, call: str = REPAIR) -> str:
        """Moves on to a copy, so that what follows reads the new files."""
        output = "\n".join(self.sql(call))
        self.copy()
        return output

    def refusal(self, call: str = REPAIR) -> str:
        before = self.sql(FILES)
        output = self.error(call)
        self.assertIn("Nothing was changed", output)
        self.assertEqual(self.sql(FILES), before)
        return output

    def restore(self) -> str:
        """Returns the name of a database that was restored from a dump."""
        name = f"{self.database}_restored"
        psql(f"CREATE DATABASE {name}")
        self.addCleanup(psql, f"DROP DATABASE {name}")
        psql(subprocess.check_output(["pg_dump", self.database], encoding="utf-8"), name)
        return name


class Values(Repair):
    def test_sound_table_is_left_alone(self) -> None:
        before = self.sql(NINE + FILES)
        self.assertEqual(self.repair(), "NOTICE:  found no damage")
        self.assertEqual(self.sql(FILES), before)

    def test_what_is_saved_and_reported(self) -> None:
        self.sql(NINE + "ALTER TABLE t ADD later text DEFAULT 'kept'")
        value_id = self.value_ids("t")[1]
        self.lose("t", value_id, "3")
        toast, = self.sql(f"SELECT {CHUNKS}")
        joined = f"SELECT md5(string_agg({{}})) FROM {{}} WHERE {{}} = {value_id}".format
        chunks = self.sql(joined("chunk_data, '' ORDER BY chunk_seq", toast, "chunk_id"))
        salvaged = self.sql("SELECT md5(bytes), unknown FROM t, pglz_salvage(v) WHERE id = 2")
        self.assertEqual(self.sql(f"BEGIN; {QUIET} {REPAIR} ROLLBACK; {FILES}"), self.sql(FILES))
        self.assertEqual(self.repair(f"CALL pglz_repair('{toast}')").splitlines(), [
            "NOTICE:  rebuilt public.t with 9 rows: replaced 1 damaged values, removed 0 rows and "
            "0 unreadable pages", "NOTICE:  what was taken out is saved in public.t_salvaged"])
        self.assertEqual(self.sql(CHANGED + "SELECT DISTINCT later FROM t"), ["2|", "kept"])
        self.assertEqual(self.sql("""SELECT relation, row_ctid, column_name, (saved_row::t).id,
            md5(bytes), unknown FROM t_salvaged WHERE action = 'set to null'"""),
                         [f"public.t|(0,2)|v|2|{salvaged[0]}"])
        self.assertEqual(self.sql(joined("bytes, '' ORDER BY piece", "t_salvaged",
                                         "action = 'saved chunk' AND value_id")), chunks)
        self.restore()

    def test_stand_ins(self) -> None:
        """With two damaged rows, since their stand-ins could collide."""
        removed: list[str] = []
        for definition, expected in [
                ("v text NOT NULL", ["1|", "2|"]), ("v filled", ["1|", "2|"]),
                ("v text CHECK (v IS NOT NULL)", ["1|", "2|"]),
                ("v text, g integer NOT NULL GENERATED ALWAYS AS (length(v)) STORED", ["1|", "2|"]),
                ("v text, EXCLUDE USING hash (v WITH =)", ["1|null", "2|null"]),
                ("v text NOT NULL, EXCLUDE USING hash (v WITH =)", removed),
                ("v text NOT NULL); CREATE INDEX ON t ((1 / length(v))", removed),
                ("v text NOT NULL CHECK (v <> '')", removed)]:
            self.sql(f"""{QUIET} DROP TABLE IF EXISTS t, t_salvaged; DROP DOMAIN IF EXISTS filled;
                CREATE DOMAIN filled AS text NOT NULL;
                CREATE TABLE t (id integer, {definition}); {FILL}""")
            for value_id in self.value_ids("t")[:2]:
                self.lose("t", value_id)
            self.assertEqual(self.sql(f"""{QUIET} {REPAIR}
                SELECT count(*) FROM t WHERE v = words(30000 + id);
                SELECT id, coalesce(v, 'null') FROM t WHERE id < 3 ORDER BY 1;
                SELECT left(saved_row, 3) FROM t_salvaged WHERE column_name = 'v' ORDER BY 1"""),
                             ["7", *expected, "(1,", "(2,"], definition)

    def test_generated_columns(self) -> None:
        self.sql("""CREATE TABLE t (id integer, v text,
                      g text GENERATED ALWAYS AS (upper(v)) STORED);
                    INSERT INTO t SELECT id, words(30000) FROM generate_series(1, 2) id""")
        ids = self.value_ids("t")
        self.lose("t", ids[1])
        self.lose("t", ids[2])
        self.repair()
        self.assertEqual(self.sql("SELECT v IS NULL, g = upper(words(30000)) FROM t ORDER BY id"),
                         ["f|t", "t|t"])

    def test_partitions_children_and_triggers(self) -> None:
        """The sound rows have the same ctid as the damaged one."""
        self.sql("""CREATE TABLE t (id integer, v text); CREATE TABLE a () INHERITS (t);
            CREATE TABLE b (own text DEFAULT words(30000)) INHERITS (t);
            INSERT INTO t VALUES (1, words(30001)); INSERT INTO a VALUES (2, words(30002));
            INSERT INTO b VALUES (3, words(30003))""")
        self.lose("t", self.value_ids("t")[0])
        self.lose("b", self.value_ids("b")[1])
        file = "SELECT pg_relation_filenode('a')"
        before = self.sql("""
            CREATE FUNCTION trap() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
            CREATE TRIGGER trap BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON t
            EXECUTE FUNCTION trap(); ALTER TABLE t ENABLE ALWAYS TRIGGER trap;
            CREATE FUNCTION ddl_trap() RETURNS event_trigger LANGUAGE plpgsql
            AS $$ BEGIN RAISE 'no'; END $$;
            CREATE EVENT TRIGGER trap ON ddl_command_start EXECUTE FUNCTION ddl_trap();""" + file)
        self.repair()
        self.assertEqual(self.sql(f"{CHANGED} SELECT own FROM b; {file}"), ["1|", "", *before])

    def test_dangling_foreign_keys_are_named(self) -> None:
        self.sql("""CREATE TABLE t (id integer PRIMARY KEY, v text NOT NULL CHECK (v <> ''))
                    PARTITION BY HASH (id);
                    CREATE TABLE part PARTITION OF t FOR VALUES WITH (MODULUS 1, REMAINDER 0);"""
                 + FILL + """CREATE TABLE other (lost int REFERENCES t, fine int REFERENCES t);
                             INSERT INTO other VALUES (1, 2)""")
        self.lose("part", self.value_ids("part")[0])
        output = self.repair("CALL pglz_repair('part')")
        self.assertEqual(re.findall('foreign key "(.*)"', output), ["other_lost_fkey"])
        self.assertIn("(lost)=(1)", output)

    def test_impossible_values_of_other_types(self) -> None:
        self.sql("""CREATE TYPE mood AS ENUM ('calm'); CREATE TYPE pair AS (n integer, w text);
            CREATE CAST (integer AS date) WITHOUT FUNCTION;
            CREATE FUNCTION as_mood(integer) RETURNS mood LANGUAGE internal AS 'int4up';
            CREATE CAST (bytea AS numeric) WITHOUT FUNCTION;
            CREATE CAST (bytea AS tsvector) WITHOUT FUNCTION;
            CREATE TABLE t (id integer, d date, m mood, n numeric, s tsvector, p pair);
            INSERT INTO t VALUES (1, '2020-01-01', 'calm', 1.5, 'a b', (1, 'x')),
              (2, 2147483000::date, as_mood(7), '\\x0080ffff'::bytea::numeric,
               noise(9000)::tsvector, (1, '\\xff'::bytea::text))""")
        self.assertIn("replaced 5 damaged values", self.repair())
        query = "TABLE t; SELECT length(bytes) FROM t_salvaged WHERE column_name = 'd'"
        self.assertEqual(psql(query, self.restore()).splitlines(),
                         ["1|2020-01-01|calm|1.5|'a' 'b'|(1,x)", "2|||||", "4"])

    def test_intact_values_come_back(self) -> None:
        """One has a chunk too many, and one a chunk twice."""
        self.sql(NINE)
        ids = self.value_ids("t")
        self.change_chunks("t", f"INSERT INTO %s VALUES ({ids[0]}, 99, 'x')")
        self.repeat_chunk("t", ids[1])
        self.assertEqual(self.sql("SELECT count(*) FROM pglz_check('t')"), ["2"])
        self.repair()
        self.assertEqual(self.sql(CHANGED), [])

    def test_values_that_may_be_sound_stay(self) -> None:
        self.sql(NINE + """ALTER TABLE t ADD long varchar, ADD deep jsonb;
            UPDATE t SET long = 'too long' WHERE id = 8;
            UPDATE t SET deep = (repeat('[', 3000) || repeat(']', 3000))::jsonb WHERE id = 9;
            UPDATE pg_attribute SET atttypmod = 7 WHERE attrelid = 't'::regclass AND attnum = 3""")
        self.lose("t", self.value_ids("t")[0])
        self.assertIn("left 2 values", self.repair("SET max_stack_depth = '100kB';" + REPAIR))
        self.assertEqual(self.sql("SELECT max(long), max(length(deep::text)) FROM t"),
                         ["too long|6000"])

    def test_privileges(self) -> None:
        self.sql("""ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO visitor; SET ROLE visitor;
            CREATE FUNCTION modest(text) RETURNS boolean RETURN current_user = 'visitor';
            CREATE TABLE t (id integer, v text CHECK (modest(v))); CREATE TABLE t_salvaged ();"""
                 + FILL)
        self.lose("t", self.value_ids("t")[0])
        self.assertIn("only a superuser", self.error("SET ROLE visitor; CALL pglz_repair('t')"))
        self.assertIn("saved in public.t_salvaged1", self.repair())
        self.assertEqual(self.sql(CHANGED), ["1|"])
        self.assertIn("permission denied", self.error("SET ROLE visitor; TABLE t_salvaged1"))

    def test_hostile_names(self) -> None:
        self.sql(f"""CREATE SCHEMA "s""; --";
                     CREATE TABLE {HOSTILE_TABLE} AS SELECT words(30000) AS {HOSTILE_COLUMN}""")
        self.change_chunks(HOSTILE_TABLE, "DELETE FROM %s WHERE chunk_seq = 1")
        self.repair(f"{HOSTILE_PATH} CALL pglz_repair($t${HOSTILE_TABLE}$t$)")
        self.assertEqual(self.sql(f"TABLE {HOSTILE_TABLE}"), [""])

    def test_older_and_newer_snapshots(self) -> None:
        self.sql(NINE)
        self.lose("t", self.value_ids("t")[0])
        begin = "BEGIN ISOLATION LEVEL REPEATABLE READ; DO $$ BEGIN PERFORM 1; END $$;" + QUIET
        reader, repairer = (Session(self.database, begin).wait() for _ in range(2))
        self.sql("INSERT INTO t VALUES (10, words(30010))")
        self.assertEqual(repairer.finish(REPAIR + "COMMIT;"), "")
        self.assertEqual(reader.finish("SELECT count(v) FROM t;"), "9\n")

    def test_what_is_never_rebuilt(self) -> None:
        self.sql("CREATE MATERIALIZED VIEW t AS SELECT words(30000) AS v")
        self.change_chunks("t", "DELETE FROM %s WHERE chunk_seq = 1")
        self.assertIn("REFRESH", self.refusal())


class Files(Repair):
    def setUp(self) -> None:
        super().setUp()
        self.sql(NINE)
        self.copy()

    def test_index_alone(self) -> None:
        self.overwrite(toast_index("t"), PAGE)
        self.assertIn("nothing was lost", self.repair())
        self.assertEqual(self.sql(CHANGED), [])

    def test_index_with_a_loop(self) -> None:
        self.sql("INSERT INTO t SELECT id, words(30000 + id) FROM generate_series(10, 140) id")
        self.copy()
        make_index_loop(file_of(toast_index("t"), self.database), "root over leaf")
        self.assertIn("with 140 rows", self.repair())
        self.assertEqual(self.sql(CHANGED), [])

    def test_pointer_to_the_chunks_of_another_value(self) -> None:
        """An UPDATE or DELETE of the damaged row would delete those."""
        other = int(self.value_ids("t")[8])
        self.overwrite("'t'", row_offset(file_of("'t'", self.database), 1) + 38,
                       struct.pack("=I", other))
        self.repair()
        self.assertEqual(self.sql(CHANGED), ["1|"])

    def test_lost_rows_leave_their_pages_and_chunks(self) -> None:
        path = file_of("'t'", self.database)
        self.overwrite("'t'", row_offset(path, 2) + 28, struct.pack("=I", 1 << 30))
        self.overwrite("'t'", row_offset(path, 3) + 22, b"\xf8")
        self.overwrite("'t'", PAGE)
        self.assertIn("removed 2 rows and 1 unreadable pages", self.repair())
        self.assertEqual(self.sql(CHANGED + """SELECT count(*) FROM t;
            SELECT saved_row FROM t_salvaged WHERE action = 'removed row' ORDER BY row_ctid;
            SELECT count(DISTINCT value_id) FROM t_salvaged WHERE action = 'saved chunk';
            SELECT DISTINCT row_ctid, length(bytes) FROM t_salvaged WHERE action = 'saved page'
            ORDER BY 1"""), ["7", "(2,)", "", "2", "(0,0)|8192", "(1,0)|8192"])
        self.restore()

    def test_page_that_claims_too_many_rows(self) -> None:
        self.overwrite("'t'", 12, struct.pack("=H", 4000))
        self.assertIn("with 9 rows", self.repair())

    def test_missing_file(self) -> None:
        path = file_of(CHUNKS, self.database)
        away = path.rename(path.with_name("away"))
        self.assertIn(f"/{path.name}\"", self.refusal())
        os.truncate(away.rename(path), 0)
        self.assertIn("replaced 9 damaged values", self.repair())

    def test_short_segment(self) -> None:
        path = file_of(CHUNKS, self.database)
        path.with_suffix(".1").write_bytes(bytes(PAGE))
        self.assertIn("is short", self.refusal())

    def test_unknown_status(self) -> None:
        self.overwrite("'t'", row_offset(file_of("'t'", self.database), 1),
                       struct.pack("=I", 1 << 30))
        self.assertIn("whether row (0,1) is live: xmin 1073741824", self.refusal())

    def test_later_kind_of_pointer(self) -> None:
        self.overwrite("'t'", row_offset(file_of("'t'", self.database), 1) + 29, b"\x04")
        self.overwrite(CHUNKS, 5 * PAGE)
        self.assertRegex(self.sql(f"""{QUIET} {LENIENT} SELECT fault, detail FROM pglz_check('t')
                                      WHERE row_ctid = '(0,1)'""")[0], r"not checked\|.*tag 4")
        self.assertIn("tag 4", self.refusal())

    def test_wrong_checksum(self) -> None:
        if self.sql("SHOW data_checksums") != ["on"]:
            self.skipTest("the cluster has no checksums")
        self.overwrite("'t'", PAGE // 2, b"x")
        self.assertIn("ignore_checksum_failure", self.refusal(
            "SET zero_damaged_pages = on; CALL pglz_repair('t')"))
        self.assertIn("with 9 rows", self.repair())
        self.assertEqual(self.sql(CHANGED + ACTIONS), ["saved page|1"])

    def test_lost_commit_log(self) -> None:
        with cluster_copy() as cluster:
            there = f"{cluster.place} dbname={self.database}"
            psql("VACUUM FREEZE; INSERT INTO t SELECT generate_series(10, 109)", there)
            cluster.stop()
            log = cluster.folder / "pg_xact"
            lost = (log / "0000").rename(log / "0001").read_bytes()
            as_server("pg_resetwal", "-x", str((1 << 20) + 3), "-D", cluster.folder)
            cluster.start()
            self.assertEqual(psql("""SELECT fault, detail ~ 'pg_xact/0000', count(*)
                                     FROM pglz_check('t') GROUP BY 1, 2""", there),
                             "unknown status|t|100\n")
            self.assertIn("Nothing was changed", psql(REPAIR, there, check=False))
            (log / "0000").write_bytes(lost)
            os.chown(log / "0000", log.stat().st_uid, -1)
            self.assertEqual(psql(QUIET + REPAIR + "SELECT count(*) FROM t", there), "109\n")


class Seeded(Repair):
    def damage(self, choose: random.Random) -> tuple[set[tuple[int, str]], set[int]]:
        """Returns the values that may be lost, by id and column, and the rows that are."""
        lost_rows = set()
        for table in choose.sample(seeded_tables.LEAVES, 2):
            self.lose(table, choose.choice(self.value_ids(table)), str(choose.randrange(2)))
        self.copy()
        changes = []
        for table in seeded_tables.LEAVES:
            chunks = f"toast_table('{table}')"
            page = choose.randrange(file_of(chunks, self.database).stat().st_size // PAGE) * PAGE
            ctid, row_id = choose.choice(self.sql(f"SELECT ctid, id FROM ONLY {table}")).split("|")
            changes += [(chunks, page, choose.choice([bytes(PAGE), b"\xa5" * PAGE]))]
            if choose.random() < 0.3:
                changes += [(toast_index(table), PAGE, b"\xa5" * PAGE)]
            if choose.random() < 0.5:
                changes += [(f"'{table}'", ctid, b"\xff")]
                lost_rows.add(int(row_id))
        self.copy()
        for relation, place, data in changes:
            if relation.startswith("toast_table"):
                self.overwrite(relation, place, data)
        lost_values = self.unreadable_values()
        self.copy()
        for relation, place, data in changes:
            if isinstance(place, str):
                block, item = map(int, re.findall(r"\d+", place))
                place = row_offset(file_of(relation, self.database), item, block) + 22
            self.overwrite(relation, place, data)
        return lost_values, lost_rows

    def unreadable_values(self) -> set[tuple[int, str]]:
        """As the server itself tells them, while the rows and indexes are still sound."""
        queries = self.sql(f"""
            SELECT format($$SELECT id, %L FROM ONLY %s WHERE outcome(
              'SELECT md5(%1$I::text) FROM ONLY %2$s WHERE id = ' || id) <> 'no error';$$,
              attname, attrelid::regclass)
            FROM pg_attribute WHERE attlen = -1 AND NOT attisdropped
              AND attrelid = ANY ('{{{",".join(seeded_tables.LEAVES)}}}'::regclass[])""")
        lines = (line.split("|") for line in self.sql(QUIET + "\n".join(queries)))
        return {(int(row_id), column) for row_id, column in lines}

    def test_seeds(self) -> None:
        empty = self.database
        for seed in range(int(os.environ.get("PGLZ_SEEDS", "2"))):
            with self.subTest(seed=seed):
                self.database = empty
                self.copy()
                seeded_tables.build(self.database, seed)
                before = seeded_tables.contents(self.database)
                lost_values, lost_rows = self.damage(random.Random(seed))
                self.assertTrue(lost_values)
                self.repair(LENIENT + "".join(f"CALL pglz_repair('{table}');"
                                              for table in seeded_tables.ROOTS))
                after = seeded_tables.contents(self.database)
                self.assertEqual(before.keys() - after.keys(), lost_rows)
                self.assertEqual({(row_id, column) for row_id, row in after.items()
                                  for column in row if row[column] != before[row_id][column]},
                                 {value for value in lost_values if value[0] not in lost_rows})
                self.assertEqual(seeded_tables.contents(self.restore()), after)


if __name__ == "__main__":
    unittest.main()
