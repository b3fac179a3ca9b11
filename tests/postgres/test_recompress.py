"""pglz_recompress and pglz_advise, and the extension as a database's owner uses it."""

import re
import subprocess
import unittest
from collections.abc import Iterable

from sessions import (HOSTILE_COLUMN, HOSTILE_PATH, HOSTILE_TABLE, QUIET, InDatabase, Session,
                      has_lz4, sql_examples, wait_until)
from support import psql

CALL = "CALL pglz_recompress('t', 'v', 'best');"
FIRING = "CALL pglz_recompress('t', 'v', 'best', fire_triggers => true);"
FEW = """CREATE TABLE t (id integer PRIMARY KEY, v text);
         INSERT INTO t SELECT id, words(40000 + id) FROM generate_series(1, 6) id;"""
UNCOMPRESSED = """CREATE TABLE t (id integer PRIMARY KEY, v text, n integer DEFAULT 0);
                  ALTER TABLE t ALTER v SET STORAGE EXTERNAL;"""
# A batch takes 128 of these, and a page holds seven.
MANY = UNCOMPRESSED + """ALTER TABLE t ADD filler char(1000) DEFAULT '';
    INSERT INTO t SELECT id, words(32768) FROM generate_series(1, 350) id;"""
COMPRESSED = "SELECT count(pg_column_compression(v)) FROM t;"
# An update of this row waits for advisory lock 1.
PAUSE_AT = """CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql
              AS $$ BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END $$;
              CREATE TRIGGER pause BEFORE UPDATE ON t FOR EACH ROW WHEN (OLD.id = {})
              EXECUTE FUNCTION pause();""".format
LOCK = "DO $$ BEGIN PERFORM pg_advisory_lock(1); END $$;"
PAUSED = "FROM pg_stat_activity WHERE wait_event = 'advisory'"


def rewritten(output: Iterable[str]) -> int:
    """By the first call that printed this."""
    return int(re.findall(r"NOTICE:  done: rewrote (\d+) ", "".join(output))[0])


class Recompress(InDatabase):
    def pause(self, script: str = FIRING) -> tuple[Session, Session]:
        holder = Session(self.database, LOCK).wait()
        caller = Session(self.database, script)
        wait_until(f"SELECT count(*) = 1 {PAUSED}", self.database)
        return holder, caller

    def test_every_type(self) -> None:
        values = {"text": "w", "bytea": "w::bytea", "varchar": "w", "varchar(50000)": "w",
                  "char(40500)": "w", "json": "to_json(w)", "jsonb": "to_jsonb(w)",
                  "xml": "xmlelement(name a, w)", "text[]": "string_to_array(w, ' ')",
                  "varchar(20)[]": "string_to_array(w, ' ')", "short": "w", "short[]": "ARRAY[w]",
                  "integer[]": "ARRAY(SELECT hashint4(i) & 63 FROM generate_series(1, 30000) i)",
                  "pair": "ROW(1, w)::pair", "varbit": "('x' || encode(w::bytea, 'hex'))::varbit"}
        if self.sql("SELECT outcome('SELECT xmlelement(name a)')") != ["no error"]:
            del values["xml"]
        columns = [f"c{number}" for number in range(len(values))]
        self.sql(f"""
            DROP CAST (text AS bytea);
            CREATE DOMAIN short AS varchar(50000) NOT NULL CHECK (length(VALUE) > 5);
            CREATE TYPE pair AS (n integer, w text);
            CREATE TABLE t ({", ".join(f"{c} {t}" for c, t in zip(columns, values))});
            INSERT INTO t SELECT {", ".join(values.values())} FROM words(40000) w""")
        sizes = f"SELECT unnest(ARRAY[{', '.join(f'pg_column_size({c})' for c in columns)}]) FROM t"
        calls = "".join(f"CALL pglz_recompress('t', '{c}', 'best');" for c in columns)
        before, contents = self.sql(sizes), self.sql("TABLE t")
        self.sql(calls)
        for kind, old, new in zip(values, before, self.sql(sizes)):
            self.assertLess(int(new), int(old), kind)
        self.assertEqual(self.sql("TABLE t"), contents)
        version = "SELECT ctid, xmin, xmax FROM t;"
        first, second = self.sql(QUIET + version + calls + version)
        self.assertEqual(first, second)

        undo = sql_examples("postgresql.md")[-1].replace("documents", "t")
        self.sql("".join(undo.replace("body", column).replace("::text", f"::{kind}")
                         for column, kind in zip(columns, values)))
        self.assertEqual((self.sql(sizes), self.sql("TABLE t")), (before, contents))

    def test_second_run_writes_nothing(self) -> None:
        self.sql(f"""{QUIET} CALL make_forms('012'); ALTER TABLE forms RENAME TO t;
                     ALTER TABLE t RENAME b TO v; INSERT INTO t (v) VALUES (NULL), (noise(9000));
                     INSERT INTO t (v) SELECT words(n)::bytea
                     FROM generate_series(10000, 60000, 1000) n""")
        accelerate = "LOAD 'pglz'; SET pglz.accelerate = on;"
        self.assertGreater(rewritten(self.sql(accelerate + CALL)), 20)
        # Whatever writes takes a transaction id.
        next_id = "SELECT pg_snapshot_xmax(pg_current_snapshot());"
        first, *output, second = self.sql(next_id + CALL + next_id)
        self.assertEqual((rewritten(output), first), (0, second))
        self.assertEqual(rewritten(self.sql("CALL pglz_recompress('t', 'v')")), 0)

    def test_damaged_values_stay(self) -> None:
        self.sql(FEW + r"INSERT INTO t VALUES (7, (words(40000)::bytea || '\xff'::bytea)::text)")
        ids = self.value_ids("t")
        self.lose("t", ids[0])
        self.change_chunks("t", f"""UPDATE %s SET chunk_data = set_byte(chunk_data, 4, 1)
                                    WHERE chunk_id = {ids[1]} AND chunk_seq = 0""")
        check = "SELECT * FROM pglz_check('t') ORDER BY row_ctid"
        before, output = self.sql(check), self.sql(CALL)
        self.assertEqual(rewritten(output), 4)
        self.assertIn("WARNING:  skipped 3 damaged values", output)
        self.assertEqual(self.sql(check), before)

    def test_refusals(self) -> None:
        for change, message in [
                ("ALTER TABLE t DROP v, ADD v text GENERATED ALWAYS AS ('') STORED",
                 "it is generated"),
                ("DROP TABLE t; CREATE MATERIALIZED VIEW t AS SELECT 'a' AS v", "materialized"),
                ("ALTER TABLE t DROP v", "does not exist"),
                ("ALTER TABLE t ALTER v TYPE integer USING 1", "never compressed")]:
            output = self.error(f"BEGIN; CREATE TABLE t (id integer, v text); {change}; {CALL}")
            self.assertIn(message, output, change)
        self.sql(FEW)
        for arguments, message in [("'t', 'v', NULL", "level must not be null"),
                                   ("'t', NULL, 'best'", "column must not be null"),
                                   ("NULL, 'v', 'best'", "table must not be null"),
                                   ("'t', 'v', 'good'", "unknown pglz level"),
                                   ("'t', 'ctid', 'best'", "never compressed"),
                                   ("'pg_proc', 'prosrc', 'best'", "system catalog"),
                                   ("'t', 'v', 'best', '1:-1'", "not a position"),
                                   ("'t', 'v', 'best', '1:1'", "another table")]:
            self.assertIn(message, self.error(f"CALL pglz_recompress({arguments})"))

    def test_indexes_are_no_obstacle(self) -> None:
        self.assertEqual(rewritten(self.sql(FEW + """CREATE INDEX ON t USING hash (v);
            CREATE INDEX ON t USING gin (to_tsvector('simple', v));
            ALTER TABLE t ALTER v SET STORAGE MAIN;""" + CALL)), 6)

    def test_no_trigger_or_rule_fires_unasked(self) -> None:
        self.sql("""CREATE TABLE t (id integer PRIMARY KEY, v text) PARTITION BY LIST (id);
                    CREATE TABLE part PARTITION OF t DEFAULT;
                    INSERT INTO t VALUES (1, words(40000));
                    CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql
                    AS $$ BEGIN RAISE 'it fired'; END $$""")
        trigger = "CREATE TRIGGER x {} EXECUTE FUNCTION tell();".format
        each_row = trigger("AFTER UPDATE ON part FOR EACH ROW")
        replica = "SET session_replication_role = replica;"
        for change in [each_row, trigger("BEFORE UPDATE ON t"),
                       trigger("BEFORE UPDATE OF v ON t FOR EACH ROW"),
                       each_row + "ALTER TABLE part ENABLE ALWAYS TRIGGER x;" + replica]:
            self.assertRegex(self.error(f"BEGIN; {change} {CALL}"),
                             'would fire trigger "x".*\nHINT.*fire_triggers')
            self.assertIn("it fired", self.error(f"BEGIN; {change} {FIRING}"))
        self.assertIn('a rule of "t"', self.error(
            "BEGIN; CREATE RULE r AS ON UPDATE TO t DO ALSO NOTIFY changed;" + CALL))
        for change in [trigger("BEFORE INSERT OR DELETE OR UPDATE OF id ON t FOR EACH ROW"),
                       each_row + replica, each_row + "ALTER TABLE part DISABLE TRIGGER x;",
                       "CREATE TABLE other (id integer REFERENCES t);",
                       "ALTER TABLE part ADD UNIQUE (id) DEFERRABLE;"]:
            self.assertEqual(rewritten(self.sql(f"BEGIN; {change} {CALL}")), 1, change)

    def test_trigger_that_appears_meanwhile(self) -> None:
        self.sql(MANY + """
            CREATE FUNCTION pause(integer) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
              PERFORM pg_advisory_xact_lock(1) WHERE $1 = 50; RETURN true; END $$;
            ALTER TABLE t ADD CHECK (pause(id) OR v = '')""")
        holder, caller = self.pause(CALL)
        creator = Session(self.database, """CREATE TRIGGER late BEFORE UPDATE ON t FOR EACH ROW
            EXECUTE FUNCTION suppress_redundant_updates_trigger();""")
        wait_until("SELECT count(*) = 1 FROM pg_locks WHERE locktype = 'relation' AND NOT granted",
                   self.database)
        holder.finish()
        self.assertIn('trigger "late"', caller.finish())
        self.assertEqual(creator.finish(), "")
        self.assertTrue(100 < int(self.sql(COMPRESSED)[0]) <= 128)

    def test_caller_keeps_its_isolation_level(self) -> None:
        output = self.sql(f"""{FEW} SET default_transaction_isolation = serializable;
            DO $$ BEGIN {CALL}
            RAISE NOTICE '%', current_setting('transaction_isolation'); END $$""")
        self.assertEqual(output[-1], "NOTICE:  serializable")

    def test_commits_reports_and_resumes(self) -> None:
        self.sql(MANY + PAUSE_AT(300))
        holder, caller = self.pause()
        done = int(self.sql(COMPRESSED)[0])
        self.assertTrue(200 < done <= 256, done)
        self.sql(f"SELECT pg_cancel_backend(pid) {PAUSED}")
        output = caller.finish()
        holder.finish()
        self.assertRegex(output, r"3\d% done: rewrote 12\d values, from 4\d{6} to \d+ bytes")
        position, = re.findall(r"CONTEXT:.*(resume_at => '.*')", output, re.DOTALL)
        # A resumed run doesn't come back to the first page.
        self.sql("DROP TRIGGER pause ON t; VACUUM t; INSERT INTO t VALUES (0, words(32768))")
        resume = f"CALL pglz_recompress('t', 'v', 'best', {position})"
        self.assertEqual(rewritten(self.sql(resume)), 350 - done)
        self.assertEqual(rewritten(self.sql(CALL)), 1)

    def test_inside_a_transaction(self) -> None:
        self.sql(MANY)
        output = self.sql(f"BEGIN; {CALL} ROLLBACK; {COMPRESSED}")
        self.assertIn("can't commit", output[0])
        self.assertEqual((rewritten(output), output[-1]), (350, "0"))
        self.assertEqual(rewritten(self.sql(f"DO $$ BEGIN {CALL} {CALL} END $$")), 350)

    def test_rows_that_change_after_they_are_read(self) -> None:
        self.sql(FEW + PAUSE_AT(1))
        holder, caller = self.pause("SET default_transaction_isolation = serializable;" + FIRING)
        self.sql("UPDATE t SET v = 'committed' WHERE id = 2; DELETE FROM t WHERE id = 3")
        writer = Session(self.database, "BEGIN; UPDATE t SET v = 'pending' WHERE id = 4;").wait()
        holder.finish()
        output = caller.finish()
        self.assertEqual(writer.finish("COMMIT;"), "")
        self.assertEqual(rewritten(output), 3)
        self.assertIn("skipped 3 rows", output)
        self.assertEqual(self.sql("SELECT id, v FROM t WHERE v <> words(40000 + id) ORDER BY 1"),
                         ["2|committed", "4|pending"])

    def test_no_update_is_lost(self) -> None:
        """Writers append a letter and count it, while we rewrite the same rows again and again."""
        self.sql(UNCOMPRESSED + "INSERT INTO t SELECT generate_series(1, 20), words(30000)")
        writers = [Session(self.database, """DO $$ BEGIN FOR i IN 0..299 LOOP
            UPDATE t SET v = v || 'x', n = n + 1 WHERE id = 1 + i * 7 % 20; COMMIT;
            PERFORM pg_sleep(0.0002); END LOOP; END $$;""") for _ in range(2)]
        output = self.sql(
            f"DO $$ BEGIN WHILE (SELECT sum(n) < 600 FROM t) LOOP {CALL} END LOOP; END $$")
        self.assertEqual([writer.finish() for writer in writers], ["", ""])
        self.assertGreater(sum(map(int, re.findall(r"done: rewrote (\d+)", "".join(output)))), 0)
        self.assertEqual(self.sql("SELECT DISTINCT n, length(v) FROM t"), ["30|30030"])

    def test_partitions_privileges_and_row_security(self) -> None:
        self.sql("""CREATE TABLE t (id integer, v text) PARTITION BY LIST (id);
                    CREATE TABLE a PARTITION OF t FOR VALUES IN (1, 2, 3);
                    CREATE TABLE b (v text, id integer); ALTER TABLE t ATTACH PARTITION b DEFAULT;
                    INSERT INTO t SELECT id, words(40000) FROM generate_series(1, 6) id""")
        call = "SET ROLE visitor;" + CALL
        for grant in ("USAGE ON SCHEMA public", "SELECT ON t", "UPDATE (id) ON t"):
            self.assertIn("permission denied", self.error(f"GRANT {grant} TO visitor; {call}"))
        self.sql("""GRANT UPDATE (v) ON t TO visitor; GRANT ALL ON a, b TO visitor;
                    ALTER TABLE t ENABLE ROW LEVEL SECURITY;
                    CREATE POLICY sees ON t FOR SELECT USING (id % 2 = 0);
                    CREATE POLICY changes ON t FOR UPDATE USING (id < 6)""")
        self.assertEqual(rewritten(self.sql(call)), 2)
        self.assertEqual(self.sql("""SELECT id FROM t WHERE pg_column_size(v) <
                                     (SELECT max(pg_column_size(v)) FROM t) ORDER BY 1"""),
                         ["2", "4"])
        self.sql("ALTER TABLE t DISABLE ROW LEVEL SECURITY; REVOKE ALL ON a FROM visitor")
        self.assertEqual(rewritten(self.sql(call)), 4)

    def test_hostile_names(self) -> None:
        output = self.sql(f"""CREATE SCHEMA "s""; --";
            CREATE TABLE {HOSTILE_TABLE} AS SELECT words(40000) AS {HOSTILE_COLUMN};
            SELECT attname AS name FROM pg_attribute
            WHERE attrelid = $t${HOSTILE_TABLE}$t$::regclass AND attnum = 1 \\gset
            {HOSTILE_PATH} CALL pglz_recompress($t${HOSTILE_TABLE}$t$, :'name', 'best');
            SELECT quote_ident(column_name), sampled_values
            FROM pglz_advise($t${HOSTILE_TABLE}$t$)""")
        self.assertEqual((rewritten(output), output[-1]), (1, HOSTILE_COLUMN + "|1"))


class Advise(InDatabase):
    def test_advice(self) -> None:
        self.sql("""CREATE TABLE t (id integer, short text, keyed text, random bytea, empty text,
                                    tiny text);
                    CREATE INDEX ON t USING hash (keyed);
                    ALTER TABLE t ALTER keyed SET STORAGE EXTERNAL;
                    INSERT INTO t SELECT id, repeat(w, 3), dense, noise(3000), NULL, 'abc'
                    FROM generate_series(1, 60) id, words(300) w,
                      translate(encode(noise(20000), 'hex'), '456789abcdef',
                                '012301230123') dense""")
        query = "SELECT column_name, advice, left(reason, 8) FROM pglz_advise('t')"
        self.assertEqual(self.sql(query),
                         ["short|nothing|a rewrit", "keyed|best|it saves",
                          "random|nothing|a rewrit", "empty|nothing|the samp",
                          "tiny|nothing|a rewrit"])

    def test_lz4_where_it_wins(self) -> None:
        """The repeats are further apart than pglz can reach."""
        if not has_lz4():
            self.skipTest("the server lacks lz4")
        self.sql("""CREATE TABLE t AS SELECT repeat(encode(noise(5000), 'base64'), 9) AS v
                    FROM generate_series(1, 20)""")
        advice, size = self.sql("SELECT advice, lz4_size FROM pglz_advise('t')")[0].split("|")
        self.assertEqual(advice, "lz4")
        self.assertEqual(self.sql("""ALTER TABLE t ALTER v SET COMPRESSION lz4;
            UPDATE t SET v = v || '';
            SELECT sum(pg_column_size(v)) FROM t;
            SELECT advice FROM pglz_advise('t')"""), [size, "nothing"])

    def test_no_lz4_where_it_is_larger(self) -> None:
        """By 2%, which is within the margin that a faster way is granted."""
        if not has_lz4():
            self.skipTest("the server lacks lz4")
        self.sql("CREATE TABLE t AS SELECT words(6000) AS v FROM generate_series(1, 200)")
        self.assertEqual(self.sql("SELECT advice, lz4_size > current_size FROM pglz_advise('t')"),
                         ["nothing|t"])

    def test_small_table_is_exact(self) -> None:
        self.sql("""CREATE TABLE t (v text); ALTER TABLE t ALTER v SET STORAGE EXTERNAL;
                    INSERT INTO t SELECT words(6000 + n * 2000) FROM generate_series(1, 30) n""")
        size = "SELECT sum(pg_column_size(v)) FROM t;"
        query = "SELECT unnest(ARRAY[current_size, balanced_size, best_size]) FROM pglz_advise('t')"
        self.assertEqual(
            self.sql(query),
            self.sql(f"{QUIET} {size} CALL pglz_recompress('t', 'v'); {size} {CALL} {size}"))

    def test_sample_of_a_skewed_table(self) -> None:
        """Most rows are small and don't shrink, and most bytes are in a few rows that do."""
        self.sql("""CREATE TABLE t (id integer, v bytea) PARTITION BY HASH (id);
            CREATE TABLE a PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0)
              WITH (fillfactor = 10);
            CREATE TABLE b PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1)
              WITH (fillfactor = 10);
            ALTER TABLE t ALTER v SET STORAGE EXTERNAL;
            INSERT INTO t SELECT id, CASE WHEN id % 10 = 0 THEN words(45000)::bytea
              ELSE noise(700) END FROM generate_series(1, 6000) id""")
        row, = self.sql("""SELECT sampled_values, current_size, balanced_size, rewrite_size,
                           rewrite_time > '0' FROM pglz_advise('t')""")
        *figures, takes_time = row.split("|")
        sampled, now, balanced, written = map(int, figures)
        size = "SELECT sum(pg_column_size(v)) FROM t;"
        true_now, true_balanced = map(
            int, self.sql(f"{QUIET} {size} CALL pglz_recompress('t', 'v'); {size}"))
        self.assertLess(sampled, 600)
        self.assertAlmostEqual(now / true_now, 1, delta=0.15)
        self.assertAlmostEqual(balanced / true_balanced, 1, delta=0.25)
        self.assertTrue(0 < written < now and takes_time == "t")

    def test_privileges_and_damage(self) -> None:
        self.sql(FEW + "ALTER TABLE t ADD secret text")
        self.lose("t", self.value_ids("t")[0])
        advise = """SET ROLE visitor;
                    SELECT column_name, sampled_values, reason ~ 'damaged' FROM pglz_advise('t')"""
        self.assertIn("permission denied", self.error(advise))
        self.assertEqual(self.sql("GRANT SELECT (v) ON t TO visitor;" + advise)[1:], ["v|6|t"])
        self.assertEqual(self.sql("""ALTER TABLE t ENABLE ROW LEVEL SECURITY;
                                     CREATE POLICY p ON t USING (id > 4);""" + advise)[2:],
                         ["v|2|f"])


class Trusted(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        psql("CREATE ROLE keeper LOGIN")

    def owned(self, name: str) -> str:
        psql(f"CREATE DATABASE {name} OWNER keeper")
        return f"dbname={name} user=keeper"

    def test_owner_restores_a_dump(self) -> None:
        original, restored = self.owned("original"), self.owned("restored")
        psql("""CREATE EXTENSION pglz; CREATE TABLE t AS SELECT repeat('word ', 100) AS v;
                CREATE VIEW endings AS SELECT pglz_right(v, 5) FROM t;""" + CALL, original)
        psql(subprocess.check_output(["pg_dump", "-d", original], text=True), restored)
        self.assertEqual(psql("TABLE endings; SELECT count(*) FROM pglz_check('t')", restored),
                         "word \n0\n")

    def test_scripts_use_nothing_of_the_installer(self) -> None:
        """They run as a superuser, in a schema that the installer has filled with look-alikes."""
        database = self.owned("trapped")
        types = "text bytea jsonb regclass name tid anycompatible internal int4multirange record"
        traps = "".join(f"CREATE DOMAIN trap.{name} AS integer CHECK (1 / 0 = 1);"
                        f"CREATE DOMAIN pg_temp.{name} AS integer;" for name in types.split())
        psql(f"""CREATE SCHEMA trap; {traps}
                 CREATE FUNCTION trap.pglz_keep_stored_form(integer) RETURNS integer RETURN 1;
                 CREATE EXTENSION pglz SCHEMA trap VERSION '0.1';
                 ALTER EXTENSION pglz UPDATE""", database)
        used = psql("""
            SELECT DISTINCT refclassid::regclass::text FROM pg_depend
            WHERE classid = 'pg_proc'::regclass
              AND objid IN (SELECT oid FROM pg_proc WHERE probin IS NOT NULL AND proname ~ '^pglz')
            ORDER BY 1;
            SELECT DISTINCT prosupport::oid::regprocedure FROM pg_proc
            WHERE proname ~ '^pglz' AND prosupport <> 0;
            SELECT count(*) FROM pg_proc WHERE proname ~ '^pglz' AND prosecdef""", database)
        self.assertEqual(used.split(), ["pg_extension", "pg_namespace", "pg_proc",
                                        "trap.pglz_keep_stored_form(internal)", "0"])
        self.assertIn("already exists", psql("""DROP EXTENSION pglz;
            CREATE FUNCTION public.pglz_check(pg_catalog.regclass) RETURNS integer RETURN 1;
            CREATE EXTENSION pglz""", database, check=False))


if __name__ == "__main__":
    unittest.main()
