"""Queries that need a part of each large value, or need it several times."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from .columns import KEYS, Columns
from .common import KB, Failure, Plan, print_table, progress, ratio
from .servers import METHODS, Cluster, Session, stock_server

FORCED_JIT = ["jit=on", "jit_above_cost=0"]


@dataclass(frozen=True)
class Query:
    title: str
    column_type: str
    # In these commands for psql, {table} is the table and {middle} is half a value's size.
    commands: str


def digest(*expressions: str) -> str:
    """A query whose short answer depends on every result."""
    return f"SELECT sum({' # '.join(f'hashtext({each})' for each in expressions)}) FROM {{table}};"


def count(condition: str) -> str:
    return f"SELECT count(*) FROM {{table}} WHERE {condition};"


LOOK_UPS = [f"v ->> '{key}'" for key in KEYS]
QUERIES = {
    "five-keys": Query("Five key look-ups in a row", "jsonb", digest(*LOOK_UPS)),
    "early-key": Query("An early key", "jsonb", digest(LOOK_UPS[0])),
    "absent-key": Query("An absent key", "jsonb", count("v ->> 'absent' IS NULL")),
    "last-key": Query("The last key", "jsonb", digest(LOOK_UPS[-1])),
    "right": Query("`right(v, 100)`", "text", digest("right(v, 100)")),
    "substr": Query("`substr` in the middle", "text", digest("substr(v, {middle}, 100)")),
    "left": Query("`left(v, 100)`", "text", digest("left(v, 100)")),
    "length": Query("`length`", "text", "SELECT sum(length(v)) FROM {table};"),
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


def measure(plan: Plan, stock: Session, accelerated: Session,
            commands: dict[str, str]) -> dict[str, float]:
    """`commands` holds the query for each method's table."""
    contenders = {}
    answers = {method: stock.ask(each) for method, each in commands.items()}
    # Rows of other sizes fill the pages in another order. json_agg gives each a line too.
    if len({tuple(sorted(line.strip(b"[], ") for line in answer.splitlines()))
            for answer in answers.values()}) > 1:
        raise Failure(f"the answer depends on the method: {commands}")
    for method, each in commands.items():
        contenders[f"stock {method}"] = checked_run(stock, each, answers[method])
        contenders[f"accelerated {method}"] = checked_run(accelerated, each, answers[method])
    return plan.best_rates(contenders)


def report(plan: Plan, checksums: str, results: dict[str, list[dict[str, float]]]) -> None:
    columns = {"Stock lz4": ("stock lz4", "stock pglz"),
               "Accelerated pglz": ("accelerated pglz", "stock pglz"),
               "Accelerated pglz, x stock lz4": ("accelerated pglz", "stock lz4"),
               "Accelerated lz4, x stock lz4": ("accelerated lz4", "stock lz4")}
    print_table(f"Partial reads of values of {' / '.join(map(str, plan.sizes))} KB, checksums "
                f"{checksums}: the backend's processor time on stock pglz, and the others' speed "
                "as multiples of it.", ["Query", "Stock pglz, ms", *columns],
                [[title, " / ".join(ratio(1000 / rates["stock pglz"]) for rates in sizes),
                  *(" / ".join(ratio(rates[rival] / rates[base]) for rates in sizes)
                    for rival, base in columns.values())] for title, sizes in results.items()])


def run_with(plan: Plan, columns: Columns, checksums: str) -> None:
    results: dict[str, list[dict[str, float]]] = {}
    with (stock_server(plan, checksums) as cluster, closing(Session(cluster)) as stock,
          closing(Session(cluster.accelerated())) as accelerated):
        for column_type in filter(columns.has, ["jsonb", "text"]):
            queries = [query for name, query in QUERIES.items()
                       if plan.picks(name) and query.column_type == column_type]
            for size in plan.sizes if queries else []:
                progress(f"partial: {column_type} of {size} KB, checksums {checksums}")
                tables = columns.load(cluster, column_type, size, plan.table_size, METHODS)
                for query in queries:
                    results.setdefault(query.title, []).append(measure(plan, stock, accelerated, {
                        method: query.commands.format(table=table, middle=size * KB // 2)
                        for method, table in tables.items()}))
    report(plan, checksums, results)


def run(plan: Plan) -> None:
    columns = Columns(plan.columns)
    for checksums in plan.checksums:
        run_with(plan, columns, checksums)
