"""Export and import of compressed values with COPY."""

import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import geometric_mean

from .common import KB, MB, Failure, Plan, as_text, binary_copy, print_table, progress, ratio
from .servers import BALANCED, DROPIN, STOCK, Cluster, Session, rebuilt_servers

TABLE_SIZE = 2 * MB
TEXT_ROW_SIZE = 32 * KB
FORMATS = ["text", "csv", "binary"]
MAX_CLIENTS = 10
# The number of clients, and whether they use TCP.
LOADS = [(count, tcp) for tcp in (False, True) for count in (1, 3, MAX_CLIENTS)]
# Keeps a session's commands within a pipe's buffer.
MAX_REPEATS = 400
DIGEST = "SELECT md5(string_agg(md5(v), '' ORDER BY md5(v))) FROM {}"

Sessions = dict[tuple[str, bool], list[Session]]


@dataclass(frozen=True)
class Operation:
    name: str
    # For psql. Each client has a number, and imports into a table of its own.
    command: str
    rivals: Sequence[str]

    @property
    def imports(self) -> bool:
        return "{client}" in self.command


@dataclass
class Outcome:
    """Of one operation on one table: stock MB/s and a rival's gain, under each of the LOADS."""
    stock: list[float]
    gains: list[float]


def operations(folder: Path) -> list[Operation]:
    exports = [Operation(f"`COPY {shown} TO`, {form}",
                         f"\\copy {source} TO '/dev/null' (FORMAT {form})", [DROPIN])
               for shown, source in [("t", "t"), ("(SELECT)", "(SELECT v FROM t)")]
               for form in FORMATS]
    return exports + [Operation(f"`COPY FROM`, {form}",
                                f"\\copy import{{client}} FROM '{folder / form}' (FORMAT {form})",
                                [DROPIN, BALANCED]) for form in FORMATS]


def repeated(*pattern: bytes) -> list[bytes]:
    return list(pattern) * max(1, TABLE_SIZE // sum(map(len, pattern)))


def tables(plan: Plan) -> dict[str, list[bytes]]:
    text = next(filter(None, (as_text(file.read_bytes()) for file in plan.files)), None)
    if text is None:
        raise Failure("the copy experiment needs a text file among the inputs")
    pieces = cycle(text[at:at + TEXT_ROW_SIZE] for at in range(0, len(text), TEXT_ROW_SIZE))
    return {"Real text": [next(pieces).encode() for _ in range(TABLE_SIZE // TEXT_ROW_SIZE)],
            "100 B": repeated(b"x" * 100),
            "1 KB, 10 KB": repeated(b"x" * KB, b"x" * 10 * KB),
            "1 KB, 1 MB": repeated(b"x" * KB, b"x" * MB),
            "1 MB": repeated(b"x" * MB),
            "50 KB of a word": repeated(b"word " * (10 * KB))}


def together(sessions: Sequence[Session], command: str, repeats: int = 1) -> float:
    """Seconds until every session has run the command that many times."""
    start = time.perf_counter()
    for client, session in enumerate(sessions):
        session.send("\n".join([command.format(client=client)] * repeats))
    for session in sessions:
        session.wait()
    return time.perf_counter() - start


def tables_per_second(sessions: Sequence[Session], operation: Operation, repeats: int) -> float:
    seconds = together(sessions, operation.command, repeats)
    if operation.imports:
        together(sessions, "TRUNCATE import{client};")
    return len(sessions) * repeats / seconds


def load(running: dict[str, Cluster], rows: list[bytes], folder: Path) -> None:
    """Fills t on every server, writes the files to import, and checks that all agree."""
    for cluster in running.values():
        cluster.sql("TRUNCATE t")
        cluster.sql("COPY t FROM STDIN (FORMAT binary)", binary_copy(rows))
        cluster.sql("VACUUM t")
    for form in FORMATS:
        running[DROPIN].sql(f"\\copy t TO '{folder / form}' (FORMAT {form})")
    expected = running[STOCK].sql(DIGEST.format("t"))
    for cluster in running.values():
        for form in FORMATS:
            cluster.sql(f"\\copy import0 FROM '{folder / form}' (FORMAT {form})")
            if cluster.sql(DIGEST.format("import0") + "; TRUNCATE import0") != expected:
                raise Failure(f"{cluster.name} changed the values of a {form} import")
        cluster.sql("CHECKPOINT")


def measure(plan: Plan, sessions: Sessions, operation: Operation,
            megabytes: float) -> dict[str, Outcome]:
    outcomes = {f"{operation.name}{', balanced' if rival == BALANCED else ''}": Outcome([], [])
                for rival in operation.rivals}
    rate = tables_per_second(sessions[STOCK, False][:1], operation, 1)
    for count, tcp in LOADS:
        repeats = min(MAX_REPEATS, max(1, round(rate * plan.seconds / plan.rounds / count)))
        rates = plan.best_rates({
            server: partial(tables_per_second, sessions[server, tcp][:count], operation, repeats)
            for server in [STOCK, *operation.rivals]})
        rate = rates[STOCK]
        for rival, outcome in zip(operation.rivals, outcomes.values()):
            outcome.stock.append(rate * megabytes)
            outcome.gains.append(rates[rival] / rate)
    return outcomes


def report(results: dict[str, dict[str, Outcome]]) -> None:
    names = list(next(iter(results.values())))
    print_table("COPY on the drop-in, as multiples of stock: geometric means over all loads.",
                ["Operation", *results],
                [[name, *(ratio(geometric_mean(table[name].gains)) for table in results.values())]
                 for name in names])
    for title, table in results.items():
        print_table(f"COPY, {title}: by number of clients and transport.",
                    ["Operation", "Stock MB/s, 1 Unix",
                     *(f"{count} {'TCP' if tcp else 'Unix'}" for count, tcp in LOADS)],
                    [[name, f"{outcome.stock[0]:.0f}", *map(ratio, outcome.gains)]
                     for name, outcome in table.items()])


def run(plan: Plan) -> None:
    contents = tables(plan)
    results: dict[str, dict[str, Outcome]] = {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pglz-", dir="/tmp")))
        running = stack.enter_context(rebuilt_servers(plan, [STOCK, DROPIN, BALANCED], tcp=True))
        sessions: Sessions = {
            (name, tcp): [stack.enter_context(closing(Session(cluster, tcp)))
                          for _ in range(MAX_CLIENTS)]
            for name, cluster in running.items() for tcp in (False, True)}
        for name, cluster in running.items():
            cluster.sql("CREATE TABLE t (v text)")
            together(sessions[name, False], "CREATE TABLE import{client} (v text);")
            together(sessions[name, True], "TRUNCATE import{client};")

        for title, rows in contents.items():
            progress(f"copy: {title}")
            load(running, rows, folder)
            results[title] = {}
            for operation in operations(folder):
                results[title] |= measure(plan, sessions, operation, sum(map(len, rows)) / 1e6)
    report(results)
