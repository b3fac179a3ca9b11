"""100-byte reads at the start, middle and end of large values, by one pgbench client."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean, geometric_mean

from .cluster import DROPIN, STOCK, Cluster, clusters
from .common import Failure, Plan, as_text, binary_copy, print_table, progress, ratio

LENGTH = 100
PLACES = ["start", "middle", "end"]
CONTENDERS = {"stock": (STOCK, "substr"), "drop-in": (DROPIN, "substr"),
              "`pglz_substr`": (STOCK, "pglz_substr")}
RIVALS = list(CONTENDERS)[1:]
# A session's first transaction fills its caches and loads the extension.
WARM_UP = 1
# At the start the contenders differ by less than the noise, unless turns are many and short.
START_ROUNDS_FACTOR = 5

Rates = dict[str, dict[str, float]]


@contextmanager
def one_processor() -> Iterator[None]:
    """Client and server never run at once, and waking another processor takes a varying time."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def pgbench(cluster: Cluster, query: str, transactions: int) -> float:
    """Transactions a second."""
    cluster.client("pgbench", "--no-vacuum", "--file=-", "--log", "--log-prefix=latencies",
                   f"--transactions={WARM_UP + transactions}", data=query.encode())
    log: Path = next(cluster.home.glob("latencies.*"))
    microseconds = [int(line.split()[2]) for line in log.read_text().splitlines()[WARM_UP:]]
    log.unlink()
    return 1e6 / fmean(microseconds)


def contender(plan: Plan, cluster: Cluster, call: str,
              expected: bytes | str) -> Callable[[], float]:
    wanted = expected.encode() if isinstance(expected, str) else expected
    answer = f"convert_to({call}, 'UTF8')" if isinstance(expected, str) else call
    if cluster.sql(f"SELECT encode({answer}, 'hex') FROM value") != wanted.hex():
        raise Failure(f"{cluster.name} gives a wrong answer to {call}")

    query = f"SELECT {call} FROM value"
    rate = pgbench(cluster, query, 2)

    def measure() -> float:
        nonlocal rate
        rate = pgbench(cluster, query, max(2, round(rate * 2 * plan.seconds / plan.rounds)))
        return rate

    return measure


def measure_value(plan: Plan, running: dict[str, Cluster], value: bytes | str) -> Rates:
    kind, data = ("text", value.encode()) if isinstance(value, str) else ("bytea", value)
    for cluster in running.values():
        cluster.sql(f"DROP TABLE IF EXISTS value; CREATE TABLE value (v {kind})")
        cluster.sql("COPY value FROM STDIN (FORMAT binary)", binary_copy([data]))
        cluster.sql("VACUUM value")
    last = max(0, len(value) - LENGTH)
    rates = {}
    for place, offset in zip(PLACES, [0, last // 2, last]):
        turns = replace(plan, rounds=plan.rounds * START_ROUNDS_FACTOR) if offset == 0 else plan
        rates[place] = turns.best_rates({
            name: contender(turns, running[server], f"{function}(v, {offset + 1}, {LENGTH})",
                            value[offset:offset + LENGTH])
            for name, (server, function) in CONTENDERS.items()})
    return rates


def report(kind: str, results: list[tuple[str, bool, Rates]]) -> None:
    columns = [(rival, place) for rival in RIVALS for place in PLACES]
    rows = []
    counted = []
    for name, compressed, rates in results:
        gains = [rates[place][rival] / rates[place]["stock"] for rival, place in columns]
        rows.append([name if compressed else f"{name} (not compressed)",
                     *(f"{rates[place]['stock']:.0f}" for place in PLACES), *map(ratio, gains)])
        if compressed:
            counted.append(gains)
    if counted:
        rows.append(["**Geometric mean of the compressed**", *[""] * len(PLACES),
                     *(f"**{ratio(geometric_mean(column))}**" for column in zip(*counted))])
    print_table(f"Slices of {kind}: stock in transactions a second, the others as multiples of it.",
                ["File", *(f"{name} {place}" for name in CONTENDERS for place in PLACES)], rows)


def run(plan: Plan) -> None:
    results: dict[str, list[tuple[str, bool, Rates]]] = {}
    with one_processor(), clusters(plan.servers, [STOCK, DROPIN]) as running:
        running[STOCK].sql("CREATE EXTENSION pglz")
        for file in plan.files:
            data = file.read_bytes()
            values: dict[str, bytes | str | None] = {"bytea": data, "UTF-8 text": as_text(data)}
            for kind, value in values.items():
                if not value:
                    continue
                progress(f"slices: {file.name} as {kind}")
                rates = measure_value(plan, running, value)
                method = running[STOCK].sql("SELECT pg_column_compression(v) FROM value")
                results.setdefault(kind, []).append((file.name, method == "pglz", rates))
    for kind, of_kind in results.items():
        report(kind, of_kind)
