"""Databases, open sessions and a standby, for the tests of the functions that take a table."""

import contextlib
import functools
import itertools
import os
import re
import shutil
import struct
import subprocess
import time
import unittest
from collections.abc import Iterator
from pathlib import Path

from support import HELPERS, copy_database, file_of, psql

PAGE = 8192
QUIET = "SET client_min_messages = error;"
# In front of pg_catalog, these would take over any name in a query that lacks its schema.
HOSTILE_PATH = """
    CREATE SCHEMA hostile;
    CREATE FUNCTION hostile.trap(tid, tid) RETURNS boolean RETURN 1 / (random() * 0)::int = 1;
    CREATE FUNCTION hostile.trap(oid, oid) RETURNS boolean RETURN 1 / (random() * 0)::int = 1;
    CREATE FUNCTION hostile.pg_column_size(text) RETURNS integer RETURN 1 / (random() * 0)::int;
    CREATE FUNCTION hostile.system(internal) RETURNS integer LANGUAGE internal AS 'int4in';
    CREATE OPERATOR hostile.= (LEFTARG = oid, RIGHTARG = oid, FUNCTION = hostile.trap);
    CREATE OPERATOR hostile.= (LEFTARG = tid, RIGHTARG = tid, FUNCTION = hostile.trap);
    CREATE OPERATOR hostile.< (LEFTARG = tid, RIGHTARG = tid, FUNCTION = hostile.trap);
    CREATE OPERATOR hostile.>= (LEFTARG = tid, RIGHTARG = tid, FUNCTION = hostile.trap);
    GRANT USAGE ON SCHEMA hostile TO PUBLIC;
    SET search_path = hostile, pg_catalog, public;"""
HOSTILE_TABLE = '"s""; --"."t %s\'; DROP TABLE x; é"'
HOSTILE_COLUMN = '"c"" = 1, $1 %n --"'

numbers = itertools.count()


def sql_examples(page: str) -> list[str]:
    text = (Path(__file__).resolve().parents[2] / "docs" / page).read_text("utf-8")
    return re.findall("^```sql\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def toast_index(table: str) -> str:
    return f"(SELECT indexrelid FROM pg_index WHERE indrelid = toast_table('{table}'))"


def row_offset(path: Path, item: int, block: int = 0) -> int:
    word, = struct.unpack_from("=I", path.read_bytes(), block * PAGE + 20 + 4 * item)
    return int(block * PAGE + (word & 0x7fff))


def make_index_loop(path: Path, how: str) -> None:
    """After an index's first split, its root is page 3, above the leaves 1 and 2."""
    source, target = {"root over leaf": (3, 1), "leaf over next": (1, 2)}[how]
    data = bytearray(path.read_bytes())
    data[target * PAGE:(target + 1) * PAGE] = data[source * PAGE:(source + 1) * PAGE]
    path.write_bytes(data)


def wait_until(query: str, database: str) -> None:
    deadline = time.monotonic() + 300
    while psql(query, database) != "t\n":
        assert time.monotonic() < deadline, query
        time.sleep(0.02)


@functools.cache
def has_lz4() -> bool:
    return "lz4" in psql(
        "SELECT enumvals FROM pg_settings WHERE name = 'default_toast_compression'")


@functools.cache
def template() -> str:
    psql("CREATE ROLE visitor LOGIN; CREATE DATABASE with_helpers")
    psql(HELPERS + "GRANT ALL ON SCHEMA public TO visitor", "with_helpers")
    return "with_helpers"


class Session:
    """A psql that runs beside the test."""

    def __init__(self, database: str, script: str):
        self.process = subprocess.Popen(["psql", "-XqAt", "-d", database], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        stderr=subprocess.STDOUT)
        print(script, file=self.process.stdin, flush=True)

    def wait(self) -> "Session":
        """Returns when all that was sent has run."""
        print("\\echo ready", file=self.process.stdin, flush=True)
        assert self.process.stdout is not None
        line = self.process.stdout.readline()
        assert line == "ready\n", line
        return self

    def finish(self, script: str = "") -> str:
        return self.process.communicate(script)[0]


class InDatabase(unittest.TestCase):
    """Each test has a database of its own, with helpers.sql."""

    def setUp(self) -> None:
        self.database = template()
        self.copy()

    def copy(self) -> None:
        """Moves to a copy, none of whose pages are in memory."""
        name = f"test_{next(numbers)}"
        copy_database(self.database, name)
        self.addCleanup(psql, f"DROP DATABASE {name} WITH (FORCE)")
        self.database = name

    def sql(self, script: str) -> list[str]:
        return psql(script, self.database).splitlines()

    def error(self, script: str) -> str:
        output = psql(script, self.database, check=False)
        self.assertIn("ERROR", output)
        return output

    def overwrite(self, relation: str, offset: int, data: bytes = b"\xa5" * PAGE) -> None:
        with open(file_of(relation, self.database), "r+b") as file:
            file.seek(offset)
            file.write(data)

    def change_chunks(self, table: str, statement: str) -> None:
        self.sql(f"CALL change_chunks($t${table}$t$, $s${statement}$s$); VACUUM {table}")

    def value_ids(self, table: str) -> list[str]:
        """In the order in which the values were stored."""
        chunks, = self.sql(f"SELECT toast_table($t${table}$t$)")
        return self.sql(f"SELECT DISTINCT chunk_id FROM {chunks} ORDER BY 1")

    def repeat_chunk(self, table: str, value_id: str) -> None:
        """Stores chunk 1 a second time, and in the index too."""
        unique = f"UPDATE pg_index SET indisunique = {{}} WHERE indexrelid = {toast_index(table)}"
        self.sql(unique.format("false"))
        self.change_chunks(table, f"""INSERT INTO %1$s SELECT * FROM %1$s
                                      WHERE chunk_id = {value_id} AND chunk_seq = 1""")
        self.sql(unique.format("true"))

    def lose(self, table: str, value_id: str, chunks: str = "1") -> None:
        self.change_chunks(
            table, f"DELETE FROM %s WHERE chunk_id = {value_id} AND chunk_seq IN ({chunks})")


def as_server(*command: "str | Path") -> None:
    """Runs one of the server's programs as its user, in a folder where that user may write."""
    scratch = Path(os.environ["PGSCRATCH"])
    owner = scratch.stat()
    as_owner = {"user": owner.st_uid, "group": owner.st_gid} if os.geteuid() == 0 else {}
    subprocess.run(command, cwd=scratch, stdin=subprocess.DEVNULL, check=True, **as_owner)


class Cluster:
    """A second server, beside the test's own."""

    place = "port=5433"

    def __init__(self) -> None:
        self.folder = Path(os.environ["PGSCRATCH"]) / "copy"

    def start(self) -> None:
        as_server("pg_ctl", "-D", self.folder, "start", "--timeout", "600",
                  "--log", self.folder / "log", "-o", "-p 5433")

    def stop(self, mode: str = "fast") -> None:
        as_server("pg_ctl", "-D", self.folder, "stop", "--mode", mode)


@contextlib.contextmanager
def cluster_copy(*options: str) -> Iterator[Cluster]:
    cluster = Cluster()
    as_server("pg_basebackup", "-D", cluster.folder, "-c", "fast", "--no-sync", "--no-manifest",
              "--no-verify-checksums", *options)
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop("immediate")
        shutil.rmtree(cluster.folder)


@contextlib.contextmanager
def standby() -> Iterator[str]:
    """Yields the part of a connection string that leads to a standby of the test's server."""
    with cluster_copy("--write-recovery-conf") as cluster:
        yield cluster.place
