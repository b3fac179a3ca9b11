"""100-byte reads at the start, middle and end of large values, by one pgbench client."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from statistics import geometric_mean

from .common import (Failure, Plan, as_text, binary_copy, one_processor, print_table, progress,
                     ratio)
from .servers import DROPIN, STOCK, Cluster, rebuilt_servers, stock_server

LENGTH = 100
PLACES = ["start", "middle", "end"]
# At the start the contenders differ by less than the noise, unless turns are many and short.
START_ROUNDS_FACTOR = 5

Rates = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Contender:
    cluster: Cluster
    function: str


def checked_read(plan: Plan, cluster: Cluster, call: str,
                 expected: bytes | str) -> Callable[[], float]:
    wanted = expected.encode() if isinstance(expected, str) else expected
    answer = f"convert_to({call}, 'UTF8')" if isinstance(expected, str) else call
    if cluster.sql(f"SELECT encode({answer}, 'hex') FROM value") != wanted.hex():
        raise Failure(f"{cluster.name} gives a wrong answer to {call}")
    return cluster.pgbench(2 * plan.seconds / plan.rounds, "--file=-",
                           script=f"SELECT {call} FROM value")


def measure_value(plan: Plan, contenders: Mapping[str, Contender], value: bytes | str) -> Rates:
    kind, data = ("text", value.encode()) if isinstance(value, str) else ("bytea", value)
    for cluster in {each.cluster.scratch: each.cluster for each in contenders.values()}.values():
        cluster.sql(f"DROP TABLE IF EXISTS value; CREATE TABLE value (v {kind} COMPRESSION pglz)")
        cluster.sql("COPY value FROM STDIN (FORMAT binary)", binary_copy([data]))
        cluster.sql("VACUUM value")
    last = max(0, len(value) - LENGTH)
    rates = {}
    for place, offset in zip(PLACES, [0, last // 2, last]):
        turns = replace(plan, rounds=plan.rounds * START_ROUNDS_FACTOR) if offset == 0 else plan
        rates[place] = turns.best_rates({
            name: checked_read(turns, each.cluster,
                               f"{each.function}(v, {offset + 1}, {LENGTH})",
                               value[offset:offset + LENGTH])
            for name, each in contenders.items()})
    return rates


def report(kind: str, results: list[tuple[str, bool, Rates]]) -> None:
    names = list(results[0][2][PLACES[0]])
    columns = [(rival, place) for rival in names[1:] for place in PLACES]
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
                ["File", *(f"{name} {place}" for name in names for place in PLACES)], rows)


def compare(plan: Plan, stock: Cluster, rival_name: str, rival: Cluster) -> None:
    contenders = {"stock": Contender(stock, "substr"), rival_name: Contender(rival, "substr"),
                  "`pglz_substr`": Contender(stock, "pglz_substr")}
    stock.sql("CREATE EXTENSION pglz")
    results: dict[str, list[tuple[str, bool, Rates]]] = {}
    for file in plan.files:
        data = file.read_bytes()
        values: dict[str, bytes | str | None] = {"bytea": data, "UTF-8 text": as_text(data)}
        for kind, value in values.items():
            if not value:
                continue
            progress(f"slices: {file.name} as {kind}")
            rates = measure_value(plan, contenders, value)
            method = stock.sql("SELECT pg_column_compression(v) FROM value")
            results.setdefault(kind, []).append((file.name, method == "pglz", rates))
    for kind, of_kind in results.items():
        report(kind, of_kind)


def run_dropin(plan: Plan) -> None:
    with one_processor(), rebuilt_servers(plan, [STOCK, DROPIN]) as running:
        compare(plan, running[STOCK], "drop-in", running[DROPIN])


def run_accelerated(plan: Plan) -> None:
    for checksums in plan.checksums:
        with one_processor(), stock_server(plan, checksums) as stock:
            compare(plan, stock, f"accelerated (checksums {checksums})", stock.accelerated())
