#!/usr/bin/env python3
"""Measures `pglz export` on one core, on the files of a real table that has page checksums.

    scripts/with-postgres bench/command/toast_files.py make FOLDER --gigabytes 1 --value-size 100000
    bench/command/toast_files.py measure FOLDER

Half of the TOAST file is pglz text, and half is uncompressed. Every output is checked. Needs GNU
time, and room for three times the file in FOLDER.
"""

from __future__ import annotations

import argparse
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

KINDS = 30


def make_value(key: int, size: int) -> bytes:
    """One in three is noise. The others are text that shrinks to about half."""
    generator = random.Random(key)
    if key % 3 == 0:
        return b"\xff" * 4 + generator.randbytes(size - 4)
    words = [generator.randbytes(generator.randint(1, 4)).hex() for _ in range(500)]
    return " ".join(generator.choices(words, k=size // 4)).encode()[:size]


def make(folder: Path, gigabytes: float, size: int) -> None:
    rows = ", ".join(f"({key}, '\\x{make_value(key, size).hex()}')" for key in range(KINDS))
    # Copies of a stored value are not compressed again.
    psql = ["psql", "-XqAt", "-v", "ON_ERROR_STOP=1"]
    paths = subprocess.check_output(psql, text=True, input=f"""
        CREATE TABLE kinds (kind int, body bytea COMPRESSION pglz);
        INSERT INTO kinds VALUES {rows};
        CREATE UNLOGGED TABLE t (LIKE kinds);
        INSERT INTO t SELECT kinds.* FROM generate_series(1, (
          SELECT ceil({gigabytes}e9 / pg_relation_size(reltoastrelid))::int
            FROM pg_class WHERE relname = 'kinds')), kinds;
        SELECT pg_relation_filepath(unnest(ARRAY[oid, reltoastrelid]))
          FROM pg_class WHERE relname = 't';
        SHOW data_checksums""").split()
    data = Path(os.environ["PGDATA"])
    commands = [["pg_ctl", "stop", "--timeout=600"]]
    if paths.pop() == "off":
        commands.append(["pg_checksums", "--enable", "--no-sync"])
    for command in commands:
        subprocess.run(command, check=True, cwd="/",
                       user=data.stat().st_uid if os.geteuid() == 0 else None)
    folder.mkdir()
    for name, path in zip(("table", "toast"), paths):
        for segment in (data / path, *data.glob(f"{path}.*")):
            shutil.move(segment, folder / f"{name}{segment.suffix}")
    (folder / "value-size").write_text(str(size))


def measure(folder: Path, command: str, output: Path) -> None:
    done = subprocess.run(
        ["time", "-f", "%e %U %S %M", command, "export", "-qT1", folder / "toast", "-o", output,
         "--table", folder / "table", "--columns", "int,bytea"],
        capture_output=True, text=True, check=True)
    seconds, user, system, kilobytes = map(float, done.stderr.split()[-4:])
    lines = [line.split("\t") for line in done.stdout.splitlines()[1:]]
    megabytes = sum(path.stat().st_size for path in folder.glob("toast*")) / 1e6
    print(f"{megabytes:.0f} MB of file, {len(lines)} values, "
          f"{sum(int(line[4]) for line in lines) / 1e6:.0f} MB written: {seconds:.2f} s "
          f"({user:.2f} user, {system:.2f} system), {megabytes / seconds:.0f} MB/s, "
          f"peak {kilobytes * 1024 / 1e6:.0f} MB", flush=True)
    values = [make_value(key, int((folder / "value-size").read_text())) for key in range(KINDS)]
    for line in lines:
        if (output / line[5]).read_bytes() != values[int(line[10])]:
            sys.exit(f"export wrote the wrong bytes for value {line[0]}")
    shutil.rmtree(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["make", "measure"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gigabytes", type=float, default=1)
    parser.add_argument("--value-size", type=int, default=100_000)
    parser.add_argument("--command", default="build/bin/pglz")
    parser.add_argument("--output", type=Path, help="a new folder; by default one in FOLDER")
    options = parser.parse_args()
    if options.what == "make":
        make(options.folder, options.gigabytes, options.value_size)
    else:
        measure(options.folder, options.command, options.output or options.folder / "values")


if __name__ == "__main__":
    main()
