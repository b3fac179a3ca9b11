"""export, on dumps that are made up here. test_server.py has real ones."""

from __future__ import annotations

import gzip
import os
import random
import resource
import shutil
import struct
import subprocess
import unittest
from collections.abc import Iterable
from typing import Optional

from support import (SANITIZED, WITH_LZ4, CommandTest, command_line, literal_stream, noise, prose,
                     run_stream, sample)

Row = tuple[int, int, Optional[bytes]]


def joined(name: str, chunks: int) -> bytes:
    return b"".join(sample(f"{name}.chunk{n}") for n in range(chunks))


def rows_of(stored: dict[int, bytes], chunk_size: int = 1996) -> list[Row]:
    """In a scrambled order."""
    rows: list[Row] = [(key, at // chunk_size, data[at:at + chunk_size])
                       for key, data in stored.items() for at in range(0, len(data), chunk_size)]
    random.Random(1).shuffle(rows)
    return rows


def as_text(rows: Iterable[Row], form: str = "{0}\t{1}\t\\\\x{2}\n") -> str:
    return "".join(f"{key}\t{number}\t\\N\n" if data is None
                   else form.format(key, number, data.hex()) for key, number, data in rows)


def as_binary(rows: Iterable[Row]) -> bytes:
    body = b"".join(struct.pack(">HIIIIi", 3, 4, key, 4, number, -1 if data is None else len(data))
                    + (data or b"") for key, number, data in rows)
    return b"PGCOPY\n\xff\r\n\0" + bytes(8) + body + b"\xff\xff"


def lz4_value(literals: bytes, run: int) -> tuple[bytes, bytes]:
    """The stored bytes and the value, for a run of zeros and then the literals."""
    def length(rest: int) -> bytes:
        return b"\xff" * (rest // 255) + bytes([rest % 255])

    value = bytes(1 + run) + literals
    block = b"\x1f\0\1\0" + length(run - 19) + b"\xf0" + length(len(literals) - 15) + literals
    return struct.pack("<I", 1 << 30 | len(value)) + block, value


PGLZ, RAW = joined("external_pglz_text", 3), joined("external_raw_bytea", 3)
STORED = {10: PGLZ, 4_000_000_000: RAW}
FILES = {"10": sample("external_pglz_text.plain"), "4000000000": RAW}
ROWS = rows_of(STORED)


class ExportTest(CommandTest):
    def export(self, dump: bytes | str, files: dict[str, bytes], *flags: str,
               status: int = 0) -> str:
        """Checks that the folder holds just these files. Returns all that was printed."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        done = self.pglz("export", "-o", "out", *flags, status=status,
                         stdin=dump.encode() if isinstance(dump, str) else dump)
        self.assertEqual(self.names("out"), sorted(files))
        for name, contents in files.items():
            self.assert_same((self.folder / "out" / name).read_bytes(), contents)
        return (done.stdout + done.stderr).decode()


class Formats(ExportTest):
    def test_the_report(self) -> None:
        self.assertEqual(
            self.export(as_binary(ROWS), FILES),
            "chunk_id\tverdict\tmethod\tstored_size\tfile_size\tfile\tnote\n"
            f"10\tcompressed\tpglz\t{len(PGLZ)}\t12000\t10\t\n"
            "4000000000\traw\tnone\t4100\t4100\t4000000000\t\n"
            "pglz: 2 values: 1 compressed, 1 raw, 0 doubtful, 0 incomplete\n")

    def test_dialects(self) -> None:
        for header, form in (
            ("", "{0},{1},\\x{2}\n"), ("", "{0};{1};\\x{2}\r\n"), ("", "{0}\t{1}\t\\x{2}\r"),
            ("", "{0} {1} \\\\x{2}\n\n"), ("", '"{0}", "{1}", "\\x{2}"\n'),
            ("chunk_id|chunk_seq|chunk_data\n", "{0}|{1}|\\x{2}\n"),
            ('"CHUNK_DATA","Chunk Seq","chunk_id"\n', '"\\x{2}","{1}","{0}"\n'),
            ("ctid,chunk_seq,chunk_id,chunk_data\n", '"(0,1)",{1},{0},\\x{2}\n'),
            ("SET\nMy dump\n\nid,seq,data\n", "{0},{1},\\x{2},,\n"),
        ):
            with self.subTest(form=form):
                self.export(header + as_text(ROWS, form), FILES)
        self.export(as_text(ROWS).upper() + "\\.\nCOPY 6\ndb=# \n", FILES)
        self.export(as_binary(ROWS[:2]) + as_binary(ROWS[2:]), FILES)

    def test_joined_binary_dumps_with_psqls_tags(self) -> None:
        self.export(as_binary(ROWS[:2]) + b"COPY 2\n" + as_binary(ROWS[2:]) + b"COPY 4\n", FILES)
        self.assertIn("more follows",
                      self.export(as_binary(ROWS) + b"COPY 6\nmore", FILES, status=1))

    def test_what_pg_dump_puts_around_the_rows(self) -> None:
        self.export("--\n-- 1 database dump: ERROR: none\n\\restrict 7abc\n\\connect x\n"
                    "SET a = 0;\nCOPY public.t (chunk_id, chunk_seq, chunk_data) FROM stdin;\n"
                    + as_text(ROWS) + "\\.\n\n\\unrestrict 7abc\n", FILES)

    def test_expanded_records(self) -> None:
        form = "-[ RECORD ]\nchunk_data | \\x{2}\nctid | (0,1)\nchunk_seq | {1}\nchunk_id | {0}\n"
        self.export(as_text(ROWS, form), FILES)
        self.assertIn("the record lacks",
                      self.export(as_text(ROWS, form) + "chunk_id | 5\n", FILES, status=1))

    def test_encodings(self) -> None:
        text = "\ufeff" + as_text(ROWS).replace("\n", "\r\n")
        for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
            self.export(text.encode(encoding), FILES)

    def test_other_servers(self) -> None:
        self.export(as_text(rows_of(STORED, 972)), FILES)
        big_endian = as_text(rows_of({10: PGLZ[3::-1] + PGLZ[4:]}))
        self.assertIn("big-endian", self.export(big_endian, {"10": FILES["10"]}))
        self.export(big_endian, {"10": FILES["10"]}, "--byte-order", "big")

    def test_what_is_ambiguous_names_the_flag(self) -> None:
        self.assertIn("--bytea hex", self.export("1,0,6162\n", {}, status=1))
        self.export("1,0,6162\n", {"1": b"ab"}, "--bytea", "hex")
        self.export("1,0,6162\n", {"1": b"6162"}, "--bytea", "escape")
        self.assertIn("--format text", self.export("1,0,a\\\\101\n", {}, status=1))
        self.export("1,0,a\\\\101\n", {"1": b"aA"}, "--format", "text")
        self.export("1,0,a\\\\101\n", {"1": b"a\\101"}, "--format", "csv")

    def test_inputs_without_rows(self) -> None:
        for empty in (b"", b"chunk_id,chunk_seq,chunk_data\n", as_binary([])):
            self.assertIn("0 values", self.export(empty, {}, "-q"))
        for other, message in ((b"name,age\nx,3\n", "found no row"), (noise(999), "found no row"),
                               (gzip.compress(b"1"), "gzip -dc"),
                               (as_binary(ROWS).replace(b"\r\n", b"\n"), "converts text")):
            self.assertIn(message, self.export(other, {}, status=1))


class Verdicts(ExportTest):
    def test_the_bounds_of_plausible(self) -> None:
        claims = {1: 100, 2: 101, 3: 8800, 4: 8801, 5: 1 << 30 | 25500, 6: 1 << 30 | 25501,
                  7: 2 << 30 | 200, 8: 2**30 - 5}
        stored = {key: struct.pack("<I", claim) + b"\xff" * 96 for key, claim in claims.items()}
        stored[9] = b"\1"
        files = {f"{key}{'.doubtful' * (key in (2, 3, 5))}": data for key, data in stored.items()}
        printed = self.export(as_text(rows_of(stored) + ROWS), {**files, **FILES}, status=1)
        self.assertIn("2\tdoubtful\tpglz\t100\t100\t2.doubtful\tits header claims 101", printed)

    def test_files_whose_start_looks_like_a_header_are_raw(self) -> None:
        mixed = (prose(300) + noise(700)) * 1000
        files = {1: b"%PDF-1.4\n" + mixed, 2: b"\x89PNG\r\n\x1a\n" + mixed,
                 3: b"PK\3\4\x14" + mixed, 4: gzip.compress(prose(40_000)),
                 5: b"Lorem " + prose(3000) * 1000, 6: struct.pack("<I", 900_000) + noise(50_000)}
        self.memory_cap = 64 << 20
        self.export(as_binary(rows_of(files)), {str(key): data for key, data in files.items()},
                    "-T1")

    def test_damage_at_the_start_of_a_stream_is_never_taken_for_raw(self) -> None:
        streams = [PGLZ, self.output("compress", stdin=prose(200_000))[4:]]
        if WITH_LZ4:
            streams.append(joined("external_lz4_text", 2))
        stored = {100 * kind + at: data[:at] + b"\xff\xff\xff" + data[at + 3:]
                  for kind, data in enumerate(streams) for at in range(4, 40)}
        done = self.pglz("export", "-o", "out", stdin=as_binary(rows_of(stored)), status=1)
        self.assertNotIn(b"\traw\t", done.stdout)

    def test_the_first_chunk_of_a_long_stream_is_not_raw(self) -> None:
        first = self.output("compress", stdin=prose(400_000))[4:2000]
        self.export(as_text([(1, 0, first)]), {"1.incomplete": first}, status=1)

    def test_cells_that_a_client_has_cut(self) -> None:
        for size in (127, 499):
            rows = [(key, number, RAW[:size]) for key, number in ((1, 0), (1, 1), (2, 0))]
            self.export(as_text(rows + [(3, 0, b"short")]),
                        {"1.incomplete": RAW[:size], "2.incomplete": RAW[:size], "3": b"short"},
                        status=1)
        lone = as_text([(1, 0, RAW[:127])])
        self.assertIn("cut the cells", self.export(lone, {"1.incomplete": RAW[:127]}, status=1))
        self.export(lone[:-1] + "…\n", {}, status=1)

    def test_a_query_that_failed(self) -> None:
        rows = as_text(sorted(ROWS)[:-1])
        for message in ("ERROR:  invalid page in block 7", "psql:x.sql:1: ERROR:  canceled",
                        "FEHLER:  ungültige Seite", "server closed the connection unexpectedly",
                        "pg_dump: error: query failed"):
            printed = self.export(rows + message + "\n",
                                  {"10": FILES["10"], "4000000000.incomplete": RAW[:3992]},
                                  status=1)
            self.assertIn("line 6: the query failed", printed)

    def test_a_row_that_is_broken_in_two(self) -> None:
        self.export("1\t0\t\\\\x6162\nabcd\n", {"1.incomplete": b"ab"}, status=1)

    @unittest.skipUnless(WITH_LZ4, "built without lz4")
    def test_an_lz4_match_with_offset_0(self) -> None:
        stored = lz4_value(noise(20), 3000)[0].replace(b"\x1f\0\1\0", b"\x1f\0\0\0")
        self.export(as_text([(1, 0, stored)]), {"1.doubtful": stored}, status=1)

    def test_faulty_chunks(self) -> None:
        first, second, third = sorted(rows_of({5: RAW}))
        cases: tuple[tuple[list[Row], str, int], ...] = (
            ([first, third], "chunk 1 is missing", 1996),
            ([second, third], "chunk 0 is missing", 0),
            ([first, second, (5, 2**31 - 1, b"x")], "chunk 2147483647 lies far beyond", 3992),
            ([first, second, (5, 2, None)], "chunk 2 is unreadable", 3992),
            ([first, second, third, (5, 1, bytes(1996))], "chunk 1 is repeated", 1996),
            ([(5, 0, RAW[:1000]), (5, 1, b"x")], "chunk 0 has 1000 bytes", 1000),
            ([first, (5, 1, bytes(1997))], "chunk 1 has 1997 bytes", 1996))
        for rows, message, kept in cases:
            for dump in (as_text(rows + ROWS).encode(), as_binary(rows + ROWS)):
                files = {**FILES, "5.incomplete": RAW[:kept]} if kept else FILES
                self.assertIn(message, self.export(dump, files, status=1))

    def test_a_compressed_value_without_its_last_chunk_can_be_salvaged(self) -> None:
        self.export(as_text(rows_of({10: PGLZ[:3992]})), {"10.doubtful": PGLZ[:3992]}, status=1)
        kept = self.fails("salvaged", "decompress", "--chunks", "--salvage", "out/10.doubtful")
        self.assertGreater(len(kept), 8000)
        self.assertEqual(kept, FILES["10"][:len(kept)])

    def test_salvage_past_a_hole(self) -> None:
        text, raw = prose(300_000), b"%PDF" + noise(500_000)
        stored = {1: self.output("compress", "--level=postgres", stdin=text)[4:], 2: raw}
        dump = as_text(row for row in rows_of(stored) + ROWS if row[1] != 20)
        self.pglz("export", "--salvage", "-o", "out", stdin=dump.encode(), status=1)
        self.assertEqual(self.names("out"), sorted(
            [*FILES, "1.ranges", "1.salvaged", "2.ranges", "2.salvaged"]))
        self.assertGreater(self.known_size("out/1", text), 150_000)
        self.assertEqual(self.known_size("out/2", raw), len(raw) - 1996)

    def test_salvage_claims_nothing_that_it_cannot_know(self) -> None:
        text = prose(400_000)
        stream = self.output("compress", "--level=postgres", stdin=text)[4:]
        rows = rows_of({1: stream, 2: stream, 3: stream[:1996], 4: stream[:-1996] + stream[-900:]})
        lost = {(1, 0), (2, 10), (2, 50)}
        dump = as_text(row for row in rows if row[:2] not in lost)
        self.pglz("export", "--salvage", "-o", "out", stdin=dump.encode(), status=1)
        self.assertEqual(self.known_size("out/1", stream), 0)
        self.assertGreater(self.known_size("out/2", text), 50_000)
        self.assertGreater((self.folder / "out/2.unplaced").stat().st_size, 100_000)
        self.assertGreater(self.known_size("out/3", text), 2000)
        self.assertEqual(self.known_size("out/4", text), 0)

    def test_a_raw_value_that_ends_with_a_full_chunk_may_have_gone_on(self) -> None:
        start = noise(96_000)[:36 * 1996]
        self.assertIn("ends with a full chunk",
                      self.export(as_text(rows_of({1: start})), {"1.incomplete": start}, status=1))

    def test_a_damaged_number_does_not_make_a_gigabyte_of_zeros(self) -> None:
        first, second, third = sorted(rows_of({5: RAW}))
        dump = as_text([first, (5, 524289, second[2]), third])
        self.pglz("export", "--salvage", "-o", "out", stdin=dump.encode(), status=1)
        self.assertEqual(self.known_size("out/5", RAW), len(RAW) - 1996)
        self.assertEqual((self.folder / "out/5.stray").read_bytes(), second[2])

    def test_equal_copies_do_no_harm(self) -> None:
        self.assertIn("equal copies", self.export(as_text(ROWS + ROWS[:3]), FILES))

    def test_bad_rows_spare_the_other_values(self) -> None:
        for line in ("5\t0\t\\\\x6g", "5\t0\t\\\\x616", "5\t\\N\t\\\\x61", "5\t-1\t\\\\x61", "5\t0",
                     "5\t0\t\\\\x61\tmore", "\\N\t0\t\\\\x61", "5x\t0\t\\\\x61", "x" * 7_000_000):
            self.assertIn("line 7: ", self.export(as_text(ROWS) + line + "\n", FILES, status=1))

    def test_an_id_that_a_spreadsheet_has_rounded_is_named(self) -> None:
        self.assertIn("line 7: chunk_id is '1.6E+04'",
                      self.export(as_text(ROWS) + "1.6E+04\t0\t\\\\x61\n", FILES, status=1))

    def test_a_dump_that_is_cut_gives_no_short_file_a_good_name(self) -> None:
        rows = sorted(ROWS)
        text, binary = as_text(rows).encode(), as_binary(rows)
        last_line = len(as_text(rows[-1:]))
        for dump, kept in ((text[:-11], 4095), (text[:-10], 3992), (text[:4 - last_line], 3992),
                           (text[:-last_line - 1], 3992), (binary[:-9], 3992),
                           (binary[:-2 - 108 - 22], 3992)):
            self.export(dump, {"10": FILES["10"], "4000000000.incomplete": RAW[:kept]}, status=1)
        self.export(as_binary(rows[3:4])[:-2], {"4000000000.incomplete": RAW[:1996]}, status=1)
        # Decoding shows that a compressed value is whole.
        self.export(as_text(rows[::-1])[:-1], FILES)

    @unittest.skipUnless(WITH_LZ4, "built without lz4")
    def test_lz4(self) -> None:
        stored = joined("external_lz4_text", 2)
        # The output comes as close as it can to the input that is still to be read.
        tight, value = lz4_value(noise(3_000_000), 13_000)
        self.export(as_binary(rows_of({1: stored, 2: stored[:-1], 3: tight})),
                    {"1": sample("external_lz4_text.plain"), "2.doubtful": stored[:-1], "3": value},
                    status=1)


class Folders(ExportTest):
    def test_existing_files_need_force(self) -> None:
        dump = self.file(as_text(ROWS).encode())
        (self.folder / "out").mkdir()
        old = self.file(b"old", "out/10")
        self.assertIn(b"10 already exists", self.fails("-f", "export", dump, "-o", "out"))
        self.assertEqual((old.read_bytes(), self.names("out")), (b"old", sorted(FILES)))
        self.output("export", dump, "-qf", "-o", "out/")
        self.assertEqual((old.read_bytes(), self.names("out")), (FILES["10"], sorted(FILES)))

    def test_the_dump_is_never_replaced(self) -> None:
        dump = self.file(as_binary(ROWS), "10")
        self.fails("taken", "export", dump, "-f", "-o", ".")
        self.assertEqual(dump.read_bytes(), as_binary(ROWS))

    def test_the_folder_is_made(self) -> None:
        self.pglz("export", "-o", "a/b", stdin=as_binary(ROWS))
        self.assertEqual(self.names("a/b"), sorted(FILES))
        self.fails("Not a directory", "export", "-o", "a/b/10")

    def test_it_goes_on_when_nobody_reads_the_report(self) -> None:
        dump = self.file(as_text((key, 0, b"\xff" * 9) for key in range(4000)).encode())
        reading, writing = os.pipe()
        os.close(reading)
        with open(writing, "wb") as closed:
            subprocess.run(command_line("export", "-q", dump, "-o", self.folder / "out"),
                           stdout=closed, check=True)
        self.assertEqual(len(self.names("out")), 4000)

    @unittest.skipIf(SANITIZED, "a sanitizer can't start under a cap")
    def test_it_works_without_threads(self) -> None:
        def leave_no_room_for_stacks() -> None:
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 30, 1 << 30))
            resource.setrlimit(resource.RLIMIT_AS, (1 << 29, 1 << 29))

        subprocess.run(command_line("export", "--progress", "-T8", "-o", self.folder / "out"),
                       input=as_binary(ROWS), capture_output=True, check=True,
                       preexec_fn=leave_no_room_for_stacks)
        self.assertEqual(self.names("out"), sorted(FILES))

    def test_more_than_memory_holds(self) -> None:
        """Several runs to merge, values that are joined on disk, and more than the queue takes."""
        stream, size = run_stream(500)
        literals = noise(2_000_000)
        stored = {key: b"\xff" * 4 + noise(key, key) for key in range(1000, 5000, 10)}
        stored.update({key: b"\xff" * 4 + noise(1000, key) * 1100 for key in range(10, 80)})
        files = {str(key): data for key, data in stored.items()}
        stored[1] = struct.pack("<I", len(literals) + size) + literal_stream(literals) + stream
        files["1"] = literals + b"abcdefgh" * (size // 8)
        stored[2] = files["2.doubtful"] = stored[1][:-1]
        printed = self.export(as_binary(rows_of(stored)), files, "-T", "5", status=1)
        keys = [int(line.split("\t")[0]) for line in printed.splitlines()[1:-1]]
        self.assertEqual(keys, sorted(stored))

    @unittest.skipIf(SANITIZED, "measures memory")
    def test_memory_does_not_grow_with_the_dump(self) -> None:
        chunk = b"\xff" * 8140
        dump = as_binary((key, number, chunk[number == 5999:])
                         for number in range(6000) for key in range(3))
        self.assertLess(self.peak_megabytes("export", "-q", "-o", "out", stdin=dump), 70)
        self.assertEqual((self.folder / "out/2").stat().st_size, 6000 * 8140 - 1)
