"""Everyday reads of whole values, as they are in real columns, against a stock server on lz4."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import cycle, zip_longest

from .columns import Columns, load_tables
from .common import MB, Failure, Plan, print_table, progress, ratio
from .queries import Query, count, measure
from .servers import LOOPBACK, METHODS, Cluster, Session, stock_server

BASE = "stock lz4"
RIVALS = {"Stock pglz": "stock pglz", "Accelerated pglz": "accelerated pglz",
          "Accelerated lz4": "accelerated lz4"}
SELECT = "SELECT * FROM {table};"
COPY = "COPY {table} TO STDOUT;"
# A phrase of common letters that no value has.
ABSENT = "%the question of pglz%"
QUERIES = {
    "select-jsonb": Query("`SELECT *`", "jsonb", SELECT),
    "copy-jsonb": Query("COPY TO", "jsonb", COPY),
    "csv-jsonb": Query("COPY TO as CSV", "jsonb", "COPY {table} TO STDOUT (FORMAT csv);"),
    "json-agg": Query("`json_agg(row)`", "jsonb", "SELECT json_agg(t) FROM {table} t;"),
    "copy-text": Query("COPY TO", "text", COPY),
    "select-text": Query("`SELECT *`", "text", SELECT),
    "select-bytea": Query("`SELECT *`", "bytea", SELECT),
    "like": Query("LIKE, without a hit", "text", count(f"v LIKE '{ABSENT}'")),
    "ilike": Query("ILIKE, without a hit", "text",
                   count(f"v ILIKE '{ABSENT}' COLLATE \"C.utf8\"")),
    "contains": Query("`@>` with an early key", "jsonb", count("v @> $json${member}$json$")),
    "path": Query("A path with an early key", "jsonb", count("v @? $path$$.{key}$path$")),
}
DUMP = "pg_dump"
# So that starting pg_dump counts for little.
DUMP_COPIES = 4
DUMP_ROUNDS = 3
CONNECTIONS: dict[str, list[str]] = {"Unix socket": [], "loopback TCP": [f"--host={LOOPBACK}"]}
# The key that jsonb most often stores first, with one of its values if they are small.
EARLY_MEMBER = """
SELECT jsonb_build_object(key, CASE WHEN jsonb_typeof(v -> key) = 'object' THEN '{{}}'
                                    WHEN jsonb_typeof(v -> key) = 'array' THEN '[]'
                                    ELSE v -> key END)
FROM {table}, LATERAL (SELECT jsonb_object_keys(v) AS key LIMIT 1) first
WHERE jsonb_typeof(v) = 'object' ORDER BY count(*) OVER (PARTITION BY key) DESC, id LIMIT 1"""


def sources(columns: Columns, column_type: str) -> dict[str, list[bytes]]:
    """Columns of JSON differ much, so each has a table. The others take turns in one."""
    named = columns.as_they_are(column_type)
    if column_type == "jsonb" or not named:
        return named
    return {", ".join(named): [value for turn in zip_longest(*named.values()) for value in turn
                               if value is not None]}


def repeated(values: list[bytes], total: int) -> Iterator[bytes]:
    for value in cycle(values):
        yield value
        total -= len(value)
        if total <= 0:
            return


def cells(rates: dict[str, float]) -> list[str]:
    return [ratio(1000 / rates[BASE]), *(ratio(rates[each] / rates[BASE])
                                         for each in RIVALS.values())]


def dumper(cluster: Cluster, table: str, options: list[str],
           expected: list[str]) -> Callable[[], float]:
    """Makes a function that returns dumps an elapsed second."""
    if dumped_rows(cluster, table, options) != expected:
        raise Failure(f"the dump of {table} by {cluster.name} differs")

    def dump() -> float:
        start = time.perf_counter()
        cluster.client("pg_dump", f"--table={table}", "--file=/dev/null", "--no-sync", *options)
        return 1 / (time.perf_counter() - start)

    return dump


def dumped_rows(cluster: Cluster, table: str, options: list[str]) -> list[str]:
    lines = cluster.client("pg_dump", f"--table={table}", *options).split("\n")
    return sorted(line for line in lines if line[:1].isdigit())


def measure_dumps(plan: Plan, stock: Cluster, tables: dict[str, str]) -> Iterator[list[str]]:
    for table in tables.values():
        stock.sql(f"INSERT INTO {table} SELECT t.* FROM generate_series(2, {DUMP_COPIES}), "
                  f"{table} t")
        stock.sql(f"VACUUM {table}")
    expected = dumped_rows(stock, tables["lz4"], [])
    clusters = {"stock": stock, "accelerated": stock.accelerated()}
    for title, options in CONNECTIONS.items():
        yield [title, *cells(replace(plan, rounds=min(plan.rounds, DUMP_ROUNDS)).best_rates({
            f"{name} {method}": dumper(cluster, tables[method], options, expected)
            for name, cluster in clusters.items() for method in METHODS}))]


def run(plan: Plan) -> None:
    columns = Columns(plan.columns)
    rows: dict[str, list[list[str]]] = {name: [] for name in QUERIES}
    dumps = []
    with (stock_server(plan, plan.checksums[0], tcp=True) as cluster,
          closing(Session(cluster)) as stock,
          closing(Session(cluster.accelerated())) as accelerated):
        for column_type in "jsonb", "text", "bytea":
            queries = {name: query for name, query in QUERIES.items()
                       if plan.picks(name) and query.column_type == column_type}
            wants_dump = column_type == "jsonb" and plan.picks(DUMP)
            for source, values in sources(columns, column_type).items():
                if not queries and not wants_dump:
                    break
                progress(f"everyday: {source} as {column_type}")
                tables = load_tables(cluster, column_type, column_type,
                                     list(repeated(values, plan.table_size)), METHODS)
                member = cluster.sql(EARLY_MEMBER.format(table=tables["lz4"])
                                     ) if column_type == "jsonb" else ""
                key = json.dumps(next(iter(json.loads(member or '{"": 0}'))))
                for name, query in queries.items():
                    rates = measure(plan, stock, accelerated, {
                        method: query.commands.format(table=table, member=member or "{}", key=key)
                        for method, table in tables.items()})
                    rows[name].append([f"{query.title}, {column_type}", source, *cells(rates)])
                # It makes the tables larger, so it comes last.
                if wants_dump:
                    dumps += [[title, source, *figures]
                              for title, *figures in measure_dumps(plan, cluster, tables)]
    heads = ["Values", "Stock lz4, ms", *RIVALS]
    print_table(f"Everyday reads of {plan.table_size // MB} MB, checksums {plan.checksums[0]}: the "
                "backend's processor time on stock lz4, and the others' speed as multiples of it.",
                ["Query", *heads], [row for each in rows.values() for row in each])
    print_table(f"pg_dump of {DUMP_COPIES * plan.table_size // MB} MB of jsonb to /dev/null, from "
                "end to end: the elapsed time, and the others' speed as multiples of it.",
                ["Connection", *heads], dumps)
