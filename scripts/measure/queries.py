"""Unchanged queries on large values, with and without pglz.accelerate, on a stock server."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass

from .columns import KEYS, Columns
from .common import KB, MB, Failure, Plan, print_table, progress, ratio
from .servers import Cluster, Session, stock_server

TABLE_SIZE = 16 * MB
FETCH_ROWS = 100
FORCED_JIT = ["jit=on", "jit_above_cost=0"]
# For the table that doesn't fit in the server's buffers.
LARGE_TABLE_SIZE = 64 * MB
SMALL_BUFFERS = 2 * MB


@dataclass(frozen=True)
class Query:
    title: str
    column_type: str
    # In these commands for psql, {table} is the table and {middle} is half a value's size.
    commands: str
    needs_jit: bool = False

    def on(self, table: str, kilobytes: int) -> str:
        size = kilobytes * KB
        return self.commands.format(table=table, middle=size // 2, fetches=(
            f"FETCH {FETCH_ROWS} c;" * (TABLE_SIZE // size // FETCH_ROWS + 1)))


def digest(*expressions: str) -> str:
    """A query whose short answer depends on every result."""
    return f"SELECT sum({' # '.join(f'hashtext({each})' for each in expressions)}) FROM {{table}};"


def count(condition: str) -> str:
    return f"SELECT count(*) FROM {{table}} WHERE {condition};"


LOOK_UPS = [f"v ->> '{key}'" for key in KEYS]
QUERIES = {
    "five-keys": Query("Five key look-ups in a row", "jsonb", digest(*LOOK_UPS)),
    "five-keys-jit": Query("The same under forced JIT", "jsonb", "BEGIN;" + "".join(
        f"SET LOCAL {each};" for each in FORCED_JIT) + digest(*LOOK_UPS) + "COMMIT;", True),
    "early-key": Query("An early key", "jsonb", digest(LOOK_UPS[0])),
    "absent-key": Query("An absent key", "jsonb", count("v ->> 'absent' IS NULL")),
    "middle-key": Query("A key in the middle", "jsonb", digest(LOOK_UPS[2])),
    "last-key": Query("The last key", "jsonb", digest(LOOK_UPS[-1])),
    "contains": Query("`@>`", "jsonb", count("""v @> '{{"status": "st-7"}}'""")),
    "path": Query("`jsonb_path_query`", "jsonb",
                  "SELECT jsonb_path_query(v, '$.status') FROM {table};"),
    "right": Query("`right(v, 100)`", "text", digest("right(v, 100)")),
    "substr": Query("`substr` in the middle", "text", digest("substr(v, {middle}, 100)")),
    "left": Query("`left(v, 100)`", "text", digest("left(v, 100)")),
    "length": Query("`length`", "text", "SELECT sum(length(v)) FROM {table};"),
    "like": Query("LIKE", "text", count("v LIKE '%question of%'")),
    "select": Query("`SELECT v`", "text", "SELECT v FROM {table};"),
    "fetch": Query("FETCH", "text",
                   "BEGIN; DECLARE c CURSOR FOR SELECT v FROM {table}; {fetches} COMMIT;"),
    "copy": Query("COPY TO", "text", "COPY {table} TO STDOUT;"),
}


def has_jit(cluster: Cluster) -> bool:
    return cluster.with_settings(*FORCED_JIT).sql("SELECT pg_jit_available()") == "t"


def checked_run(session: Session, commands: str, expected: bytes) -> Callable[[], float]:
    """Makes a function that returns runs a second of the backend's processor time."""
    def measure() -> float:
        start = session.processor_seconds()
        answer = session.ask(commands)
        seconds = session.processor_seconds() - start
        if answer != expected:
            raise Failure(f"the answer differs from the stock server's: {commands}")
        return 1 / seconds

    return measure


def picked(plan: Plan, columns: Columns, jit: bool) -> Iterator[tuple[str, list[Query]]]:
    for column_type in "jsonb", "text":
        queries = [query for name, query in QUERIES.items() if plan.picks(name)
                   and query.column_type == column_type and (jit or not query.needs_jit)]
        if queries and not columns.has(column_type):
            progress(f"no column can be loaded as {column_type}, so its queries are left out")
        elif queries:
            yield column_type, queries


def measure(plan: Plan, stock: Session, accelerated: Session,
            commands: dict[str, str]) -> dict[str, float]:
    """`commands` holds the query for each method's table."""
    contenders = {}
    answers = {method: stock.ask(each) for method, each in commands.items()}
    # Rows of other sizes fill the pages in another order.
    if len({tuple(sorted(answer.splitlines())) for answer in answers.values()}) > 1:
        raise Failure(f"the answer depends on the method: {commands}")
    for method, each in commands.items():
        contenders[f"stock {method}"] = checked_run(stock, each, answers[method])
        contenders[f"accelerated {method}"] = checked_run(accelerated, each, answers[method])
    return plan.best_rates(contenders)


def report(plan: Plan, results: dict[str, list[dict[str, float]]], has_lz4: bool) -> None:
    columns = {"Accelerated pglz": ("accelerated pglz", "stock pglz")}
    if has_lz4:
        columns = {"Stock lz4": ("stock lz4", "stock pglz"), **columns,
                   "Accelerated lz4": ("accelerated lz4", "stock pglz"),
                   "Accelerated lz4, x stock lz4": ("accelerated lz4", "stock lz4")}
    print_table(f"Queries on values of {' / '.join(map(str, plan.sizes))} KB: the backend's "
                "processor time on stock pglz, and the others' speed as multiples of that.",
                ["Query", "Stock pglz, ms", *columns],
                [[title, " / ".join(ratio(1000 / rates["stock pglz"]) for rates in sizes),
                  *(" / ".join(ratio(rates[rival] / rates[base]) for rates in sizes)
                    for rival, base in columns.values())] for title, sizes in results.items()])


def run(plan: Plan) -> None:
    columns = Columns(plan.columns)
    results: dict[str, list[dict[str, float]]] = {}
    with (stock_server(plan) as cluster, closing(Session(cluster)) as stock,
          closing(Session(cluster.accelerated())) as accelerated):
        methods = cluster.sql("SELECT unnest(enumvals) FROM pg_settings "
                              "WHERE name = 'default_toast_compression'").split()
        for column_type, queries in picked(plan, columns, has_jit(cluster)):
            for size in plan.sizes:
                progress(f"queries: {column_type} of {size} KB")
                tables = columns.load(cluster, column_type, size, TABLE_SIZE, methods)
                with plan.timing():
                    for query in queries:
                        results.setdefault(query.title, []).append(measure(
                            plan, stock, accelerated,
                            {method: query.on(table, size) for method, table in tables.items()}))
    report(plan, results, "lz4" in methods)


def buffers_read(cluster: Cluster, query: str) -> int:
    """In a second run, when the catalogs have been read."""
    with closing(Session(cluster)) as session:
        session.ask(query)
        explained = session.ask(f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {query}")
    return int(json.loads(explained)[0]["Plan"]["Shared Read Blocks"])


def run_buffers(plan: Plan) -> None:
    columns = Columns(plan.columns)
    size = max(plan.sizes)
    rows = []
    with stock_server(plan, [f"shared_buffers={SMALL_BUFFERS // KB}kB"]) as stock:
        accelerated = stock.accelerated()
        for column_type, queries in picked(plan, columns, jit=False):
            progress(f"buffers: {column_type}")
            table = columns.load(stock, column_type, size, LARGE_TABLE_SIZE, ["pglz"])["pglz"]
            stored = int(stock.sql(f"SELECT pg_table_size('{table}')"))
            if stored <= SMALL_BUFFERS:
                raise Failure(f"{table} compresses so well that it fits in the buffers")
            # EXPLAIN doesn't send rows, so it says nothing of the queries that only do that.
            for query in (each for each in queries if each.commands.startswith(
                    ("SELECT sum", "SELECT count"))):
                text = query.on(table, size)
                if accelerated.sql(text) != stock.sql(text):
                    raise Failure(f"the answer differs from the stock server's: {text}")
                rows.append([query.title, ratio(stored / MB),
                             *(str(buffers_read(each, text)) for each in (stock, accelerated))])
    print_table(f"Buffers read, with values of {size} KB and {SMALL_BUFFERS // MB} MB of "
                "shared buffers.", ["Query", "Table, MB", "Stock", "Accelerated"], rows)
