"""Times the Python package beside the C calls that it wraps, and beside the lz4 module.

Each file is cut into values of 2 KB, and is also one large value. Every figure is the best of
several rounds, in which the candidates take turns.
"""

import argparse
import ctypes
import functools
import struct
import threading
import time
from collections.abc import Callable
from pathlib import Path

import lz4.block
import pglz

SMALL_SIZE = 2048
SMALL_COUNT = 1000
SMALL_ROUNDS = 30
LARGE_ROUNDS = 5
# Each thread decodes at least this much in a round.
THREAD_BYTES = 200 << 20

Job = Callable[[], object]


def best_times(jobs: list[Job], rounds: int) -> list[float]:
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for number, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[number] = min(best[number], time.perf_counter() - start)
    return best


def in_c(loop: Callable[..., int], inputs: list[bytes], output_size: int) -> Job:
    count = len(inputs)
    job = functools.partial(
        loop, (ctypes.c_char_p * count)(*inputs), (ctypes.c_size_t * count)(*map(len, inputs)),
        ctypes.c_size_t(count), ctypes.create_string_buffer(output_size),
        ctypes.c_size_t(output_size))
    assert job() == count
    return job


def with_size(call: Callable[[bytes, int], bytes], inputs: list[bytes],
              size: int = SMALL_SIZE) -> Job:
    def job() -> None:
        for data in inputs:
            call(data, size)
    return job


def alone(call: Callable[[bytes], bytes], inputs: list[bytes]) -> Job:
    def job() -> None:
        for data in inputs:
            call(data)
    return job


def time_small_values(data: bytes, c_loop: ctypes.CDLL) -> list[str]:
    pieces = len(data) // SMALL_SIZE
    starts = (number * pieces // SMALL_COUNT * SMALL_SIZE for number in range(SMALL_COUNT))
    values = [data[start:start + SMALL_SIZE] for start in starts]
    streams = [pglz.compress(value, "postgres") for value in values]
    datums = [struct.pack("<II", (len(stream) + 8) * 4 + 2, SMALL_SIZE) + stream
              for stream in streams]
    blocks = [lz4.block.compress(value, store_size=False) for value in values]
    times = best_times([
        in_c(c_loop.decompress_each, streams, SMALL_SIZE), with_size(pglz.decompress, streams),
        with_size(lz4.block.decompress, blocks),
        in_c(c_loop.detoast_each, datums, SMALL_SIZE), alone(pglz.detoast, datums),
        in_c(c_loop.compress_each, values, 2 * SMALL_SIZE), alone(pglz.compress, values),
        alone(lz4.block.compress, values)], SMALL_ROUNDS)
    return [f"{seconds / SMALL_COUNT * 1e9:.0f}" for seconds in times]


def in_threads(jobs: list[Job]) -> None:
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def time_large_value(data: bytes, c_loop: ctypes.CDLL) -> list[str]:
    repeats = -(-THREAD_BYTES // len(data))
    streams = [pglz.compress(data, "postgres")] * repeats
    blocks = [lz4.block.compress(data, store_size=False)] * repeats
    pairs = [[in_c(c_loop.decompress_each, streams, len(data)) for _ in range(2)],
             [with_size(pglz.decompress, streams, len(data))] * 2,
             [with_size(lz4.block.decompress, blocks, len(data))] * 2]
    times = best_times([functools.partial(in_threads, pair[:count])
                        for pair in pairs for count in (1, 2)], LARGE_ROUNDS)
    return [cell for one, two in zip(times[::2], times[1::2])
            for cell in (f"{repeats * len(data) / one / 1e6:.0f}", f"{2 * one / two:.2f}")]


def print_table(head: list[str], rows: list[list[str]]) -> None:
    print("|", " | ".join(head), "|\n|---" + "|--:" * (len(head) - 1) + "|")
    for row in rows:
        print("|", " | ".join(row), "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("c_loop", type=Path, help="what the target pglz_c_loop builds")
    parser.add_argument("files", type=Path, nargs="+", help="each of at least 2 KB")
    arguments = parser.parse_args()
    c_loop = ctypes.CDLL(arguments.c_loop.resolve())
    files = {path.name: path.read_bytes() for path in arguments.files}

    print_table(["2 KB, ns", "C", "`decompress`", "`lz4`", "C", "`detoast`", "C", "`compress`",
                 "`lz4`"],
                [[name, *time_small_values(data, c_loop)] for name, data in files.items()])
    print_table(["Whole file", "C, MB/s", "Two threads", "`decompress`, MB/s", "Two threads",
                 "`lz4`, MB/s", "Two threads"],
                [[name, *time_large_value(data, c_loop)] for name, data in files.items()])


if __name__ == "__main__":
    main()
