"""Whatever works with the accelerator off works with it on: it holds nothing more."""

import os
import select
from pathlib import Path

from fixture import AcceleratorTest
from footprint import MEMORY_SLACK, footprint, held_by
from sessions import (ACCELERATED, FORCED_JIT, MB, STOCK, TRUST, has_jit, start_until, wait_event,
                      wait_until)
from wire import simple

READS = ["t, d", "length(t)", "right(t, 9), substr(b, 9000, 9)", "d ->> 'id', d ? 'x'", "md5(t)",
         "t LIKE '% %', d @> '{\"id\": 1}'", "d::text, to_json(x)"]
# An argument keeps the call from being made before the reads.
WAIT = "pg_advisory_xact_lock_shared(id * 0)"


class Footprints(AcceleratorTest):
    def setUp(self) -> None:
        super().setUp()
        self.observer = self.connect(STOCK)
        # Partial reads leave a value open, so they have the most to hold.
        self.same(TRUST)

    def queries(self) -> list[str]:
        return [f"SELECT {read} FROM {table} x" for read in READS for table in ("pglz", "external")]

    def assert_no_more_after(self, sql: str, cache_size: int = 32 * MB) -> None:
        footprints = []
        for session in self.stock, self.accelerated:
            session.rows(f"BEGIN; {sql}")
            footprints.append(footprint(self.observer, session))
            session.rows("ROLLBACK")
        self.assertTrue(footprints[0].held)
        self.assertEqual(footprints[1].excess(footprints[0], cache_size), [], sql)

    def assert_no_more_during(self, sql: str, event: str) -> None:
        held = []
        for session in self.stock, self.accelerated:
            self.observer.rows("SELECT pg_advisory_lock(0)")
            start_until(self.observer, session, sql, event)
            held.append(held_by(self.observer, session))
            self.observer.rows("SELECT pg_advisory_unlock(0)")
            session.receive()
        self.assertTrue(held[0])
        self.assertEqual(held[1] - held[0], set(), sql)

    def test_a_transaction_keeps_no_lock_of_a_toast_table(self) -> None:
        """pg_dump reads every table in one transaction, and so would run out of locks."""
        for sql in [*self.queries(), "COPY pglz TO STDOUT", "COPY external TO STDOUT"]:
            self.assert_no_more_after(sql)

    def test_a_check_keeps_none_either(self) -> None:
        self.accelerated.rows("CREATE EXTENSION pglz")
        self.accelerated.rows("BEGIN; SELECT pglz_check('pglz')")
        self.assertNotIn("pg_toast", str(held_by(self.observer, self.accelerated)))
        self.accelerated.rows("COMMIT; DROP EXTENSION pglz")

    def test_a_cursor_that_waits(self) -> None:
        for query in self.queries():
            self.assert_no_more_after(f"DECLARE c CURSOR FOR {query}; FETCH 1 c")

    def test_a_query_that_waits_for_its_client(self) -> None:
        for sql in ["TABLE pglz", "COPY pglz TO STDOUT", "COPY external TO STDOUT (FORMAT binary)",
                    "COPY (SELECT t, d ->> 'id', b FROM pglz) TO STDOUT (FORMAT csv)",
                    "DECLARE c CURSOR FOR TABLE pglz; FETCH ALL c"]:
            self.assert_no_more_during(sql, "ClientWrite")

    def test_a_query_that_waits_for_a_lock(self) -> None:
        for query in self.queries():
            self.assert_no_more_during(query.replace(" FROM", f", {WAIT} FROM"), "advisory")

    def test_a_query_that_calls_other_code(self) -> None:
        self.stock.rows("""CREATE FUNCTION rebuild() RETURNS void LANGUAGE plpgsql
                           AS 'BEGIN REINDEX TABLE pglz; END'""")
        for read in READS:
            self.succeeds(f"SELECT {read}, held_of_toast(), {read} FROM pglz x")
        self.succeeds("SELECT d ->> 'id', md5(t), rebuild(), d -> 'last_of_all' FROM pglz")

    def test_maintenance_does_not_wait(self) -> None:
        self.stock.rows("CREATE TABLE fresh AS TABLE pglz")
        chunks = self.stock.value("SELECT toast_table('fresh')")
        self.observer.rows("SELECT pg_advisory_lock(0)")
        query = f"SELECT d ->> 'id', md5(t), {WAIT}, d -> 'last_of_all' FROM fresh"
        start_until(self.observer, self.accelerated, query, "advisory")
        janitor = self.connect(STOCK)
        for sql in f"VACUUM FREEZE {chunks}", f"REINDEX TABLE {chunks}":
            janitor.send(simple(sql))
            wait_until(lambda: select.select([janitor.socket], [], [], 0)[0] or self.assertNotIn(
                wait_event(self.observer, janitor), ["BufferPin", "BufferCleanup", "relation"]))
            self.assertEqual([kind for kind, _ in janitor.receive()], ["C"])
        self.observer.rows("SELECT pg_advisory_unlock(0)")
        self.assertEqual(self.accelerated.receive(), self.stock.exchange(query))

    def test_the_cache_size_bounds_the_session(self) -> None:
        self.stock.rows("""
            CREATE TABLE big AS SELECT t, jsonb_build_object('t', t) AS d
              FROM repeat(words(100), 15000) t;
            CREATE FUNCTION deepest(n integer) RETURNS numeric LANGUAGE plpgsql AS $$ BEGIN
              RETURN (SELECT CASE WHEN n = 0 THEN memory() ELSE deepest(n - 1) END
                      FROM big WHERE t LIKE '%_');
            END $$""")
        self.same("SET pglz.cache_size = '4MB'")
        for query in "SELECT t LIKE '%x' FROM big", "SELECT length(d::text) FROM big":
            for move in "MOVE ALL", "MOVE 1":
                self.assert_no_more_after("; ".join(
                    f"DECLARE c{n} CURSOR FOR {query}; {move} c{n}" for n in range(10)), 4 * MB)
        theirs, ours = (int(session.value("SELECT deepest(10)"))
                        for session in (self.stock, self.accelerated))
        self.assertLess(ours, theirs + 4 * MB + MEMORY_SLACK)

    def test_a_query_without_large_values_needs_no_toast_file(self) -> None:
        self.stock.rows("CREATE TABLE lost AS SELECT id, 'small' AS s, t FROM pglz, "
                        "generate_series(1, 1) WHERE id = 1; ANALYZE lost; CHECKPOINT")
        # Statistics that show narrow rows leave the file as the only sign of large values.
        self.stock.rows("UPDATE pg_class SET reltuples = 1000 WHERE relname = 'lost'")
        file = Path(os.environ["PGDATA"],
                    self.stock.value("SELECT pg_relation_filepath(toast_table('lost'))"))
        self.addCleanup(file.rename(file.with_suffix(".lost")).rename, file)
        self.stock, self.accelerated = self.connect(STOCK), self.connect(ACCELERATED)
        if has_jit(self.stock):
            self.same(FORCED_JIT)
        for sql in "SELECT id, length(s), s LIKE 's%' FROM lost", "COPY lost (id, s) TO STDOUT":
            self.succeeds(sql)
