"""Runs the SQL of two runbooks, and checks what they say of it."""

import struct
import subprocess
import unittest

from sessions import PAGE, QUIET, InDatabase, has_lz4, sql_examples
from support import file_of

CHUNKS = "toast_table('documents')"
SIZE = "SELECT pg_table_size('documents');"
VALUES = "SELECT sum(pg_column_size(body)) FROM documents;"
INTACT = "SELECT count(*) FROM documents WHERE body = words(30000 + id);"


class Runbook(InDatabase):
    def setUp(self) -> None:
        super().setUp()
        self.sql("""CREATE TABLE documents (id int PRIMARY KEY, body text);
                    INSERT INTO documents
                    SELECT id, words(30000 + id) FROM generate_series(1, 20) id""")

    def dump_and_restore(self) -> bool:
        dump = subprocess.run(["pg_dump", "-t", "documents", self.database], capture_output=True,
                              text=True, errors="replace", check=False)
        if dump.returncode == 0:
            self.copy()
            self.sql("DROP TABLE documents;\n" + dump.stdout)
        return dump.returncode == 0


class DumpFails(Runbook):
    def test_every_kind_of_damage(self) -> None:
        ids = self.value_ids("documents")
        self.lose("documents", ids[4], "3")
        self.change_chunks("documents", f"""UPDATE %s SET chunk_data = set_byte(chunk_data, 4, 1)
                                            WHERE chunk_id = {ids[6]} AND chunk_seq = 0""")
        self.sql("INSERT INTO documents SELECT id, words(900) FROM generate_series(21, 40) id")
        self.copy()
        self.overwrite(CHUNKS, 0)
        self.overwrite(f"(SELECT indexrelid FROM pg_index WHERE indrelid = {CHUNKS})", PAGE)
        self.overwrite("'documents'", PAGE)
        self.assertFalse(self.dump_and_restore())
        page = file_of("'documents'", self.database).read_bytes()
        last_row, = struct.unpack_from("=I", page, 100)
        self.copy()
        self.overwrite("'documents'", (last_row & 0x7fff) + 28, struct.pack("=I", 1 << 30))

        steps = "".join(sql_examples("recovery.md")[:3])
        output = self.sql(f"{QUIET} SET ignore_checksum_failure = on; {steps}")
        self.assertEqual({line.split("|")[3] for line in output if line.startswith("documents|")},
                         {"damaged index", "damaged row", "damaged value", "missing chunks",
                          "unreadable page"})
        self.assertEqual([line.split("|")[0] for line in output if line.startswith("(")],
                         ["(1,)", "(5,)", "(7,)", "(20,)"])
        self.copy()
        self.assertTrue(self.dump_and_restore())
        self.assertEqual(self.sql(INTACT), ["16"])


class Shrink(Runbook):
    advise, recompress, vacuum, lz4 = sql_examples("runbook-shrink.md")

    def numbers(self, script: str) -> list[int]:
        return list(map(int, self.sql(QUIET + script)))

    def test_steps(self) -> None:
        _, now, _, best, *_ = self.sql(self.advise)[0].split("|")
        before, grown, after, values, intact = self.numbers(
            SIZE + self.recompress + SIZE + self.vacuum + SIZE + VALUES + INTACT)
        self.assertTrue(after <= before < grown)
        self.assertEqual((values, intact), (int(best), 20))
        self.assertLess(values, int(now))
        self.assertTrue(self.dump_and_restore())
        self.assertEqual(self.numbers(VALUES), [int(now)])

    def test_costs(self) -> None:
        wal = "SELECT pg_current_wal_insert_lsn() - '0/0';"
        before, start, end, after, values = self.numbers(
            SIZE + wal + self.recompress + wal + SIZE + VALUES)
        self.assertGreater(after, 1.5 * before)
        self.assertGreater(end - start, values)

    def test_lz4(self) -> None:
        if not has_lz4():
            self.skipTest("the server lacks lz4")
        lz4 = int(self.sql(self.advise)[0].split("|")[4])
        self.assertEqual(self.numbers(self.lz4 + VALUES + INTACT), [lz4, 20])


if __name__ == "__main__":
    unittest.main()
