"""Real standbys, which have preloaded the module."""

import subprocess
from pathlib import Path

from fixture import ROWS, AcceleratorTest
from sessions import TRUST, complaints_in_log, start_until, wait_until
from wire import Connection, errors

WITH_POSTGRES = Path(__file__).parents[3] / "scripts/with-postgres"
OFF = {"pglz.accelerate": "off", "pg_stat_statements.track": "none"}


class Standby(AcceleratorTest):
    @classmethod
    def prepare(cls, owner) -> None:
        owner.rows("CREATE EXTENSION pg_stat_statements")

    def start_standby(self, *settings: str) -> None:
        options = [word for each in ("pglz.accelerate=on", *settings) for word in ("-c", each)]
        keeper = self.enter(subprocess.Popen(
            [WITH_POSTGRES, "--standby", *options, "sh", "-c", "echo $PGHOST $PGSERVERLOG; cat"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))
        self.host, log = keeper.stdout.readline().split()
        self.addCleanup(lambda: self.assertEqual(complaints_in_log(log), []))

    def on_standby(self, settings: dict[str, str] | None = None) -> Connection:
        session = Connection(self.database, settings, host=self.host)
        self.addCleanup(session.close)
        self.assertEqual(session.value("SELECT pg_is_in_recovery()"), "t")
        return session

    def check_other_modules(self) -> None:
        statements = ["SELECT t, d ->> 'id' AS id FROM pglz", "COPY pglz (t, d) TO STDOUT"]
        session, off = self.on_standby(), self.on_standby(OFF)
        for sql in statements:
            before = session.stats()["values_decoded"]
            self.assertTrue(session.exchange(sql) == off.exchange(sql), sql)
            self.assertEqual(session.stats()["values_decoded"] - before, 2 * ROWS, sql)
        counted = session.rows("SELECT calls, rows, total_exec_time > 0 FROM pg_stat_statements "
                               "WHERE query ~ '^(SELECT t, d|COPY pglz)'")
        self.assertEqual(counted, [["1", str(ROWS), "t"]] * len(statements))
        session.rows("""SET auto_explain.log_level = notice; SET auto_explain.log_analyze = on;
                        SET auto_explain.log_min_duration = 0""")
        self.assertRegex(dict(session.exchange(statements[0]))["N"].decode(),
                         "Seq Scan on pglz.*loops=1")

    def test_loaded_before_other_modules(self) -> None:
        self.start_standby("shared_preload_libraries=pglz,pg_stat_statements,auto_explain")
        self.check_other_modules()

    def test_queries_outlive_the_truncation_of_a_toast_table(self) -> None:
        primary = self.stock
        primary.rows("CREATE TABLE shrinking AS SELECT * FROM pglz, generate_series(0, 1) copy "
                     "ORDER BY copy")
        primary.rows("DELETE FROM shrinking WHERE copy = 1")
        chunks = primary.value("SELECT toast_table('shrinking')")
        size = f"SELECT pg_relation_size('{chunks}')"
        self.start_standby("shared_preload_libraries=auto_explain,pg_stat_statements,pglz",
                           "hot_standby_feedback=on", "max_standby_streaming_delay=0")
        self.check_other_modules()

        observer = self.on_standby(OFF)
        full_size = observer.value(size)
        observer.rows("SELECT pg_advisory_lock(0)")
        reads = "d ->> 'id', md5(t), {}, d -> 'last_of_all'"
        waits = {"COPY shrinking TO STDOUT": "ClientWrite", "TABLE shrinking": "ClientWrite",
                 f"SELECT {reads.format('pg_advisory_xact_lock_shared(id * 0)')} FROM shrinking":
                 "advisory"}
        waiting = {sql: self.on_standby() for sql in waits}
        for sql, session in waiting.items():
            session.rows(TRUST)
            start_until(observer, session, sql, waits[sql])
        cursor = self.on_standby()
        cursor.rows(f"BEGIN; DECLARE c CURSOR FOR SELECT {reads.format(1)} FROM shrinking; FETCH c")

        primary.rows(f"VACUUM {chunks}")
        self.assertLess(int(primary.value(size)), int(full_size))
        primary.rows("CREATE TABLE flushed ()")
        wait_until(lambda: observer.value("SELECT to_regclass('flushed')"))

        observer.rows("SELECT pg_advisory_unlock(0)")
        self.assertEqual(len(cursor.rows("FETCH ALL c")), ROWS - 1)
        for sql, session in waiting.items():
            reply = session.receive()
            self.assertEqual(errors(reply), [])
            self.assertTrue(reply == observer.exchange(sql), sql)
