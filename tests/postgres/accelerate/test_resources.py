"""Cancelling, and what is left behind. The fixture fails a test if the server warns of a leak."""

from fixture import AcceleratorTest
from footprint import process_memory
from sessions import KB, MB, has_assertions, start_until
from wire import errors

CANCELLED = "57014"
OWN_MEMORY = "SELECT coalesce(sum(total_bytes), 0) FROM pg_get_backend_memory_contexts() " \
             "WHERE name LIKE 'pglz%'"
# What it needs without any value.
BOOKKEEPING = 64 * KB
READS = "right(t, 9), md5(b), d -> 'in' ->> 'big', d ->> 'id'"
# Each fails in the middle, with values open.
FAILURES = [f"SELECT {READS}, 1 / (id - 2) FROM pglz",
            "SELECT d ->> 'id', t ~ (id || '(') FROM pglz",
            "SELECT left(t, 9), jsonb_array_elements(d) FROM external",
            "SELECT d -> 'in' -> (1 / (id - 2)) FROM pglz",
            "COPY pglz TO STDOUT (ENCODING 'KOI8R')",
            "SET LOCAL client_encoding = 'KOI8R'; SELECT * FROM pglz",
            "SET LOCAL client_encoding = 'KOI8R'; DECLARE c CURSOR FOR TABLE pglz; FETCH 2 c"]


class Resources(AcceleratorTest):
    def test_a_long_read_notices_a_cancel_request(self) -> None:
        """The request is pending when the read starts. If it goes unnoticed, a sequence moves."""
        self.stock.rows("""CREATE SEQUENCE unnoticed; CREATE TABLE runs (t text, b bytea, d jsonb);
            ALTER TABLE runs ALTER t SET STORAGE MAIN;
            INSERT INTO runs SELECT repeat('a', 600000), b, jsonb_build_object('a', t, 'z', t)
            FROM repeat(words(9000), 400) t, LATERAL (SELECT t::bytea AS b) b""")
        pending = "CASE WHEN pg_cancel_backend(pg_backend_pid()) THEN {} END"
        for read, noticed in [(f"right(t, {pending.format(600000)})", True),
                              (f"substr(b, {pending.format(1)})", True),
                              (f"md5({pending.format('b')})", True),
                              ("d ->> " + pending.format("'z'"), True),
                              (f"octet_length({pending.format('b')})", False)]:
            reply = self.accelerated.exchange(f"""SELECT nextval(CASE WHEN {read} IS NOT NULL
                                                  THEN 'unnoticed'::regclass END) FROM runs""")
            self.assertIn(CANCELLED, "".join(errors(reply)))
            self.assertEqual(self.stock.value("SELECT is_called FROM unnoticed") == "f", noticed,
                             read)

    def test_cancelled_output(self) -> None:
        for sql in ["COPY pglz TO STDOUT", "TABLE pglz",
                    "DECLARE c CURSOR FOR TABLE pglz; FETCH ALL c; TABLE pglz"]:
            start_until(self.stock, self.accelerated, sql)
            self.stock.rows(f"SELECT pg_cancel_backend({self.accelerated.pid})")
            self.assertIn(CANCELLED, "".join(errors(self.accelerated.receive())))
            self.assertTrue(self.work(sql))

    def test_a_session_that_is_ended_in_a_copy(self) -> None:
        start_until(self.stock, self.accelerated, "COPY pglz TO STDOUT")
        self.assertEqual(self.stock.value(
            f"SELECT pg_terminate_backend({self.accelerated.pid}, 60000)"), "t")

    def test_a_table_that_changes_during_a_copy(self) -> None:
        expected = self.stock.exchange("COPY external TO STDOUT")
        start_until(self.stock, self.accelerated, "COPY external TO STDOUT")
        self.stock.rows("ALTER TABLE external SET (fillfactor = 90)")
        # So many invalidations make the waiting session rebuild its descriptions of all tables.
        self.stock.rows("DO $$ BEGIN FOR i IN 1..150 LOOP "
                        "CREATE TEMP TABLE churn (t text); DROP TABLE churn; END LOOP; END $$")
        self.assertTrue(self.accelerated.receive() == expected)
        self.assertTrue(self.work("COPY external TO STDOUT"))

    def test_errors_leave_nothing(self) -> None:
        def fail_in_every_way() -> None:
            for sql in FAILURES:
                self.assertTrue(errors(self.accelerated.exchange(f"SAVEPOINT s; {sql}")), sql)
                self.accelerated.rows("ROLLBACK TO s; RELEASE s")

        for sql in FAILURES:
            self.assertTrue(errors(self.same(f"SELECT 1; {sql}")), sql)
        self.accelerated.rows("BEGIN")
        for _ in range(3):
            fail_in_every_way()
        resident = process_memory(self.accelerated, "RssAnon")
        for _ in range(30):
            fail_in_every_way()
        # One value that leaked in one of the ways would add 6 MB.
        if not has_assertions(self.stock):  # AddressSanitizer holds freed memory back.
            self.assertLess(process_memory(self.accelerated, "RssAnon") - resident, 3 * MB)
        self.assertLess(int(self.accelerated.value(OWN_MEMORY)), 3 * MB)
        # The server refuses this for a table that is still open.
        self.accelerated.rows("SAVEPOINT s; TRUNCATE pglz, external; ROLLBACK TO s; COMMIT")

    def test_a_cursor_outlives_subtransactions(self) -> None:
        self.assertTrue(self.work(f"""BEGIN; DECLARE c CURSOR FOR SELECT {READS} FROM pglz;
            SAVEPOINT s; FETCH 1 c; ROLLBACK TO s; FETCH 1 c; RELEASE s; FETCH 1 c; COMMIT"""))

    def test_a_function_may_drop_the_table_that_a_value_came_from(self) -> None:
        self.stock.rows("""CREATE FUNCTION first_of_new(n integer) RETURNS text LANGUAGE plpgsql AS
            $$ BEGIN
              DROP TABLE IF EXISTS new;
              CREATE TEMP TABLE new AS SELECT n || t AS t FROM pglz LIMIT 1;
              RETURN (SELECT t FROM new);
            END $$""")
        self.assertTrue(self.work("SELECT right(first_of_new(id), 9), left(first_of_new(-id), 9), "
                                  "right(t, 9) FROM pglz"))

    def test_the_cache_keeps_to_its_size(self) -> None:
        for kilobytes in 0, 100, 700, 4000:
            self.same(f"SET pglz.cache_size = {kilobytes}")
            self.assertTrue(self.work(f"SELECT *, {READS} FROM pglz"))
            # The subquery runs for each row, after the reads.
            query = f"SELECT {READS}, ({OWN_MEMORY} AND id > 0) FROM pglz"
            most = max(int(row[-1] or 0) for row in self.accelerated.rows(query))
            self.assertLessEqual(most, kilobytes * KB + BOOKKEEPING)
        self.assertGreater(most, 200 * KB, "the cache's memory has another name")
