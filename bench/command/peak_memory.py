#!/usr/bin/env python3
"""Measures the command's peak memory on large inputs, which it makes up and sends through a pipe.

Every output is checked. Needs GNU time, and for `export` room for about the dump's size in FOLDER.
"""

from __future__ import annotations

import argparse
import random
import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CHUNK_SIZE = 1996
MAX_VALUE_SIZE = 2**30 - 5


def measure(arguments: list[str], pieces: Iterable[bytes]) -> tuple[str, int, int]:
    """Returns a line on the cost, and the size and CRC of standard output."""
    with tempfile.NamedTemporaryFile("r") as cost, ThreadPoolExecutor() as pool:
        child = subprocess.Popen(["time", "-f", "%M %U %S", "-o", cost.name, *arguments],
                                 stdin=subprocess.PIPE, stdout=subprocess.PIPE)

        def feed() -> int:
            assert child.stdin
            with child.stdin:
                return sum(map(child.stdin.write, pieces))

        sent = pool.submit(feed)
        assert child.stdout
        size = crc = 0
        while piece := child.stdout.read(1 << 20):
            size, crc = size + len(piece), zlib.crc32(piece, crc)
        if child.wait() != 0:
            sys.exit("the command failed")
        kilobytes, user, system = map(float, cost.read().split())
    return (f"{sent.result() / 1e6:.0f} MB in, peak {kilobytes * 1024 / 1e6:.1f} MB, "
            f"{user:.1f} s user, {system:.1f} s system", size, crc)


def make_block(command: str, size: int) -> tuple[bytes, bytes]:
    """Some text and its stream. That ends with a whole group, so it can be repeated."""
    generator = random.Random(size)
    words = [generator.randbytes(generator.randint(1, 4)).hex() for _ in range(300)]
    text = " ".join(generator.choices(words, k=size // 6)).encode()
    stream = subprocess.check_output([command, "compress", "--raw"], input=text)
    at = items = 0
    while at < len(stream):
        if items % 8 == 0:
            control, at = stream[at], at + 1
        at += 2 + (stream[at] & 15 == 15) if control >> items % 8 & 1 else 1
        items += 1
    literals = b"." * (-items % 8)
    return text + literals, stream + literals


def repeated_crc(block: bytes, count: int) -> int:
    crc = 0
    for _ in range(count):
        crc = zlib.crc32(block, crc)
    return crc


def measure_decompress(command: str) -> None:
    text, stream = make_block(command, 100_000)
    count = MAX_VALUE_SIZE // len(text)
    header = struct.pack("<II", (8 + count * len(stream)) << 2 | 2, count * len(text))
    expected = [count * len(text), repeated_crc(text, count)]
    for name, pieces in (("binary", [header] + [stream] * count),
                         ("hex", [b"\\x" + header.hex().encode()]
                          + [stream.hex().encode()] * count)):
        cost, *output = measure([command, "decompress"], pieces)
        if output != expected:
            sys.exit("decompress wrote the wrong bytes")
        print(f"decompress, a value of {expected[0] / 1e6:.0f} MB, {name}: {cost}")


def make_values(command: str, dump_size: int) -> list[tuple[bytes, bytes]]:
    """The stored bytes and the contents of each value. Values of one kind share them."""
    text, stream = make_block(command, 6000)

    def raw(size: int) -> tuple[bytes, bytes]:
        value = b"\xff" * 4 + random.Random(size).randbytes(size - 4)
        return value, value

    def pglz(size: int) -> tuple[bytes, bytes]:
        count = max(1, size // len(text))
        return struct.pack("<I", count * len(text)) + stream * count, text * count

    def lz4(size: int) -> tuple[bytes, bytes]:
        """The worst case for memory: a short run, and then nothing but literals."""
        def length(rest: int) -> bytes:
            return b"\xff" * (rest // 255) + bytes([rest % 255])

        run = size // 100
        literals = raw(size - run - 1)[0]
        block = b"\x1f\0\1\0" + length(run - 19) + b"\xf0" + length(len(literals) - 15) + literals
        return struct.pack("<I", 1 << 30 | size) + block, bytes(1 + run) + literals

    # Each size takes a quarter of the dump, which is twice as large as its stored bytes.
    values = []
    for size in (10_000, 100_000, 3_000_000, dump_size // 25):
        kinds = [raw(size), pglz(size), lz4(size)]
        values += kinds * -(-dump_size // 8 // sum(len(stored) for stored, _ in kinds))
    return values


def measure_export(command: str, dump_size: int, folder: str | None) -> None:
    values = make_values(command, dump_size)
    rows = [(key, at) for key, (stored, _) in enumerate(values)
            for at in range(0, len(stored), CHUNK_SIZE)]
    random.Random(1).shuffle(rows)

    def lines() -> Iterator[bytes]:
        for start in range(0, len(rows), 100):
            yield "".join(
                f"{key}\t{at // CHUNK_SIZE}\t\\\\x{values[key][0][at:at + CHUNK_SIZE].hex()}\n"
                for key, at in rows[start:start + 100]).encode()

    with tempfile.TemporaryDirectory(dir=folder) as out:
        cost, _, _ = measure([command, "export", "-q", "-o", out], lines())
        for key, (_, contents) in enumerate(values):
            if Path(out, str(key)).read_bytes() != contents:
                sys.exit(f"export wrote the wrong bytes for value {key}")
    largest = max(len(contents) for _, contents in values)
    print(f"export, {len(rows)} shuffled rows of {len(values)} values, "
          f"the largest {largest / 1e6:.0f} MB: {cost}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["decompress", "export"])
    parser.add_argument("--command", default="build/bin/pglz")
    parser.add_argument("--dump-gigabytes", type=float, default=5)
    parser.add_argument("--folder", help="where export writes; by default the temporary folder")
    options = parser.parse_args()
    if options.what == "decompress":
        measure_decompress(options.command)
    else:
        measure_export(options.command, int(options.dump_gigabytes * 1e9), options.folder)


if __name__ == "__main__":
    main()
