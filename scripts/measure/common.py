"""What the experiments share: their plan, taking turns, and printing."""

import os
import struct
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

KB = 1024
MB = 1024 * KB


class Failure(Exception):
    """A command failed, or a server gave a wrong answer."""


@dataclass(frozen=True)
class Plan:
    # The folder of rebuilt servers, and the build folder of the extension.
    servers: Path | None
    build: Path | None
    # Large values, and the values of each column.
    files: list[Path]
    columns: list[list[Path]]
    # The queries that were picked, if any were, and the sizes of values in KB.
    queries: list[str]
    sizes: list[int]
    seconds: float
    rounds: int
    # The raw size of a table, and the clusters' choices of checksums.
    table_size: int
    checksums: list[str]

    def picks(self, query: str) -> bool:
        return not self.queries or query in self.queries

    def best_rates(self, contenders: Mapping[str, Callable[[], float]]) -> dict[str, float]:
        """Runs the contenders in turn, each round starting with another, and keeps their best."""
        names = list(contenders)
        best = dict.fromkeys(names, 0.0)
        for first in range(self.rounds):
            for turn in range(len(names)):
                name = names[(first + turn) % len(names)]
                best[name] = max(best[name], contenders[name]())
        return best


@contextmanager
def one_processor() -> Iterator[None]:
    """Client and server never run at once, and waking another processor takes a varying time."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def as_text(data: bytes) -> str | None:
    """None if it isn't text. A few bytes that aren't UTF-8 are replaced."""
    if not data or b"\0" in data:
        return None
    text = data.decode(errors="replace")
    return text if text.count("\ufffd") * 1000 < len(text) else None


def binary_copy(values: Iterable[bytes]) -> bytes:
    """Rows of one column in COPY's binary format."""
    rows = b"".join(struct.pack(">hi", 1, len(value)) + value for value in values)
    return b"PGCOPY\n\xff\r\n\0" + bytes(8) + rows + struct.pack(">h", -1)


def progress(message: str) -> None:
    print(f"==> {message}", file=sys.stderr, flush=True)


def ratio(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def print_table(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    if not rows:
        return
    print(f"{title}\n")
    for row in heads, ["---"] + ["---:"] * (len(heads) - 1), *rows:
        print("| " + " | ".join(row) + " |")
    print(flush=True)
