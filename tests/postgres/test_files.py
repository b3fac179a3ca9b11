"""The checks on tables whose files are damaged."""

import os
import unittest

from support import HELPERS, copy_database, file_of, psql

PAGE = 8192
CHUNKS = "toast_table('t')"
INDEX = f"(SELECT indexrelid FROM pg_index WHERE indrelid = {CHUNKS})"
PARALLEL = """SET parallel_setup_cost = 0; SET parallel_tuple_cost = 0;
              SET min_parallel_table_scan_size = 0; SET parallel_leader_participation = off;"""


def setUpModule() -> None:
    psql("CREATE DATABASE sound_files")
    psql(HELPERS + """CREATE TABLE t AS
                      SELECT id, words(30000 + id) AS v FROM generate_series(1, 20) id""",
         "sound_files")


class DamagedFiles(unittest.TestCase):
    def damaged(self, database: str, least: int, most: int) -> None:
        """Each bad value gets a verdict, twice over, and nothing is left pinned or locked."""
        self.assertIn("ERROR", psql("SELECT max(md5(v)) FROM t", database, check=False))
        query = """SELECT count(*) FILTER (WHERE NOT (pglz_verify(v)).ok),
                          count((pglz_inspect(v)).form) FROM t;"""
        lines = psql(f"BEGIN; {query} {query} {PARALLEL} {query} COMMIT; DROP TABLE t",
                     database).splitlines()
        self.assertEqual(lines, [lines[0]] * 3)
        bad, inspected = map(int, lines[0].split("|"))
        self.assertTrue(least <= bad <= most, lines)
        self.assertEqual(inspected, 20)

    def overwrite(self, database: str, relation: str, page: int) -> None:
        copy_database("sound_files", database)
        with open(file_of(relation, database), "r+b") as file:
            file.seek(page * PAGE)
            file.write(b"\xa5" * PAGE)

    def test_garbage_page(self) -> None:
        self.overwrite("garbage_page", CHUNKS, 3)
        self.damaged("garbage_page", 1, 3)

    def test_garbage_index(self) -> None:
        self.overwrite("garbage_index", INDEX, 1)
        self.damaged("garbage_index", 20, 20)

    def test_truncated_file(self) -> None:
        copy_database("sound_files", "truncated")
        os.truncate(file_of(CHUNKS, "truncated"), 10 * PAGE + 100)
        self.damaged("truncated", 5, 18)

    def test_pointer_that_seems_to_lead_into_memory(self) -> None:
        copy_database("sound_files", "wrong_tag")
        file = file_of("'t'", "wrong_tag")
        pointer = b"\x01\x12" + (30001 + 4).to_bytes(4, "little")
        file.write_bytes(file.read_bytes().replace(pointer, b"\x01\x01" + pointer[2:]))
        bad = psql("""SET client_min_messages = error; SET ignore_checksum_failure = on;
                      SELECT id FROM t WHERE NOT (pglz_verify(v)).ok""", "wrong_tag")
        self.assertEqual(bad, "1\n")

    def test_lost_file(self) -> None:
        copy_database("sound_files", "lost")
        file_of(CHUNKS, "lost").unlink()
        damage = psql("SELECT DISTINCT (pglz_verify(v)).damage FROM t", "lost")
        self.assertIn("can't be read", damage)


if __name__ == "__main__":
    unittest.main()
