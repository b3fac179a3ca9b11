"""The bytes of rows, of COPY and of rows as JSON, for values that are awkward to print."""

import json
import os
from itertools import accumulate

from documents import ESCAPED, EXTREME_NUMBERS, literal
from fixture import AcceleratorTest, store_in_every_form
from sessions import FORCED_JIT, has_jit, start_until
from statements import COPY_OPTIONS, PARALLEL_PLANS
from wire import difference, errors, extended, simple

PLAIN = "abcdefghijklmnop" * 140
# In Shift JIS the second byte of each is a backslash or a bar, and in GB18030 that of the last.
JAPANESE = "表ソポ乗"
TEXTS = ["", "\\.", "\\N", "NULL", " ", '"', JAPANESE, ESCAPED, PLAIN,
         # CSV must find a lone special byte anywhere.
         *(PLAIN[:2100 + n] + special for n, special in enumerate(',"\n\r\\\t|\'')),
         *(special + PLAIN for special in [",", "\\.", "\\.\n"]),
         "".join(PLAIN[:gap] + special for gap in range(67) for special in '\\"\n'),
         "".join(PLAIN[:37] + special for special in ESCAPED + JAPANESE) * 2,
         ESCAPED * 70, '"' * 2500, "\1" * 2500, JAPANESE * 300]
DOCUMENTS = [*EXTREME_NUMBERS, "null", "true", "[]", "{}", '[[], {}, [{}], {"": {"": []}}]',
             f"[{', '.join(EXTREME_NUMBERS * 4)}]", "[" * 700 + "]" * 700,
             '{"a": [' * 300 + "null" + "]}" * 300, "7" * 9000,
             json.dumps([sign * (10**power + step) for power in range(42) for step in (-1, 0, 1)
                         for sign in (1, -1)] + [None, False] * 20),
             "[" + ",".join(f"{digits}e{power}" for power in range(-20, 21)
                            for digits in ("1", "-1.000", "0.0", "1234.5678")) + "]",
             json.dumps({PLAIN[:size] + '"' * (size % 2): PLAIN[:size] for size in range(70)})]
COLUMNS = {"t": "text", "b": "bytea", "d": "jsonb", "j": "json", "v": "varchar", "o": "document"}
SETUP = """
CREATE DOMAIN document AS jsonb;
CREATE TYPE mood AS ENUM ('calm');
CREATE FUNCTION mood_json(mood) RETURNS json RETURN '{"cast": true}'::json;
CREATE CAST (mood AS json) WITH FUNCTION mood_json(mood);
CREATE TYPE pair AS (d jsonb, "a ""quoted"" name" text)"""
TABLES = """
CREATE TABLE mixed (dropped text, LIKE awkward, "odd,""name" timestamptz DEFAULT '2001-02-03',
  n numeric DEFAULT 'NaN', f float8 DEFAULT 0.1, yes boolean DEFAULT true, m mood DEFAULT 'calm',
  c char(3000), p pair, a jsonb[], made text GENERATED ALWAYS AS (left(t, 2200)) STORED);
ALTER TABLE mixed DROP dropped;
INSERT INTO mixed (id, t, b, d, j, v, o, c, p, a)
  SELECT *, left(t, 9), (d, t)::pair, ARRAY[d, NULL] FROM awkward WHERE id % 7 = 0;
ALTER TABLE mixed ADD added jsonb DEFAULT to_jsonb(repeat('later ', 500));
CREATE TABLE parted (LIKE awkward) PARTITION BY HASH (id);
CREATE TABLE part0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part1 (o document, v varchar, j json, d jsonb, b bytea, t text, id integer NOT NULL);
ALTER TABLE parted ATTACH PARTITION part1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted SELECT * FROM awkward WHERE id % 5 = 0;
CREATE TABLE empty (LIKE awkward);
CREATE TABLE no_columns AS SELECT FROM awkward;
CREATE MATERIALIZED VIEW kept AS TABLE parted;
CREATE TABLE heir () INHERITS (mixed);
INSERT INTO heir (id, d) SELECT id, d FROM parted"""


def create_tables(connection) -> None:
    connection.rows(SETUP)
    values = [(text, json.dumps({"a": [text], text[:80]: text} if len(text) % 2 else text))
              for text in TEXTS] + [("", document) for document in DOCUMENTS]
    rows = [", ".join(["NULL"] * len(COLUMNS))]
    for number, (text, document) in enumerate(values):
        # To save time, only one of the last three columns is large.
        last = [literal(value if number % 3 == at else "1")
                for at, value in enumerate([document, text, document])]
        rows.append(", ".join([literal(text), f"convert_to({literal(text)}, 'UTF8') || '\\x00ff'",
                               literal(document), *last]))
    store_in_every_form(connection, "awkward", COLUMNS, rows)
    connection.rows(TABLES)


class Output(AcceleratorTest):
    @classmethod
    def prepare(cls, owner) -> None:
        create_tables(owner)

    def all_succeed(self, requests) -> None:
        for request in requests:
            with self.subTest(request):
                self.succeeds(request)

    def test_rows_in_each_protocol_and_format(self) -> None:
        requests = []
        for query in ["TABLE awkward", "TABLE mixed", "SELECT d, d, o::jsonb, d::document, d::text,"
                      " d ->> 'a', d #>> '{}', d -> 0, d::json, b::text FROM parted"]:
            requests += [query, extended(query, True, (1, 30, 0)), extended(query, False, (9, 0))]
        requests.append(extended("TABLE awkward", (True, False, True, False, True, False, True)))
        requests.append(extended("TABLE awkward", (False, True, False, True, False, True, False)))
        requests += ["BEGIN; PREPARE p AS TABLE parted", "EXECUTE p", extended("EXECUTE p", True)]
        for options in "CURSOR", "BINARY SCROLL CURSOR WITH HOLD":
            requests += [f"DECLARE c {options} FOR TABLE parted; FETCH 3 c",
                         extended("FETCH 5 c", True, (2, 0)), extended("FETCH 5 c"),
                         "COMMIT; BEGIN; FETCH BACKWARD 5 c" if "HOLD" in options else "MOVE c",
                         "FETCH ALL c; CLOSE c"]
        requests.append("COMMIT")
        for write in ["INSERT INTO parted TABLE parted", "UPDATE parted SET id = id + 1",
                      "DELETE FROM parted WHERE id % 2 = 0"]:
            begin, end = simple("BEGIN"), simple("ROLLBACK")
            for request in [simple(f"{write} RETURNING *"),
                            extended(f"{write} RETURNING d, b", True, (2, 0))]:
                replies = [[session.exchange(each) for each in (begin, request, end)][1]
                           for session in (self.stock, self.accelerated)]
                self.assertEqual((difference(*replies), errors(replies[0])), ("", []))
        self.all_succeed(requests)
        self.all_succeed(["SET bytea_output = escape", "SELECT b FROM awkward",
                          "COPY awkward (b) TO STDOUT", "COPY awkward (b) TO STDOUT (FORMAT csv)"])

    def test_a_setting_that_changes_between_rows(self) -> None:
        query = ("SELECT b, set_config('bytea_output', (ARRAY['hex', 'escape'])[id % 2 + 1], true) "
                 "FROM parted")
        self.all_succeed([query, f"COPY ({query}) TO STDOUT"])

    def test_copy_options(self) -> None:
        refused = []
        for options in [*COPY_OPTIONS, f"(NULL '{PLAIN}')", f"(FORMAT csv, NULL '{PLAIN}')"]:
            for source in "awkward (t, d, b)", "(SELECT t, o FROM parted)":
                with self.subTest(options[:80], source=source):
                    refused.append(bool(errors(self.same(f"COPY {source} TO STDOUT {options}"))))
        self.assertLess(sum(refused), len(refused) / 3)

    def test_copy_sources(self) -> None:
        """Alone in its line, \\. needs quotes in CSV."""
        for source in ["awkward (t)", "awkward (j, v, o)", "mixed", "mixed (added, id)", "part1",
                       "empty", "no_columns", "(SELECT t FROM awkward)", "(SELECT FROM parted)",
                       "(DELETE FROM heir WHERE id < 0 RETURNING d)", "(TABLE mixed)"]:
            self.all_succeed(f"COPY {source} TO STDOUT (FORMAT {options})"
                             for options in ["text", "csv, HEADER", "binary"])
        # Later versions allow these.
        for source in "parted", "kept":
            self.same(extended(f"COPY {source} TO STDOUT"))
        self.succeeds("BEGIN; COPY (UPDATE parted SET id = id RETURNING *) TO STDOUT; ROLLBACK")

    def test_copy_to_files_and_programs(self) -> None:
        file = f"{os.environ['PGSCRATCH']}/copied"
        self.all_succeed(f"COPY {source} TO {target} {options}; "
                         f"SELECT pg_read_binary_file('{file}')"
                         for source in ["part1", "(TABLE parted)"]
                         for target in [f"'{file}'", f"PROGRAM 'cat > {file}'"]
                         for options in ["", "(FORMAT csv, HEADER)", "(FORMAT binary)"])

    def test_copy_reports_its_progress(self) -> None:
        self.stock.rows("""CREATE FUNCTION progress(integer) RETURNS text LANGUAGE sql AS $$
            SELECT pg_stat_clear_snapshot();
            SELECT (command, type, tuples_processed, bytes_processed)::text
            FROM pg_stat_progress_copy WHERE pid = pg_backend_pid() $$""")
        self.all_succeed(f"COPY (SELECT d, progress(id) FROM parted) TO STDOUT (FORMAT {options})"
                         for options in ["text", "csv, HEADER", "binary"])
        start_until(self.stock, self.accelerated, "COPY awkward TO STDOUT")
        (table, rows, size), = self.stock.rows(
            "SELECT relid::regclass, tuples_processed, bytes_processed FROM pg_stat_progress_copy")
        sizes = list(accumulate(len(body) for kind, body in self.accelerated.receive()
                                if kind == "d"))
        self.assertEqual((table, int(size)), ("awkward", sizes[int(rows) - 1]))

    def check_client_encodings(self) -> None:
        for encoding in "SJIS", "GB18030", "EUC_JP", "UTF8", "LATIN1", "SQL_ASCII":
            with self.subTest(encoding):
                self.same(f"COPY awkward (t, d) TO STDOUT (ENCODING '{encoding}')")
                self.same(f"SET client_encoding = {encoding}")
                query = "SELECT t, d, j, b FROM awkward"
                for request in [simple(query), extended(query, True), *(
                        f"COPY awkward (t, d) TO STDOUT (FORMAT {options})" for options in
                        ["text, DELIMITER '|'", "csv, QUOTE '|', ESCAPE '\\'", "binary"])]:
                    reply = self.same(request)
                    self.assertFalse(encoding in ("SJIS", "UTF8") and errors(reply))
                self.same("RESET client_encoding")

    def test_client_encodings(self) -> None:
        self.check_client_encodings()

    def test_client_encodings_of_another_server_encoding(self) -> None:
        self.in_database("output_euc", "ENCODING EUC_JP")
        create_tables(self.stock)
        self.check_client_encodings()

    def test_rows_as_json(self) -> None:
        reads = ["to_json(x)", "row_to_json(x, true)", "to_json(ROW(d, t, ROW(o, j)))",
                 "to_json(d), to_json(t), to_json(b), to_json(o), to_json(j), to_json(v)",
                 "json_build_object('d', d, coalesce(t, ''), t, 1, o, 'x', x, 'n', NULL)",
                 "json_build_array(d, t, b, j)", "json_build_object(VARIADIC ARRAY['k', t])",
                 "to_jsonb(x), to_jsonb(t), to_jsonb(d)", "jsonb_build_object('d', d, 't', t)",
                 "jsonb_build_array(o, j, b)", "concat(t, d, b, id), concat_ws(t, v, o)", "x::text",
                 "array_to_json(ARRAY[d, o]), format('%s %L', d, t)", "json_agg(x)", "json_agg(d)",
                 "json_agg(t ORDER BY id DESC) FILTER (WHERE id % 2 = 0)", "json_agg(DISTINCT d)",
                 "json_agg(o), json_agg(o)", "json_object_agg(id, d)", "jsonb_agg(x)",
                 "jsonb_object_agg(id, t)", "array_agg(t), array_agg(d ORDER BY d, id)",
                 "string_agg(t, v), string_agg(b, b ORDER BY id)",
                 "json_agg(x) OVER (ORDER BY id ROWS 1 PRECEDING)",
                 "string_agg(t, ',') OVER (PARTITION BY id / 30 ORDER BY id)"]
        if self.version >= 16:
            reads += ["JSON_OBJECT('d': d, 't': t ABSENT ON NULL), JSON_ARRAY(d, t)",
                      "JSON_ARRAYAGG(d), json_agg_strict(x), JSON_OBJECTAGG(id: d)"]
        self.all_succeed(f"SELECT {read} FROM {table} x" for read in reads
                         for table in ["mixed", "parted"])
        self.all_succeed([
            "SELECT json_agg(x) FROM awkward x", "SELECT json_agg(x) FROM empty x",
            "SELECT json_agg(x) FROM no_columns x",
            'SELECT json_agg(x) FROM (SELECT d AS "é""", t, d FROM parted) x',
            "SELECT json_agg(x), to_json(min(id)) FROM parted x (id, renamed) GROUP BY id % 3",
            "SELECT json_agg(y) FROM parted x LEFT JOIN mixed y USING (id)",
            "SELECT pg_typeof(d), d FROM parted x, to_json(x) AS json"])
        for read in "d, 1", "'odd', d, t", "nullif(t, ''), d":
            self.assertTrue(errors(self.same(f"SELECT json_build_object({read}) FROM awkward "
                                             "WHERE id > 1")))

    def test_rows_as_json_in_workers_and_under_jit(self) -> None:
        queries = ["SELECT id, to_json(x), d::text, concat(t, d) FROM awkward x ORDER BY id",
                   "SELECT json_agg(x ORDER BY id), string_agg(t, '' ORDER BY id) FROM awkward x",
                   "SELECT length(string_agg(t, v)), cardinality(array_agg(d)), "
                   "length(json_agg(d)::text) FROM awkward"]
        self.all_succeed([*PARALLEL_PLANS, *queries, "RESET ALL"])
        if has_jit(self.stock):
            self.all_succeed([FORCED_JIT, *queries])
