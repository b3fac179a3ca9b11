#!/usr/bin/env python3
"""Shows how the command's time and peak memory grow, from a value of 10 MB to the largest.

Every output is checked. Needs GNU time, and 4 GB in FOLDER.
"""

from __future__ import annotations

import argparse
import filecmp
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peak_memory import MAX_VALUE_SIZE, make_block

SIZES = [10_000_000, 100_000_000, MAX_VALUE_SIZE]
LEVELS = ["fast", "best", "postgres", "balanced"]
SLICE_SIZE = 100
ROUNDS = 3


def measure(arguments: list[str]) -> tuple[float, float]:
    """Returns the best time in seconds and the peak memory in MB. It writes to the file "out"."""
    times = []
    for _ in range(ROUNDS):
        Path("out").unlink(missing_ok=True)
        with open("out", "wb") as output:
            start = time.perf_counter()
            subprocess.run(["time", "-f", "%M", "-o", "peak", *arguments], stdout=output,
                           check=True)
            times.append(time.perf_counter() - start)
    return min(times), int(Path("peak").read_text()) * 1024 / 1e6


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"{what} wrote the wrong bytes")


def measure_size(command: str, text: bytes, size: int) -> dict[str, tuple[float, float]]:
    with open("value", "wb") as value:
        for at in range(0, size, len(text)):
            value.write(text[:size - at])
    costs = {}

    def run(name: str, *arguments: str) -> None:
        costs[name] = measure([command, *arguments])

    for level in LEVELS:
        run(f"compress, {level}", "compress", "--level", level, "value")
        os.replace("out", "datum")
        run("decompress", "decompress", "datum")
        require(filecmp.cmp("out", "value", shallow=False), f"level {level} or decompress")
    costs["decompress"] = costs.pop("decompress")
    run("verify", "verify", "datum")
    run("index", "index", "datum")
    os.replace("out", "index")
    for name, offset in (("middle", size // 2), ("end", size - SLICE_SIZE), ("indexed", size // 2)):
        flags = ["--index=index"] if name == "indexed" else []
        run(f"slice, {name}", "slice", "datum", f"--offset={offset}", f"--length={SLICE_SIZE}",
            *flags)
        expected = (text * 2)[offset % len(text):][:SLICE_SIZE]
        require(Path("out").read_bytes() == expected, "slice")
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", default="build/bin/pglz")
    parser.add_argument("--folder", help="for the files; by default the temporary folder")
    options = parser.parse_args()
    command = os.path.abspath(options.command)
    text, _ = make_block(command, 1_000_000)
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        os.chdir(folder)
        columns = [measure_size(command, text, size) for size in SIZES]

    sizes = [f"{size / 1e6:,.0f} MB" for size in SIZES]
    print("| Run |", " | ".join([f"ms, {size}" for size in sizes]
                                + [f"Peak MB, {size}" for size in sizes]), "|")
    print("|---|" + "--:|" * 2 * len(SIZES))
    for name in columns[0]:
        print(f"| {name} |", " | ".join([f"{costs[name][0] * 1000:,.0f}" for costs in columns]
                                        + [f"{costs[name][1]:,.0f}" for costs in columns]), "|")


if __name__ == "__main__":
    main()
