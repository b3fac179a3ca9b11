"""export, on the files of a real server. Run it under scripts/with-postgres, which it stops."""

from __future__ import annotations

import csv
import io
import os
import random
import struct
import subprocess
from pathlib import Path

from support import ROOT, WITH_LZ4, CommandTest, noise, prose, psql, query

PAGE = 8192
TABLE = ("--table", "table", "--columns", "int, text, bytea, jsonb")
# By key: out of line with pglz and uncompressed, compressed in the row, and too short for either.
LIVE = {1: prose(300_000), 2: noise(20 * 1996 - 1), 3: b"%PDF" + noise(450_000), 4: bytes(50_000),
        5: b"short", 6: prose(40_000, 6)}
DELETED, ABORTED, UNDELETED = prose(30_000, 7), prose(30_000, 8), prose(30_000, 9)
STORED = {key: value for key, value in {**LIVE, 9: UNDELETED}.items() if key != 5}

# The contents of the server's files, and its text for each jsonb value by key.
files: dict[str, bytes] = {}
documents: dict[str, bytes] = {}


def insert(key: int, value: bytes) -> str:
    return f"INSERT INTO t VALUES ({key}, E'a\\t{key}', '\\x{value.hex()}');"


def setUpModule() -> None:
    if "PGSCRATCH" not in os.environ:
        raise RuntimeError("these tests make tables, so they run only under scripts/with-postgres")
    script = f"""
        CREATE TABLE t (id int, name text, body bytea COMPRESSION pglz, doc jsonb COMPRESSION pglz)
          WITH (autovacuum_enabled = off, toast.autovacuum_enabled = off);
        {"".join(insert(key, value) for key, value in LIVE.items() if key != 6)}
        {insert(7, DELETED)} {insert(9, UNDELETED)}
        ALTER TABLE t ALTER body SET COMPRESSION {"lz4" if WITH_LZ4 else "pglz"};
        {insert(6, LIVE[6])}
        BEGIN; {insert(8, ABORTED)} ROLLBACK;
        DELETE FROM t WHERE id = 7;
        BEGIN; DELETE FROM t WHERE id = 9; ROLLBACK;
        UPDATE t SET name = 'updated' WHERE id = 1;
        SELECT setseed(0.5);
        INSERT INTO t (id, doc) SELECT 100 + size, jsonb_object_agg(
            'key ' || n, jsonb_build_array(round(random()::numeric, n % 9) * 10 ^ (n % 30),
                                           n % 2 = 0, null, chr(1 + n % 400), '{{}}'::jsonb))
          FROM unnest('{{60, 900, 5000}}'::int[]) size, generate_series(1, size) n GROUP BY size;
        SELECT count(*) FROM t;
        CHECKPOINT;"""
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-o", os.devnull],
                   input=script.encode(), check=True)
    for line in psql("-qAt0", "-c", "SELECT id, doc FROM t WHERE id > 99").split(b"\0")[:-1]:
        key, _, documents_text = line.partition(b"|")
        documents[key.decode()] = documents_text
    data = Path(os.environ["PGDATA"])
    table, toast, index = (data / path for path in query("""
        SELECT pg_relation_filepath(unnest(ARRAY[c.oid, reltoastrelid, indexrelid]))
          FROM pg_class c JOIN pg_index ON indrelid = reltoastrelid WHERE relname = 't'"""))
    has_checksums = query("SHOW data_checksums") == ["on"]

    def as_server(*command: str) -> None:
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd="/",
                       user=data.stat().st_uid if os.geteuid() == 0 else None)

    as_server("pg_ctl", "stop")
    # A second segment of the same pages gets the checksums that go with their place after 1 GB.
    second = toast.with_suffix(".1")
    second.write_bytes(toast.read_bytes())
    second.chmod(0o666)
    if has_checksums:
        as_server("pg_checksums", "--disable", "--no-sync")
    as_server("pg_checksums", "--enable", "--no-sync")
    files.update(table=table.read_bytes(), toast=toast.read_bytes(), index=index.read_bytes(),
                 second=second.read_bytes(), xact=(data / "pg_xact/0000").read_bytes())


def without_checksums(pages: bytes) -> bytes:
    return b"".join(pages[at:at + 8] + b"\0\0" + pages[at + 10:at + PAGE]
                    for at in range(0, len(pages), PAGE))


def replaced(pages: bytes, at: int, damage: bytes) -> bytes:
    return pages[:at] + damage + pages[at + len(damage):]


def with_items(table: bytes, *items: int, line_pointer: int) -> bytes:
    """Changes the line pointers of items on the first page."""
    for item in items:
        table = replaced(table, 20 + 4 * item, struct.pack("=I", line_pointer))
    return without_checksums(table)


class PagesTest(CommandTest):
    def export(self, toast: bytes, *flags: str, status: int = 0,
               name: str = "16385") -> list[dict[str, str]]:
        """Returns the report. The messages are in `said`."""
        self.file(toast, name)
        if not (self.folder / "table").exists():
            self.file(files["table"], "table")
        done = self.pglz("export", name, "-f", "-o", "out", *flags, status=status)
        self.said = done.stderr.decode()
        return list(csv.DictReader(io.StringIO(done.stdout.decode()), delimiter="\t",
                                   quoting=csv.QUOTE_NONE))

    def contents(self, line: dict[str, str]) -> bytes:
        return (self.folder / "out" / line["file"]).read_bytes()

    def bodies(self, report: list[dict[str, str]]) -> dict[int, bytes]:
        return {int(line["key"]): self.contents(line) for line in report
                if line["column"] == "3" and line["verdict"] in ("compressed", "raw")}


class Healthy(PagesTest):
    def test_the_toast_file_alone(self) -> None:
        for toast in (files["toast"], without_checksums(files["toast"])):
            written = {self.contents(line) for line in self.export(toast, "-q")}
            self.assertTrue({LIVE[key] for key in (1, 2, 3, 6)} <= written)
            self.assertTrue({DELETED, UNDELETED} <= written)
        self.export(toast)
        self.assertIn("2 values written that may be live", self.said)

    def test_the_commit_log_settles_every_state(self) -> None:
        self.fails("xact: No such file", "export", self.file(files["toast"]), "-o", "out",
                   "--xact=xact")
        (self.folder / "xact").mkdir()
        self.export(files["toast"], "--xact=xact", status=1)
        self.assertIn("no file of a commit log", self.said)
        self.file(files["xact"], "xact/0000")
        report = self.export(files["toast"], "--xact=xact")
        self.assertEqual({line["state"] for line in report}, {"live"})
        self.assertEqual({DELETED, UNDELETED, ABORTED} & set(map(self.contents, report)),
                         {UNDELETED})
        states = {self.contents(line): line["state"]
                  for line in self.export(files["toast"], "--xact=xact", "--deleted")}
        self.assertEqual([states[DELETED], states[ABORTED]], ["deleted", "aborted"])

    def test_text_whose_rolled_back_row_was_cleaned_away_is_no_fault(self) -> None:
        self.file(with_items(files["table"], 9, line_pointer=3 << 15), "table")
        line, = (line for line in self.export(files["toast"], *TABLE, "--type=jsonb")
                 if line["ctid"] == "-")
        self.assertEqual((line["verdict"], self.contents(line)), ("compressed", ABORTED))

    def test_pages_from_before_checksums(self) -> None:
        toast = without_checksums(files["toast"])
        for at in range(0, len(toast), PAGE):
            toast = replaced(toast, at + 8, struct.pack("=H", 2))
        self.assertTrue(self.bodies(self.export(toast, *TABLE)) == STORED)
        self.assertIn("timeline", self.said)

    def test_deleted_values_are_marked(self) -> None:
        states = {self.contents(line): line["state"]
                  for line in self.export(files["toast"], "--deleted")}
        self.assertEqual([states[value] for value in (DELETED, UNDELETED, ABORTED)],
                         ["probably-deleted", "probably-deleted", "probably-live"])

    def test_the_table_ties_values_to_rows_and_settles_their_state(self) -> None:
        report = self.export(files["toast"], *TABLE)
        self.assertTrue(self.bodies(report) == STORED)
        lines = {line["key"]: line for line in report}
        self.assertEqual((lines["4"]["file"], lines["4"]["ctid"]), ("row-0-4-3", "(0,4)"))
        self.assertEqual(lines["1"]["ctid"], "(0,10)")
        report = self.export(files["toast"], *TABLE, "--deleted", "--key=2,1")
        self.assertEqual({line["key"]: (line["state"], self.contents(line))
                          for line in report if line["state"] != "live"},
                         {"a\\x097,7": ("deleted", DELETED), "a\\x098,8": ("aborted", ABORTED)})

    def test_a_table_without_a_toast_file(self) -> None:
        self.file(files["table"], "table")
        self.fails("incomplete", "export", os.devnull, "-o", "out", *TABLE)
        self.assertEqual((self.folder / "out/row-0-4-3").read_bytes(), LIVE[4])

    def test_jsonb_is_the_servers_text(self) -> None:
        report = self.export(files["toast"], *TABLE, "--type=jsonb")
        self.assertTrue(self.bodies(report) == STORED)
        self.assertEqual(len(documents), 3)
        self.assertTrue({line["key"]: self.contents(line) for line in report
                         if line["column"] == "4"} == documents)
        report = self.export(files["toast"], "--type=jsonb", status=1)
        self.assertEqual(report[0]["verdict"], "not-jsonb")
        self.assert_same(self.contents(report[0]), LIVE[1])

    def test_servers_of_other_machines(self) -> None:
        tables = ROOT / "corpus/tables"
        for machine in ("s390x", "i386"):
            self.file((tables / f"{machine}.table").read_bytes(), "table")
            line, = self.export((tables / f"{machine}.toast").read_bytes(), "--table=table",
                                "--columns=bool,bigint,jsonb,timestamp", "--type=jsonb", "--key=2")
            self.assertEqual(line["key"], "-1234567890123")
            self.assert_same(self.contents(line), (tables / "doc.json").read_bytes())

    def test_small_segments(self) -> None:
        toast, size = files["toast"], 9 * PAGE
        for number in range(1, len(toast) // size + 3):
            self.file(toast[number * size:][:size], f"16385.{number}")
        self.assertTrue(self.bodies(self.export(toast[:size], *TABLE)) == STORED)
        self.assertNotIn("segment", self.said)

    def test_unused_pages_at_the_end_are_no_fault(self) -> None:
        report = self.export(files["toast"] + bytes(2 * PAGE), *TABLE)
        self.assertTrue(self.bodies(report) == STORED)
        self.assertIn("unused or wiped", self.said)


class Damaged(PagesTest):
    def test_bad_pages_are_reported_and_skipped(self) -> None:
        for toast in (files["toast"], without_checksums(files["toast"])):
            torn = toast[:PAGE // 2][:40] + bytes(PAGE - 40)
            for number, damage, message in ((0, noise(PAGE), "page 0: .*header"),
                                            (3, bytes(2 * PAGE), "pages 3 to 4: .*zero"),
                                            (5, torn, "page 5: ")):
                with self.subTest(message=message):
                    report = self.export(replaced(toast, number * PAGE, damage), *TABLE,
                                         "--salvage", status=1)
                    self.assertRegex(self.said, message)
                    self.assertEqual(STORED.keys() - self.bodies(report).keys(), {1})
                    self.assertGreater(self.known_size(f"out/{report[0]['chunk_id']}", LIVE[1]),
                                       20_000)

    def test_a_table_that_is_cut_leaves_live_values_without_rows(self) -> None:
        self.file(without_checksums(replaced(files["table"], 12, struct.pack("=H", 24 + 4 * 2))),
                  "table")
        self.assertIn(LIVE[3], map(self.contents, self.export(files["toast"], *TABLE, status=1)))
        self.assertRegex(self.said, "no row points to .* cut short")

    def test_checksums(self) -> None:
        stale = replaced(files["toast"], 2 * PAGE + 1, b"\x55\x55")
        self.assertEqual(self.export(stale, status=1)[0]["note"], "chunk 8 is missing")
        self.assertIn("page 2: the checksum is wrong", self.said)
        self.assertTrue(self.bodies(self.export(stale, *TABLE, "--ignore-checksums")) == STORED)

    def test_no_damage_gives_wrong_bytes_a_good_name(self) -> None:
        generator = random.Random(1)
        for _ in range(20):
            toast = files["toast"]
            for _ in range(4):
                size = generator.choice((1, 512))
                damage = generator.choice((bytes(size), generator.randbytes(size)))
                toast = replaced(toast, generator.randrange(len(toast) - 512), damage)
            report = self.export(toast, *TABLE, "--salvage", status=1)
            self.assertTrue(self.bodies(report).items() <= STORED.items())

    def test_a_lost_last_chunk_shows(self) -> None:
        end = (files["toast"].index(LIVE[3][:1996]) // PAGE + 20) * PAGE
        for flags in ((), TABLE):
            report = self.export(files["toast"][:end + 100], *flags, status=1)
            self.assertIn("ends inside the page", self.said)
            self.assertEqual(report[2]["verdict"], "incomplete")
        self.assertEqual(self.export(files["toast"][:end], *TABLE, status=1)[2]["verdict"],
                         "incomplete")

    def test_a_stream_that_does_not_decode(self) -> None:
        toast = replaced(without_checksums(files["toast"]), PAGE - 1990, bytes(1) + b"\xff" * 40)
        line = self.export(toast, *TABLE, status=1)[0]
        self.assertEqual(line["verdict"], "damaged")
        self.assertEqual(line["file"], f"{line['chunk_id']}.damaged")

    def test_segments_that_are_cut_or_missing(self) -> None:
        self.file(files["second"], "16385.1")
        self.assertTrue(self.bodies(self.export(files["toast"][:PAGE], *TABLE, status=1)) == STORED)
        self.assertIn("16385.1: a segment before this one is missing or cut short", self.said)
        self.assertTrue(
            self.bodies(self.export(files["second"], *TABLE, name="16385.1", status=1)) == STORED)
        self.assertTrue(self.bodies(self.export(b"", *TABLE, status=1)) == STORED)

    def test_the_wrong_files(self) -> None:
        for contents, message in ((files["index"], "not a table's"), (bytes(4 * PAGE), "zero"),
                                  (files["table"], "give it as --table")):
            self.export(contents, status=1)
            self.assertIn(message, self.said)
        self.export(files["toast"], "--table=table", "--columns=int,int,int,int", status=1)
        self.assertIn("--columns is wrong", self.said)
        self.export(files["toast"], "--table=table", "--columns=int,text", "-f")
        self.assertIn("the table has 4 columns and --columns names 2", self.said)
        self.fails("pipe", "export", "-o", "out", stdin=files["toast"])
        for flags in ("--table=t", "--table=t --columns=mood", "--table=t --columns=int --key=2"):
            self.fails("--help", "export", "-o", "out", *flags.split(), status=2)
