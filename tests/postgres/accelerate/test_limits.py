"""Values that are very large or very deep."""

from fixture import AcceleratorTest
from footprint import process_memory
from sessions import ACCELERATED, MB, STOCK, has_assertions
from wire import errors, extended

# What a backend's peak varies by.
PEAK_SLACK = 3 * MB


class Limits(AcceleratorTest):
    def test_deep_documents(self) -> None:
        self.stock.rows("""CREATE TABLE deep AS
            SELECT (repeat(opening, 3000) || 1 || repeat(closing, 3000))::jsonb AS d
            FROM (VALUES ('[', ']'), ('{"a": ', '}')) v (opening, closing)""")
        self.same("SET max_stack_depth = '100kB'")
        for sql in ["TABLE deep", extended("TABLE deep", True), "COPY deep TO STDOUT",
                    "SELECT d ->> 0, d ->> 'a', d::text, to_json(deep) FROM deep"]:
            self.succeeds(sql)
        for read in "d @> d", "d @? 'strict $.**.absent'", "d @? '$.a.**.absent'":
            self.assertIn("54001", "".join(errors(self.same(f"SELECT {read} FROM deep"))), read)

    def test_a_long_print_or_search_notices_a_cancel_request(self) -> None:
        """The value is decoded before the request comes. If that is unnoticed, a sequence moves."""
        self.stock.rows("""CREATE SEQUENCE unnoticed; CREATE TABLE long (t text, d jsonb);
            ALTER TABLE long ALTER d SET STORAGE EXTERNAL;
            INSERT INTO long SELECT repeat(repeat('a', 1024), 48 * 1024),
              to_jsonb(array_fill(1e100000, '{500}'))""")
        self.accelerated.rows("SET pglz.cache_size = '256MB'")
        pending = "(CASE WHEN pg_cancel_backend(pg_backend_pid()) THEN {} END)"
        t, d = pending.format("t"), pending.format("d")
        for first, read in [("length(t)", f"{t} LIKE '%ab%'"), ("length(t)", f"{t} ILIKE '%ab%'"),
                            ("length(t)", f"strpos({t}, 'ab')"), ("d -> -1", f"{d}::text"),
                            ("d -> -1", f"to_json({d})")]:
            with self.subTest(read):
                self.stock.rows("ALTER SEQUENCE unnoticed RESTART")
                reply = self.accelerated.exchange(f"""SELECT {first} IS NULL, nextval(
                    CASE WHEN ({read}) IS NOT NULL THEN 'unnoticed'::regclass END) FROM long""")
                self.assertIn("57014", "".join(errors(reply)))
                self.assertEqual(self.stock.value("SELECT is_called FROM unnoticed"), "f")

    def test_a_row_takes_no_more_memory_than_in_the_server(self) -> None:
        if has_assertions(self.stock):
            self.skipTest("AddressSanitizer holds freed memory back")
        self.stock.rows("""CREATE TABLE large AS SELECT t, t::bytea AS b,
            jsonb_build_object('id', 1, 'in', jsonb_build_array(t)) AS d
            FROM repeat(words(200) || E'\\n', 30000) t""")
        reads = ["length(replace(t, 'absent', ''))", "t", "b", "d", "d ->> 'in'", "md5(t), md5(b)",
                 "t LIKE '%absent%'", "t ILIKE '%absent%'", "d @> '{\"in\": []}'",
                 "d @? '$.in[0]'", "length(d::text)", "json_agg(large)", "to_json(t)",
                 "length(concat(t, 1))", "length(string_agg(t, ''))", "right(t, -1)"]
        for sql in [*(f"SELECT {read} FROM large" for read in reads), "COPY large TO STDOUT",
                    "COPY large (d) TO STDOUT (FORMAT csv)", "COPY large TO STDOUT BINARY"]:
            peaks = []
            for settings in STOCK, ACCELERATED:
                session = self.connect({**settings, "pglz.cache_size": "1MB"})
                self.assertEqual(errors(session.exchange(sql)), [])
                peaks.append(process_memory(session, "VmHWM"))
                session.close()
            with self.subTest(sql):
                self.assertLess(peaks[1], peaks[0] + MB + PEAK_SLACK)


class TooLarge(AcceleratorTest):
    """It takes several GB and most of a minute, so CTest runs it only with -C long."""

    def test_a_text_that_is_too_large_fails_alike(self) -> None:
        # Each number prints as 128 KB, and each byte as two digits.
        self.stock.rows(f"""CREATE TABLE vast (d jsonb, b bytea COMPRESSION {self.methods[-1]});
            ALTER TABLE vast ALTER d SET STORAGE EXTERNAL;
            INSERT INTO vast SELECT to_jsonb(array_fill(1e131071, '{{8200}}')),
              repeat(repeat('x', 1024), 512 * 1024)::bytea""")
        for sql in "SELECT d FROM vast", "COPY vast (b) TO STDOUT":
            self.assertTrue(errors(self.same(sql)), sql)
