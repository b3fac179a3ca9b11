"""Random cases: a few statements of one shape, under random settings."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from documents import COLUMNS, GROUPS
from expressions import Expressions
from sessions import FORCED_JIT, TRUST

CACHE_KILOBYTES = [0, 1, 20, 64, 200, 1024, 32768, 32768, 32768]
# With their names in Python.
CLIENT_ENCODINGS = {"GB18030": "gb18030", "SJIS": "shift_jis", "LATIN1": "latin-1",
                    "EUC_JP": "euc_jp", "SQL_ASCII": "utf-8"}
# The server refuses some of the last, depending on its version.
COPY_OPTIONS = ["", "CSV HEADER", *(f"(FORMAT {options})" for options in [
    "text", "csv", "binary", "text, DELIMITER ','", "text, DELIMITER '\"', NULL ''",
    "text, DELIMITER 'E'", "text, DELIMITER ' '", "text, DELIMITER E'\\b'",
    "text, DELIMITER E'\\x01'", "text, NULL 'NULL'", "text, ENCODING 'GB18030'",
    "text, ENCODING 'UTF8'", "text, ENCODING 'SQL_ASCII'", "csv, HEADER", "csv, HEADER false",
    "csv, FORCE_QUOTE *", "csv, HEADER, FORCE_QUOTE (t)", "csv, NULL 'NULL'", "csv, NULL '\\N'",
    "csv, NULL '1'", "csv, DELIMITER 'a'", "csv, DELIMITER E'\\t'", "csv, DELIMITER '\\'",
    "csv, QUOTE $$'$$", "csv, QUOTE '\\'", "csv, QUOTE 'x'", "csv, ESCAPE '\\'", "csv, ESCAPE ','",
    "csv, QUOTE '0', ESCAPE 'f', FORCE_QUOTE *", "csv, DELIMITER '|', ENCODING 'GB18030'",
    "text, HEADER", "text, ENCODING 'LATIN1'", "binary, ENCODING 'LATIN1'", "binary, DELIMITER ','",
    "csv, FORCE_QUOTE (absent)", "csv, FORCE_NULL (t)", "text, FREEZE", "json"])]
PLANNER_CHOICES = ["seqscan", "indexscan", "bitmapscan", "hashjoin", "mergejoin", "nestloop",
                   "hashagg", "sort", "material", "memoize"]
PARALLEL_PLANS = [f"SET {name} = 0" for name in (
    "parallel_setup_cost", "parallel_tuple_cost", "min_parallel_table_scan_size",
    "enable_indexscan", "enable_bitmapscan")]
WRITTEN = "SELECT id, k, " + ", ".join(
    f"pg_column_size({name}), pg_column_compression({name}), md5({name}::text)"
    for name in ("t", "b", "d")) + " FROM written ORDER BY id"


@dataclass(frozen=True)
class Step:
    sql: str
    # In the extended protocol: the sizes of the batches of rows, and their format.
    batches: tuple[int, ...] = ()
    binary: bool = False
    # Another session runs this first, and commits when the statement waits for it.
    rival: str = ""


@dataclass
class Case:
    shape: str
    steps: list[Step]
    settings: list[str] = field(default_factory=list)
    # Workers race, so the order of rows is open, and so is which error comes first.
    races: bool = False
    cache_kilobytes: int = CACHE_KILOBYTES[-1]
    client_encoding: str = ""


class Statements:
    def __init__(self, expressions: Expressions, jit: bool, damaged: list[str]) -> None:
        self.e = expressions
        self.random = expressions.random
        self.version = expressions.version
        self.damaged_ids = damaged
        self.reads_damage = False
        self.jit = jit
        self.queries: list[Callable[[], str]] = [
            self.scan, self.scan, self.scan, self.whole_rows, self.join, self.aggregate,
            self.window, self.sort, self.cte, self.subplan, self.set_in_list, self.set_in_from,
            self.rows_as_json, self.rows_as_json]
        self.scripts: list[Callable[[], list[Step]]] = [
            self.cursor, self.prepared, self.copy_table, self.copy_query, self.row_security,
            self.write, self.concurrent_update, self.function_loop, self.explain,
            self.copy_table, self.copy_query, self.copy_to_file, self.other_code]

    def case(self) -> Case:
        random = self.random
        self.reads_damage = random.random() < 0.15
        if self.reads_damage:
            shapes = [self.scan, self.scan, self.whole_rows, self.aggregate, self.rows_as_json]
            case = Case("damaged", [self.sent(random.choice(shapes)()) for _ in range(4)]
                        + self.copy_query())
        elif random.random() < 0.07:
            query = random.choice([self.scan, self.whole_rows, self.join, self.set_in_from,
                                   self.rows_as_json])()
            case = Case("parallel", [self.sent(query, whole=True)], races=True, settings=[
                *PARALLEL_PLANS,
                f"SET parallel_leader_participation = {random.choice(['on', 'off'])}"])
        elif random.random() < 0.5:
            shape = random.choice(self.queries)
            case = Case(shape.__name__, [*self.perhaps_begin(), self.sent(shape())])
        else:
            script = random.choice(self.scripts)
            case = Case(script.__name__, script())
        case.cache_kilobytes = random.choice(CACHE_KILOBYTES)
        case.settings.append(f"SET pglz.cache_size = {case.cache_kilobytes}")
        if random.random() < 0.15:
            case.client_encoding = random.choice(list(CLIENT_ENCODINGS))
        case.settings += [f"SET enable_{name} = off"
                          for name in random.sample(PLANNER_CHOICES, random.choice([0, 0, 1, 3]))]
        chances = {"SET work_mem = '64kB'": 0.2, "SET track_functions = 'all'": 0.05,
                   "SET bytea_output = 'escape'": 0.1, FORCED_JIT: 0.05 * self.jit,
                   f"{FORCED_JIT}; SET jit_inline_above_cost = 0": 0.005 * self.jit,
                   f"{FORCED_JIT}; SET jit_expressions = off": 0.01 * self.jit,
                   TRUST: 0 if self.reads_damage else 0.6}
        case.settings += [each for each, chance in chances.items() if random.random() < chance]
        return case

    def perhaps_begin(self) -> list[Step]:
        """In a transaction, what a statement still holds can be seen afterwards."""
        return [Step("BEGIN")] * (self.random.random() < 0.7)

    def sent(self, sql: str, whole: bool = False) -> Step:
        """In either protocol, and unless `whole` perhaps a few rows at a time."""
        batches = [(), (), (0,)] + ([] if whole else [(1, 2, 0), (2,)])
        return Step(sql, self.random.choice(batches), self.random.random() < 0.5)

    def group(self) -> int:
        return GROUPS - 1 if self.random.random() < 0.03 else self.random.randrange(GROUPS - 1)

    def rows(self, table: str = "") -> str:
        """A FROM clause and a WHERE clause, for the alias x."""
        table = table or self.random.choice(["docs", "docs", "docs", "parted", "viewed"])
        condition = f" AND ({self.e.any('boolean')} OR x.id % 2 = 0)"
        rows = (f"damaged x WHERE x.id = {self.random.choice(self.damaged_ids)}"
                if self.reads_damage else f"{table} x WHERE x.g = {self.group()}")
        return f"FROM {rows}" + self.random.choice(["", condition])

    def key(self) -> str:
        return self.e.any("text", "bytea", "jsonb", "integer")

    def scan(self) -> str:
        return f"SELECT x.id, {self.e.several()} {self.rows()}"

    def whole_rows(self) -> str:
        columns = self.random.choice(["*", "x", "x.t, x.t", "x.arr, x.d", "x.*, x.*",
                                      "x.d::document, x.t::prose, x.b"])
        return f"SELECT {columns}, {self.e.any()} AS c {self.rows()}"

    def join(self) -> str:
        key = self.random.choice(["left(@.t, 1)", "length(@.t) % 3", "@.d -> 'a' ->> 'flag'",
                                  "md5(@.b)", "@.d", "@.id / 9"])
        self.e.aliases = ["x", "y"]
        outputs, condition = self.e.several(), self.e.any("boolean")
        self.e.aliases = ["x"]
        group = self.random.randrange(GROUPS - 1)
        return (f"SELECT x.id, y.id AS other, {outputs} FROM (SELECT * {self.rows()}) x "
                f"{self.random.choice(['', 'LEFT', 'RIGHT', 'FULL'])} JOIN "
                f"(SELECT * FROM parted WHERE g = {group}) y "
                f"ON {key.replace('@', 'x')} = {key.replace('@', 'y')} "
                f"AND ({condition} OR x.id % 2 = 0)")

    def aggregate(self) -> str:
        e = self.e
        outputs = self.random.sample([
            f"max({e.any('text')})", f"min(x.t) FILTER (WHERE {e.any('boolean')})",
            f"string_agg({e.any('text')}, ',' ORDER BY {self.key()}, x.id)",
            f"count(DISTINCT {self.key()})", f"jsonb_agg({e.any('jsonb')})",
            f"array_agg({e.any()})", f"sum({e.any('integer')})", "right(max(x.t), 9)",
            f"percentile_disc(0.5) WITHIN GROUP (ORDER BY {self.key()})"], 3)
        grouping = self.random.choice(["()", self.key(), "x.d", f"ROLLUP ({self.key()}, x.k)"])
        return f"SELECT {', '.join(outputs)} {self.rows()} GROUP BY {grouping}"

    def rows_as_json(self) -> str:
        """The rows are sorted first, because workers may find them in any order."""
        e, random = self.e, self.random
        name, value = random.choice([
            *[("json_agg", random.choice(["x", "x.d", "x.t", e.any()]))] * 3,
            ("jsonb_agg", random.choice(["x", e.any()])), ("array_agg", e.any()),
            ("string_agg", f"{e.any('text')}, x.k"), ("string_agg", f"{e.any('bytea')}, x.b"),
            ("json_object_agg", f"x.id, {e.any()}"), ("jsonb_object_agg", f"x.id, {e.any()}")])
        only = random.choice(["", "", f"FILTER (WHERE {e.any('boolean')})"])
        call = random.choice([
            f"{name}({value}) {only}", f"{name}({value} ORDER BY {self.key()}, x.id) {only}",
            f"{name}(DISTINCT {value})",
            f"{name}({value}) {only} OVER (ORDER BY x.id ROWS {random.choice([0, 2])} PRECEDING)"])
        return f"SELECT {call} FROM (SELECT * {self.rows()} ORDER BY x.id) x"

    def window(self) -> str:
        e = self.e
        return (f"SELECT lag({e.any()}) OVER w, first_value({e.any()}) OVER w AS c, "
                f"right(lead(x.t) OVER w, 5), (last_value(x.d) OVER w) -> 'a' -> 's' AS d, "
                f"max({e.any('text')}) FILTER (WHERE {e.any('boolean')}) OVER w {self.rows()} "
                f"WINDOW w AS (PARTITION BY {e.any('boolean')} ORDER BY {self.key()}, x.id "
                "ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING)")

    def sort(self) -> str:
        key = self.key()
        return self.e.one_of(
            lambda: f"{self.scan()} ORDER BY {key} DESC, x.id LIMIT 4",
            lambda: f"SELECT DISTINCT ON ({key}) x.t, {self.e.several()} {self.rows()}",
            lambda: f"SELECT {key} {self.rows()} "
                    f"{self.random.choice(['UNION', 'UNION ALL', 'INTERSECT', 'EXCEPT ALL'])} "
                    f"SELECT {key} {self.rows()}")

    def cte(self) -> str:
        return self.e.one_of(
            lambda: f"WITH c AS MATERIALIZED (SELECT * {self.rows()}) "
                    f"SELECT {self.e.several()} FROM c x JOIN c y USING (id)",
            lambda: f"WITH RECURSIVE c AS (SELECT x.d, x.t, 0 AS level {self.rows()} UNION ALL "
                    "SELECT CASE WHEN level = 0 THEN d ELSE d -> 'a' END, substr(t, level * 900), "
                    "level + 1 FROM c WHERE d ? 'a') SELECT d ->> 's', right(t, 4) FROM c")

    def subplan(self) -> str:
        e = self.e
        return e.one_of(
            lambda: f"SELECT {e.any('text')} IN (SELECT {e.any('text')} {self.rows()}) "
                    f"{self.rows()}",
            lambda: f"SELECT (SELECT {e.any()} FROM docs y WHERE y.id = x.id + 1 "
                    f"AND right(y.t, 1) <> right(x.t, 1)), {e.any()} AS c {self.rows()}",
            lambda: f"SELECT right((SELECT x.t {self.rows()} LIMIT 1), x.n), {e.any()} AS c "
                    f"{self.rows()}",
            lambda: f"SELECT x.id, y.* FROM (SELECT * {self.rows()}) x, LATERAL "
                    f"(SELECT {e.several()} FROM generate_series(1, 2) OFFSET 0) y",
            lambda: f"SELECT {e.any()} FROM docs x WHERE left(d ->> 's', 5) < 'b' AND g < 2 "
                    "AND d @> '{\"a\": {}}'")

    def set_in_list(self) -> str:
        sets = [each for each in self.e.sets if not each.needs_columns]
        calls = [f"{self.e.call(function, self.random.choice([0, 0, 1]))} AS s{n}"
                 for n, function in enumerate(self.random.sample(sets, self.random.randint(1, 2)))]
        calls += ["tails(x.g)"] * (self.random.random() < 0.2)
        return (f"SELECT {', '.join(calls)}, {self.e.any('integer', 'boolean')} AS c {self.rows()} "
                f"LIMIT {self.random.choice([3, 300])}")

    def set_in_from(self) -> str:
        item = self.e.from_item(self.random.choice(self.e.sets), self.random.choice([0, 0, 1]))
        return self.random.choice([
            f"SELECT x.id, y.*, {self.e.any()} AS c FROM (SELECT * {self.rows()}) x, "
            f"LATERAL (SELECT count(*), md5(string_agg(f::text, '')) FROM {item}) y",
            f"SELECT x.id, f.* FROM (SELECT * {self.rows()}) x, "
            f"ROWS FROM (md5(x.t), coalesce({self.e.any()})) WITH ORDINALITY f"])

    def query(self) -> str:
        return self.random.choice([self.whole_rows, *self.queries])()

    def cursor(self) -> list[Step]:
        random = self.random
        scroll, hold = random.random() < 0.5, random.random() < 0.4
        moves = ["FETCH 1 c", "FETCH 2 c", "FETCH ALL c", "MOVE 1 c"] * 2 + [
            "SAVEPOINT s; FETCH 1 c; ROLLBACK TO s", "SET pglz.accelerate = off",
            "SET pglz.cache_size = 0", "FETCH 1 other",
            "COMMIT; BEGIN" if hold else "FETCH 0 other"]
        moves += ["FETCH BACKWARD 2 c", "FETCH LAST c", "FETCH ABSOLUTE 2 c"] * 2 * scroll
        return [Step("BEGIN"), Step(f"DECLARE other SCROLL CURSOR WITH HOLD FOR {self.scan()}"),
                Step(f"DECLARE c {random.choice(['', 'BINARY'])} {'' if scroll else 'NO'} SCROLL "
                     f"CURSOR {'WITH HOLD' * hold} FOR {self.query()}"),
                *(Step(move) if ";" in move else self.sent(move)
                  for move in random.choices(moves, k=6))]

    def prepared(self) -> list[Step]:
        mode = self.random.choice(["force_generic_plan", "auto"])
        steps = [Step(f"SET plan_cache_mode = {mode}"),
                 Step(f"PREPARE p (integer) AS SELECT * FROM ({self.scan()}) q, docs x "
                      "WHERE x.id = q.id AND length(x.t) > $1")]
        for setting in self.random.choices(["on", "on", "off"], k=3):
            steps += [Step(f"SET pglz.accelerate = {setting}"),
                      self.sent(f"EXECUTE p({self.random.choice([0, 3000])})")]
        return steps

    def copy_options(self) -> str:
        return self.random.choice(self.random.choice([COPY_OPTIONS[:5], COPY_OPTIONS]))

    def copy_table(self) -> list[Step]:
        random = self.random
        table = random.choice(["parent", "child"] * 8 + [
            "docs", "guarded", "part1", "parted", "viewed", "kept", "absent", "docs_id_seq"])
        names = random.sample(["id", *COLUMNS], 2) + random.choice(
            [[]] * 9 + [["t", "t"], ["made"], ["added"], ["ctid"], ["dropped"]])
        role = random.choice(["postgres"] * 5 + ["reader"])
        if role == "reader":
            table, names = random.choice(["docs", "guarded", table]), ["t", names[0]]
        columns = random.choice(["", f"({', '.join(names)})", f"({names[0]})"])
        target = random.choice(["STDOUT"] * 9 + ["'relative'"])
        return [*self.perhaps_begin(), Step(f"SET ROLE {role}"),
                self.sent(f"COPY {table} {columns} TO {target} {self.copy_options()}", True)]

    def copy_query(self) -> list[Step]:
        query = self.whole_rows() if self.reads_damage else self.query()
        return [*self.perhaps_begin(),
                self.sent(f"COPY ({query}) TO STDOUT {self.copy_options()}", True)]

    def copy_to_file(self) -> list[Step]:
        file = f"'{os.environ['PGSCRATCH']}/copied'"
        source = self.random.choice(["child", f"({self.query()})"])
        return [Step(f"COPY {source} TO {file} {self.copy_options()}; "
                     f"SELECT md5(pg_read_binary_file({file}))")]

    def other_code(self) -> list[Step]:
        """It reports the locks and pins that are held between two reads of a row."""
        return [self.sent(f"SELECT {self.e.several()}, held_of_toast(), {self.e.any()} "
                          f"{self.rows()}")]

    def row_security(self) -> list[Step]:
        table = self.random.choice(["guarded", "guarded", "guarded", "viewed", "docs"])
        outputs = self.e.several().replace("in_plpgsql", "in_sql")
        return [Step("SET ROLE reader"), self.sent(f"SELECT x.t, {outputs} {self.rows(table)}")]

    def refill(self) -> Step:
        return Step("TRUNCATE written, audit; INSERT INTO written SELECT * FROM docs "
                    f"WHERE g = {self.random.randrange(GROUPS - 1)}")

    def change(self) -> str:
        e = self.e
        return e.one_of(lambda: f"t = {e.any('text')}, b = {e.any('bytea')}",
                        lambda: f"d = {e.any('jsonb')}, n = length(x.t)",
                        lambda: f"d['a']['new'] = {e.any('jsonb')}, v = x.t")

    def write(self) -> list[Step]:
        e = self.e
        returning = f"RETURNING x.t, {e.several()}"
        update = f"UPDATE written x SET {self.change()} WHERE {e.any('boolean')} OR x.id % 2 = 0"
        writes = [
            f"{update} {returning}",
            f"WITH changed AS ({update} {returning}) SELECT * FROM changed LIMIT 1",
            f"DELETE FROM written x WHERE {e.any('boolean')} {returning}",
            f"INSERT INTO written AS x (id, t, b, d) SELECT x.id + 1, {e.any('text')}, x.b, "
            f"{e.any('jsonb')} {self.rows()} ON CONFLICT (id) DO UPDATE SET {self.change()} "
            f"WHERE right(excluded.t, 1) <> 'a' {returning}",
            f"CREATE TEMP TABLE made AS SELECT x.t, {e.any('text')} AS c {self.rows()}; "
            "SELECT md5(t || c), pg_column_size(t), pg_column_size(c) FROM made; DROP TABLE made"]
        if self.version >= 15:
            writes.append("MERGE INTO written x USING docs y ON x.id = y.id "
                          f"WHEN MATCHED AND {e.any('boolean')} THEN UPDATE SET {self.change()} "
                          "WHEN MATCHED AND right(y.t, 1) = ' ' THEN DELETE")
        write = self.random.choice(writes)
        return [self.refill(), Step(write) if "TEMP" in write else self.sent(write), Step(WRITTEN),
                Step("SELECT note, pg_column_size(whole) FROM audit")]

    def concurrent_update(self) -> list[Step]:
        condition = f"{self.e.any('boolean')} OR x.id % 2 = 0"
        statement = self.random.choice([
            f"UPDATE written x SET {self.change()} WHERE {condition} RETURNING {self.e.several()}",
            f"SELECT x.t, {self.e.several()} FROM written x WHERE {condition} FOR UPDATE"])
        rival = "UPDATE written SET t = reverse(t), d = d - 'b', b = b || b WHERE id % 3 > 0"
        return [self.refill(), Step(statement, rival=rival), Step(WRITTEN)]

    def function_loop(self) -> list[Step]:
        """Each round commits, or rolls a subtransaction back, while the query is open."""
        between = self.random.choice([
            "COMMIT;", "BEGIN PERFORM 1 / 0; EXCEPTION WHEN division_by_zero THEN END;"])
        return [Step(f"DO $do$ DECLARE r record; BEGIN FOR r IN {self.query()} LOOP {between} "
                     "RAISE NOTICE '% %', md5(r::text), pg_column_size(r); END LOOP; END $do$")]

    def explain(self) -> list[Step]:
        return [Step(f"EXPLAIN (VERBOSE) {self.query()}")]
