"""What is decoded and fetched, as pglz.stats and the server's own counters show it."""

import json

from fixture import ROWS, AcceleratorTest
from sessions import FORCED_JIT, TRUST, has_jit
from wire import Connection, extended

FIVE_READS = "SELECT d ->> 'id', d -> 'list', d ? 'x', d['last_of_all'], d @> '{{}}' FROM {}"


def buffers(session: Connection, query: str) -> int:
    session.rows(query)
    plan = json.loads(session.value(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {query}"))[0]["Plan"]
    return int(plan["Shared Hit Blocks"] + plan["Shared Read Blocks"])


class Work(AcceleratorTest):
    """It runs on a cluster with checksums, and on one without."""

    def allow_skipping(self) -> None:
        if self.stock.value("SHOW data_checksums") == "off":
            self.same(TRUST)

    def test_a_value_is_decoded_once_for_a_row(self) -> None:
        for table in [*self.methods, "external"]:
            for query in [FIVE_READS.format(table),
                          f"SELECT t, md5(t), length(t) FROM {table} WHERE t LIKE '% %'",
                          f"SELECT jsonb_object_keys(d), d ->> 'id' FROM {table}",
                          f"SELECT key, d ->> 'id' FROM {table}, jsonb_each(d)",
                          f"SELECT t LIKE ANY ('{{x%,y%,z%}}') FROM {table}",
                          f"SELECT substr(t, n * 40000, 9) FROM {table}, "
                          "generate_series(1, id * 0 + 4) n"]:
                with self.subTest(query):
                    work = self.work(query)
                    self.assertEqual(work["values_decoded"], ROWS)
                    self.assertGreaterEqual(work["cache_hits"], ROWS)

    def test_the_server_reads_fewer_buffers(self) -> None:
        for table in [*self.methods, "external"]:
            query = FIVE_READS.format(table)
            self.assertLess(buffers(self.accelerated, query) * 2, buffers(self.stock, query), query)

    def test_a_look_up_skips_what_follows(self) -> None:
        self.allow_skipping()
        for table in [*self.methods, "external"]:
            for read in ["d ->> 'id'", "d ? 'absent'", "d -> 'in' -> 'a' ->> 2", "d['in']['a'][0]",
                         "d #>> '{in,a,-1}'", "d['in'] -> 'a' ? 'three'", "d -> 'in' ? 'big'"]:
                with self.subTest(table=table, read=read):
                    work = self.work(f"SELECT {read} FROM {table}")
                    self.assertGreater(work["bytes_skipped"], 5 * work["bytes_decoded"])
                    self.assertGreater(work["chunks_skipped"], 3 * work["chunks_fetched"])

    def test_a_test_of_a_document_skips_what_it_does_not_name(self) -> None:
        self.allow_skipping()
        reads = ["""d @> '{"id": 2}'""", """'{"in": {"a": [2]}}' <@ d""", "d ?| '{x,list}'",
                 "d ?& '{id,in}'", "d @? '$.id'", "d @@ '$.id == 2'", "d @? '$.id ? (@ > 2)'",
                 "jsonb_path_query_first(d, 'strict $.id')", "jsonb_path_exists(d, '$.in.a[1]')"]
        if self.version >= 17:
            reads += ["JSON_VALUE(d, '$.id')", "JSON_QUERY(d, '$.in.a')", "JSON_EXISTS(d, '$.x')"]
        for table in [*self.methods, "external"]:
            for read in reads:
                with self.subTest(table=table, read=read):
                    work = self.work(f"SELECT {read} FROM {table}")
                    self.assertGreater(work["bytes_skipped"], 5 * work["bytes_decoded"])

    def test_a_search_stops_at_its_first_hit(self) -> None:
        self.allow_skipping()
        for read in ["t LIKE '% %'", "t ILIKE '% %'", "strpos(t, ' ')", "b LIKE '% %'",
                     "position(' '::bytea IN b)"]:
            with self.subTest(read):
                work = self.work(f"SELECT {read} FROM pglz")
                self.assertGreater(work["bytes_skipped"], work["bytes_decoded"])

    def test_nothing_is_skipped_on_unchecked_pages(self) -> None:
        if self.stock.value("SHOW data_checksums") == "on":
            self.skipTest("the cluster has checksums")
        for read in "right(t, 9)", "d ->> 'id'", "d ? 'x'", "d @? '$.id'", "t LIKE '% %'":
            with self.subTest(read):
                work = self.work(f"SELECT {read} FROM pglz")
                self.assertEqual(work["values_decoded"], ROWS)
                self.assertEqual((work["bytes_skipped"], work["chunks_skipped"]), (0, 0))

    def test_the_arguments_of_builders_are_decoded(self) -> None:
        for read in ["json_agg(x)", "json_agg(d)", "to_json(d)", "to_json(t)", "row_to_json(x)",
                     "json_build_object('d', d)", "array_agg(t)", "string_agg(t, '')",
                     "concat(t, 1)", "jsonb_agg(d)", "jsonb_build_object('d', d)", "to_jsonb(t)",
                     "jsonb_build_array(t)", "d::text"]:
            with self.subTest(read):
                work = self.work(f"SELECT {read} FROM pglz x")
                self.assertGreaterEqual(work["values_decoded"], ROWS)

    def test_a_slice_skips_the_rest(self) -> None:
        self.allow_skipping()
        for table in "pglz", "external":
            for read in ["right(t, 100)", "left(t, 100)", "substr(t, 5000, 9)",
                         "substring(b FROM 150000 FOR 9)"]:
                with self.subTest(table=table, read=read):
                    work = self.work(f"SELECT {read} FROM {table}")
                    self.assertGreater(work["bytes_skipped"], 5 * work["bytes_decoded"])
                    self.assertGreater(work["chunks_skipped"], 0)

    def test_output_is_decoded(self) -> None:
        size = int(self.stock.value("SELECT sum(octet_length(t)) FROM pglz"))
        query = "SELECT t FROM pglz"
        requests: list[bytes | str] = [
            query, extended(query), extended(query, True, (1, 2, 0)),
            f"BEGIN; DECLARE c CURSOR FOR {query}; FETCH 1 c; FETCH ALL c; COMMIT",
            f"PREPARE p AS {query}; EXECUTE p", f"COPY ({query}) TO STDOUT",
            "BEGIN; UPDATE pglz SET id = id RETURNING t; ROLLBACK",
            *(f"COPY pglz (t) TO STDOUT (FORMAT {form})" for form in ["text", "csv", "binary"])]
        for request in requests:
            with self.subTest(request):
                work = self.work(request)
                self.assertEqual((work["values_decoded"], work["bytes_decoded"]), (ROWS, size))

    def test_nothing_is_decoded_for_those_that_need_no_bytes(self) -> None:
        self.assertFalse(self.work("""SELECT pg_column_size(t), pg_column_compression(t),
            octet_length(t), length(b), t = 'x', starts_with(t, 'x'), t IS NULL FROM pglz"""))
        self.assertFalse(self.work(f"EXPLAIN (VERBOSE) {FIVE_READS.format('pglz')}"))

    def test_the_setting_turns_it_off(self) -> None:
        self.assertFalse(self.work("SET pglz.accelerate = off; SELECT t, right(t, 1) FROM pglz;"
                                   "COPY pglz TO STDOUT"))

    def test_jit_keeps_the_gain_and_still_compiles(self) -> None:
        if not has_jit(self.stock):
            self.skipTest("the server has no JIT")
        query = FIVE_READS.format("pglz")
        self.assertEqual(self.work(f"{FORCED_JIT}; {query}")["values_decoded"], ROWS)
        explained = self.accelerated.value(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}")
        self.assertGreater(json.loads(explained)[0]["JIT"]["Functions"], 0)

    def test_workers_are_accelerated(self) -> None:
        query = FIVE_READS.format("external")
        self.same("SELECT set_config(name, 'on', false) FROM pg_settings "
                  "WHERE name IN ('force_parallel_mode', 'debug_parallel_query')")
        self.assertFalse(self.work(query), "no worker ran it")
        self.assertLess(buffers(self.accelerated, query) * 2, buffers(self.stock, query))

    def test_more_columns_than_the_cache_has_entries(self) -> None:
        columns = range(40)
        self.stock.rows("CREATE TABLE wide AS SELECT " + ", ".join(
            f"({n} || left(t, 9000)) AS t{n}, jsonb_build_object('id', {n}, 't', left(t, 9000)) "
            f"AS d{n}" for n in columns) + " FROM pglz")
        chains = ", ".join(f"right(t{n}, 3), d{n} #> '{{}}' ->> (d{39 - n} ->> 'x' IS NULL)::text"
                           for n in columns)
        for query in f"SELECT *, {chains} FROM wide", "COPY wide TO STDOUT":
            self.assertTrue(self.work(query))
