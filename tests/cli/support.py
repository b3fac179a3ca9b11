"""Running the command, and making its inputs without its help."""

from __future__ import annotations

import os
import random
import resource
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Union

COMMAND = os.environ["PGLZ_COMMAND"]
WITH_LZ4 = os.environ.get("PGLZ_WITH_LZ4", "1") == "1"
ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "corpus" / "samples"
# A sanitizer's own memory would hide the command's.
SANITIZED = any(mark in Path(COMMAND).read_bytes() for mark in (b"__asan_init", b"__tsan_init"))

Argument = Union[str, int, Path]


def sample(name: str) -> bytes:
    return (SAMPLES / name).read_bytes()


def noise(size: int, seed: int = 1) -> bytes:
    return random.Random(seed).randbytes(size)


def prose(size: int, seed: int = 1) -> bytes:
    """Text that shrinks to about half."""
    generator = random.Random(seed)
    words = [bytes(generator.choices(b"etaoinshrdlu", k=generator.randint(3, 9)))
             for _ in range(200)]
    return b" ".join(generator.choices(words, k=size // 4 + 1))[:size]


def plain_datum(value: bytes) -> bytes:
    return struct.pack("<I", (len(value) + 4) << 2) + value


def compressed_datum(stream: bytes, raw_size: int, method: int = 0) -> bytes:
    return struct.pack("<II", (len(stream) + 8) << 2 | 2, method << 30 | raw_size) + stream


def run_stream(groups: int) -> tuple[bytes, int]:
    """A stream that repeats "abcdefgh" by the longest matches, and its raw size."""
    return b"\0abcdefgh" + (b"\xff" + b"\x0f\x08\xff" * 8) * groups, 8 + 8 * 273 * groups


def literal_stream(value: bytes) -> bytes:
    return b"".join(b"\0" + value[at:at + 8] for at in range(0, len(value), 8))


def psql(*arguments: str) -> bytes:
    environment = {**os.environ, "PGCLIENTENCODING": "UTF8"}
    return subprocess.check_output(["psql", "-X", "-v", "ON_ERROR_STOP=1", *arguments],
                                   env=environment)


def query(sql: str) -> list[str]:
    return psql("-qAt", "-c", sql).decode().splitlines()


def command_line(*arguments: Argument) -> list[str]:
    return [COMMAND, *map(str, arguments)]


class CommandTest(unittest.TestCase):
    """Each test has an empty folder, in which the command runs."""

    # The most bytes that the command may allocate, if a test sets it.
    memory_cap = 0

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="pglz-test.")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, contents: bytes, name: str = "input") -> Path:
        path = self.folder / name
        path.write_bytes(contents)
        return path

    def names(self, folder: str = ".") -> list[str]:
        return sorted(os.listdir(self.folder / folder))

    def pglz(self, *arguments: Argument, stdin: bytes = b"",
             status: int = 0) -> subprocess.CompletedProcess[bytes]:
        def cap_memory() -> None:
            resource.setrlimit(resource.RLIMIT_DATA, (self.memory_cap, self.memory_cap))

        done = subprocess.run(command_line(*arguments), input=stdin, capture_output=True,
                              cwd=self.folder,
                              preexec_fn=cap_memory if self.memory_cap and not SANITIZED else None)
        self.assertEqual(done.returncode, status, done.stderr)
        # A sanitizer exits with 1, as the command does.
        self.assertNotRegex(done.stderr, b"Sanitizer|runtime error")
        return done

    def output(self, *arguments: Argument, stdin: bytes = b"") -> bytes:
        done = self.pglz(*arguments, stdin=stdin)
        self.assertEqual(done.stderr, b"")
        return done.stdout

    def fails(self, message: str, *arguments: Argument, stdin: bytes = b"",
              status: int = 1) -> bytes:
        """Returns what it wrote all the same."""
        done = self.pglz(*arguments, stdin=stdin, status=status)
        self.assertRegex(done.stderr.decode(errors="replace"), message)
        return done.stdout

    def assert_same(self, actual: bytes, expected: bytes) -> None:
        """Unlike assertEqual, prints little for large values."""
        if actual != expected:
            at = len(os.path.commonprefix([actual, expected]))
            self.fail(f"{len(actual)} bytes and not {len(expected)}; they differ from {at} on")

    def known_size(self, stem: str, value: bytes) -> int:
        """Checks that a salvaged file is right but for its listed ranges, and measures the rest."""
        salvaged = bytearray((self.folder / f"{stem}.salvaged").read_bytes())
        known = bytearray(b"\1" * len(value))
        for line in (self.folder / f"{stem}.ranges").read_text().splitlines()[1:]:
            offset, size, doubt, file = line.split("\t")
            if file != "salvaged":
                continue
            part = slice(int(offset), int(offset) + int(size))
            if doubt == "unknown":
                self.assertEqual(salvaged[part], bytes(int(size)))
            salvaged[part], known[part] = value[part], bytes(int(size))
        self.assert_same(bytes(salvaged), value)
        return known.count(1)

    def peak_megabytes(self, *arguments: Argument, stdin: bytes = b"") -> float:
        """A child's peak starts at its parent's, so a fresh, small Python starts the command."""
        script = ("import resource, subprocess, sys;"
                  "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
                  "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
        peak = subprocess.check_output([sys.executable, "-c", script, *command_line(*arguments)],
                                       input=stdin, cwd=self.folder)
        return int(peak) / (1e6 if sys.platform == "darwin" else 1e3)
