"""Runs the manual's examples of the command and of SQL, beside a throwaway server."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
TEXT = " ".join(f"word{number % 977}" for number in range(20_000))


def examples(page: str, language: str) -> list[str]:
    return re.findall(f"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.M | re.S)


def psql(script: str) -> str:
    return subprocess.check_output(["psql", "-XqAt", "-v", "ON_ERROR_STOP=1"], input=script,
                                   text=True)


def setUpModule() -> None:
    if "PGSCRATCH" not in os.environ:
        raise RuntimeError("these tests make tables, so they run only under scripts/with-postgres")


class Command(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="pglz-test.")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.overview, self.indexing = examples("command.md", "sh")

    def shell(self, script: str) -> str:
        path = os.path.dirname(os.environ["PGLZ_COMMAND"]) + os.pathsep + os.environ["PATH"]
        return subprocess.check_output(["bash", "-eo", "pipefail", "-c", script], cwd=self.folder,
                                       env={**os.environ, "PATH": path}, text=True)

    def test_overview(self) -> None:
        (self.folder / "notes.txt").write_text(TEXT)
        table = psql(f"""CREATE EXTENSION pageinspect;
                         CREATE TABLE t (id int, v text);
                         INSERT INTO t VALUES (3560, repeat('inline', 500)), (1, '{TEXT}');
                         SELECT 't'::regclass::oid""").strip()
        output = self.shell(self.overview.replace("16384", table))
        self.assertEqual((self.folder / "notes.copy").read_text(), TEXT)
        self.assertTrue(output.startswith(TEXT[-100:] + "inline" * 500 + "chunk_id"), output)
        self.assertEqual([file.read_text() for file in (self.folder / "values").iterdir()], [TEXT])

    def test_the_runbook_for_files(self) -> None:
        psql(f"""CREATE TABLE documents AS
                   SELECT n AS id, n || '{TEXT}' AS body FROM generate_series(7, 8) n;
                 DELETE FROM documents WHERE id = 7""")
        copying, _connecting, exporting = examples("recovery.md", "sh")
        self.shell(copying + exporting)
        self.assertEqual({file.read_text() for file in (self.folder / "values").iterdir()},
                         {f"7{TEXT}", f"8{TEXT}"})

    def test_indexing(self) -> None:
        with open(self.folder / "big", "wb") as big:
            big.seek(70 << 20)
            big.write(TEXT.encode())
        self.shell("pglz compress --fast big -o big.datum")
        self.assertEqual(self.shell(self.indexing), TEXT[:4096])


class Sql(unittest.TestCase):
    def test_compressing_and_checking(self) -> None:
        compressing, checking, _undoing = examples("postgresql.md", "sql")
        insert, update = compressing.splitlines()
        size = "SELECT pg_column_size(body) FROM documents;"
        fast, best, intact = psql(f"""
            CREATE EXTENSION pglz;
            CREATE TABLE documents (body text, id serial);
            PREPARE example AS {insert}
            EXECUTE example('{TEXT}'); {size}
            {update} {size}
            {checking}
            SELECT body = '{TEXT}' FROM documents;""").splitlines()
        self.assertLess(int(best), int(fast))
        self.assertLess(int(fast), len(TEXT))
        self.assertEqual(intact, "t")


if __name__ == "__main__":
    unittest.main()
