"""compress, decompress, slice, index, inspect and verify, on good and damaged values."""

from __future__ import annotations

import base64
import json
import os
import struct
import subprocess
import unittest

from support import (COMMAND, ROOT, SAMPLES, SANITIZED, WITH_LZ4, CommandTest, command_line,
                     compressed_datum, literal_stream, noise, plain_datum, prose, run_stream,
                     sample)

TEXT = prose(400_000)


class RoundTrips(CommandTest):
    def test_every_level_writes_a_compressed_datum(self) -> None:
        datums = {}
        for level in ("fast", "balanced", "best", "postgres"):
            datum = datums[level] = self.output("compress", "--level", level, stdin=TEXT)
            self.assert_same(datum, compressed_datum(datum[8:], len(TEXT)))
            self.assert_same(self.output("decompress", "-", stdin=datum), TEXT)
        self.assert_same(self.output("compress", stdin=TEXT), datums["balanced"])
        self.assert_same(self.output("compress", "--fast", stdin=TEXT), datums["fast"])
        self.assert_same(self.output("compress", "--best", stdin=TEXT), datums["best"])
        self.assertEqual(len(datums["best"]), min(map(len, datums.values())))

    def test_what_does_not_shrink_stays_plain(self) -> None:
        for value in (b"", b"a", b"a" * 14, noise(100), noise(200_000)):
            self.assert_same(self.output("compress", stdin=value), plain_datum(value))
            self.assert_same(self.output("decompress", stdin=plain_datum(value)), value)

    def test_level_postgres_gives_up_where_the_server_does(self) -> None:
        value = noise(2000) + bytes(20_000)
        self.assert_same(self.output("compress", "--level", "postgres", stdin=value),
                         plain_datum(value))
        self.assertLess(len(self.output("compress", stdin=value)), 3000)

    def test_compress_never_reinterprets(self) -> None:
        for value in (b"\\x076162\n", b"\xef\xbb\xbfa\r\n", sample("inline_pglz_text.datum")):
            datum = self.output("compress", stdin=value)
            self.assertEqual(self.output("decompress", stdin=datum), value)

    def test_big_endian(self) -> None:
        for value in (b"", TEXT[:3000], TEXT, noise(200_000)):
            datum = self.output("compress", "--byte-order", "big", stdin=value)
            self.assertEqual(struct.unpack(">I", datum[:4])[0] & 0x3FFFFFFF, len(datum))
            self.assert_same(self.output("decompress", stdin=datum), value)
            self.assert_same(self.output("decompress", self.file(datum)), value)
        self.assertEqual(self.output("decompress", stdin=b"\x83ab"), b"ab")
        self.fails("header", "decompress", "--byte-order", "little", self.file(datum))

    def test_bare_streams(self) -> None:
        for value in (b"", b"a", noise(1000), TEXT):
            stream = self.output("compress", "--raw", stdin=value)
            self.assert_same(self.output("decompress", "--raw", stdin=stream), value)
        self.assert_same(
            self.output("decompress", "--raw", "--raw-size", len(TEXT), stdin=stream), TEXT)
        self.fails("ends before", "decompress", "--raw", "--raw-size", "1M", stdin=stream)
        self.fails("goes on after", "decompress", "--raw", "--raw-size", 10, stdin=stream)

    def test_stored_samples(self) -> None:
        for name in ("short_text", "plain4_text", "inline_pglz_text", "inline_pglz_jsonb"):
            self.assertEqual(self.output("decompress", SAMPLES / f"{name}.datum"),
                             sample(f"{name}.plain"))
        chunks = b"".join(sample(f"external_pglz_text.chunk{n}") for n in range(3))
        self.assertEqual(self.output("decompress", "--chunks", stdin=chunks),
                         sample("external_pglz_text.plain"))

    def test_lz4(self) -> None:
        datum, value = sample("inline_lz4_text.datum"), sample("inline_lz4_text.plain")
        if not WITH_LZ4:
            self.fails("built without", "decompress", stdin=datum)
            return
        self.assertEqual(self.output("decompress", stdin=datum), value)
        self.assertEqual(self.output("decompress", "--chunks", stdin=datum[4:]), value)
        # Only its size tells the byte order of this one, and a pipe shows that last.
        block = b"\xf0" + b"\xff" * 1000 + b"\0" + noise(255_015)
        big = struct.pack(">II", 1 << 30 | len(block) + 8, 1 << 30 | 255_015) + block
        self.assert_same(self.output("decompress", stdin=big), noise(255_015))
        self.assertEqual(self.output("slice", "--offset", -9, stdin=datum), value[-9:])
        self.fails("lz4", "verify", stdin=compressed_datum(datum[8:-3], len(value), method=1))
        self.fails("only pglz", "index", stdin=datum)

    @unittest.skipIf(SANITIZED, "large")
    def test_a_plain_datum_that_is_all_text_comes_through_a_pipe(self) -> None:
        size = 0x09202020 // 4 - 4
        value = (base64.encodebytes(noise(57_000)) * 500)[:size]
        self.assertEqual(plain_datum(value)[:4], b"   \t")
        self.assert_same(self.output("decompress", stdin=plain_datum(value)), value)

    @unittest.skipIf(SANITIZED, "measures memory")
    def test_memory_is_bounded(self) -> None:
        stream = literal_stream(bytes(8)) * 4_000_000
        datum = compressed_datum(stream, 32_000_000)
        self.assertLess(self.peak_megabytes("decompress", stdin=datum), 25)
        self.assertLess(self.peak_megabytes("verify", stdin=datum), 25)
        self.assertLess(self.peak_megabytes("decompress", stdin=datum.hex().encode()), 25)
        self.assertLess(
            self.peak_megabytes("decompress", stdin=compressed_datum(*run_stream(490_000))), 25)

    def test_the_size_limit_is_checked_before_reading(self) -> None:
        os.truncate(self.file(b""), 2**30 - 4)
        self.memory_cap = 64 << 20
        self.fails("1 GB limit", "compress", "input", "-o", "out")
        self.assertEqual(self.names(), ["input"])

    @unittest.skipIf(SANITIZED, "large")
    def test_a_bare_stream_has_no_size_limit(self) -> None:
        os.truncate(self.file(b""), 2**30 + 1)
        self.output("compress", "--raw", "--fast", "input", "-o", "out")
        self.assertIn(b"ok, 1073741825 bytes", self.output("verify", "--raw", "out"))

    @unittest.skipIf(SANITIZED, "a sanitizer can't start under a cap")
    def test_a_value_that_memory_cannot_hold(self) -> None:
        os.truncate(self.file(b""), 2**28)
        self.memory_cap = 64 << 20
        self.fails("not enough memory", "compress", "input", "-o", "out")
        self.assertEqual(self.names(), ["input"])


class Damage(CommandTest):
    VALUE = noise(80)
    # The eleventh group starts with a match of offset 0.
    DATUM = compressed_datum(literal_stream(VALUE) + b"\x01\x00\x00" + b"\0" * 9, 200)

    def test_no_file_without_salvage(self) -> None:
        self.fails("byte 99: .*offset 0.*--salvage", "decompress", "-o", "out", stdin=self.DATUM)
        self.assertEqual(self.names(), [])

    def test_salvage_keeps_the_prefix(self) -> None:
        self.fails("byte 99: .*salvaged 80 of 200", "decompress", "--salvage", "-o", "out",
                   stdin=self.DATUM)
        self.assertEqual((self.folder / "out").read_bytes(), self.VALUE)

    def test_damage_that_shows_only_at_the_end_has_no_place(self) -> None:
        stream = literal_stream(self.VALUE)
        for datum in (compressed_datum(stream, 72), compressed_datum(stream, 90)):
            self.fails("place of the damage is unknown; any of the .. bytes salvaged may be wrong",
                       "decompress", "--salvage", stdin=datum)
            report = json.loads(self.pglz("verify", "--json", stdin=datum, status=1).stdout)
            self.assertEqual(report.keys() & {"valid_size", "position"}, set())

    def test_inputs_of_the_wrong_size(self) -> None:
        datum = compressed_datum(literal_stream(self.VALUE), 80)
        cases = ((datum[:53], "ends after 53", 40), (datum + b"\n", "goes on to 99", 80),
                 (plain_datum(self.VALUE)[:34], "ends after 34", 30),
                 (b"\\x" + datum[:53].hex().encode() + b"?0", "'\\?' is not a hex digit", 40))
        for broken, message, kept in cases:
            self.fails(message, "decompress", self.file(broken))
            for source in ("input", "-"):
                self.assertEqual(
                    self.fails(message, "decompress", "--salvage", source, stdin=broken),
                    self.VALUE[:kept])

    def test_a_long_pipe_of_the_wrong_size(self) -> None:
        for datum in (self.output("compress", stdin=TEXT), plain_datum(TEXT)):
            self.fails("ends after", "decompress", "-o", "out", stdin=datum[:-1])
            self.fails("goes on to", "decompress", "-o", "out", stdin=datum + b"\0")
        self.assertEqual(self.names(), [])

    def test_headers_that_claim_a_gigabyte(self) -> None:
        most = 2**30 - 5
        self.memory_cap = 64 << 20
        for datum in (compressed_datum(b"\0abc", most), compressed_datum(b"\0abc", most, method=1),
                      struct.pack("<II", 0xFFFFFF02, most) + b"\0abc", b"\xfc\xff\xff\xff\0bc"):
            for command in ("decompress", "slice", "verify", "index"):
                self.assertEqual(self.fails("header", command, stdin=datum), b"")
        self.fails("header", "decompress", "--chunks", stdin=struct.pack("<I", 1 << 30 | most))

    def test_a_pointer_says_where_the_value_is(self) -> None:
        pointer = sample("external_pglz_text.datum")
        value_id, table_id = struct.unpack("<II", pointer[10:])
        for command in ("decompress", "slice", "verify", "index"):
            self.fails(f"pointer.*12000 bytes.*{table_id}.*chunk_id {value_id}.*pglz export",
                       command, stdin=pointer)

    def test_unknown_methods_and_tags(self) -> None:
        self.fails("unsupported", "decompress", stdin=compressed_datum(b"\0abcd", 50, method=2))
        self.fails("unsupported", "decompress", stdin=b"\x01\x09" + bytes(16))


class Slices(CommandTest):
    def test_ranges_from_every_kind_of_input(self) -> None:
        datum = self.output("compress", stdin=TEXT)
        self.file(datum, "datum")
        self.file(datum[8:], "stream")
        self.file(plain_datum(TEXT), "plain")
        self.file(datum.hex().encode(), "hex")
        self.output("index", "datum", "--spacing", "16K", "-o", "index")
        sources = (["datum"], ["-"], ["plain"], ["hex"], ["stream", "--raw"],
                   ["datum", "--index", "index"], ["stream", "--raw", "--index", "index"])
        for offset, length in ((0, 100), (200_000, 100), (-100, 30), (-100, None), (5, 0),
                               (399_990, 100), (500_000, 1), (-500_000, 7), (1000, None)):
            flags = ["--offset", str(offset)] + ([] if length is None else [f"--length={length}"])
            for source in sources:
                with self.subTest(flags=flags, source=source):
                    self.assert_same(self.output("slice", *flags, *source, stdin=datum),
                                     TEXT[offset:][:length])

    def test_slices_too_long_for_one_piece(self) -> None:
        stream, size = run_stream(9000)
        value = b"abcdefgh" * (size // 8)
        self.file(compressed_datum(stream, size))
        self.output("index", "input", "-o", "index")
        for source in (["input"], ["input", "--index", "index"], ["--raw", "-"]):
            self.assert_same(self.output("slice", "--offset=-18000003", *source, stdin=stream),
                             value[-18_000_003:])

    @unittest.skipUnless(os.path.exists("/proc/self/io"), "counts bytes through /proc")
    def test_little_of_a_file_is_read(self) -> None:
        block = noise(8000)
        self.file(compressed_datum(literal_stream(block) * 2000, 16_000_000))
        self.file(plain_datum(block * 2000), "plain")
        self.output("index", "input", "--spacing", "1M", "-o", "index")
        for flags in (["input"], ["plain", "--offset=8000000"],
                      ["input", "--index=index", "--offset=8000000"]):
            with subprocess.Popen(command_line("slice", "--length=50", *flags), cwd=self.folder,
                                  stdout=subprocess.PIPE) as child:
                os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
                with open(f"/proc/{child.pid}/io") as counters:
                    self.assertLess(int(counters.readline().split()[1]), 2_000_000, flags)
                self.assertEqual(child.communicate()[0], block[:50])

    def test_a_wrong_or_damaged_index_is_refused(self) -> None:
        self.output("compress", "-o", "datum", stdin=TEXT)
        self.output("compress", "-o", "other", stdin=TEXT[1:])
        index = self.output("index", "datum")
        self.file(index, "index")
        self.output("verify", "datum", "--index", "index")
        self.fails("another stream", "slice", "other", "--index", "index")
        self.fails("another stream", "verify", "other", "--index", "index")
        self.fails("damaged", "slice", "datum", "--index", self.file(index[:-1]))
        self.fails("needs no index", "index", stdin=plain_datum(b"a"))
        self.fails("offset 0", "index", stdin=Damage.DATUM)

    def test_no_slice_counts_back_from_an_end_that_may_be_cut(self) -> None:
        chunks = self.output("compress", stdin=TEXT)[4:]
        cut = self.file(chunks[:(len(chunks) // 1996 - 3) * 1996], "chunks").read_bytes()
        self.file(cut[4:], "stream")
        for source in (["chunks", "--chunks"], ["stream", "--raw", "--raw-size=400000"]):
            self.assertEqual(self.output("slice", *source, "--offset=350000", "--length=99"),
                             TEXT[350_000:350_099])
            self.assertEqual(self.fails("ends", "slice", *source, "--offset=-99"), b"")
        self.assertEqual(self.output("slice", "--chunks", "--length=99", stdin=cut[:1996]),
                         TEXT[:99])

    def test_a_stream_that_ends_early_is_no_short_slice(self) -> None:
        self.file(compressed_datum(literal_stream(noise(80)), 200))
        self.fails("ends before", "slice", "input", "--length", 100)


class Reports(CommandTest):
    def report(self, *arguments: str, stdin: bytes, status: int = 0) -> object:
        return json.loads(self.pglz(*arguments, "--json", stdin=stdin, status=status).stdout)

    def test_inspect(self) -> None:
        datum = sample("inline_pglz_text.datum")
        self.assertEqual(self.report("inspect", stdin=datum.hex().encode()), {
            "file": "-", "input_format": "hex", "form": "compressed", "method": "pglz",
            "byte_order": "little", "datum_size": len(datum), "stored_size": len(datum) - 8,
            "raw_size": 3000, "ok": True})
        self.assertEqual(self.report("inspect", "--raw", stdin=datum[8:]), {
            "file": "-", "input_format": "binary", "form": "stream", "method": "pglz",
            "stored_size": len(datum) - 8, "raw_size": 3000, "ok": True})
        self.assertRegex(self.output("inspect", SAMPLES / "external_raw_bytea.datum"),
                         rb"(?s)form: +external\nmethod: +none\n.*raw size: +4100\nvalue id: +\d")
        self.assertIn(b"3000", self.fails("ends after 99", "inspect", stdin=datum[:99]))

    def test_verify(self) -> None:
        self.assertEqual(self.output("verify", stdin=sample("short_text.datum")),
                         b"standard input: ok, 11 bytes\n")
        self.assertEqual(self.output("verify", "-q", SAMPLES / "inline_pglz_text.datum"), b"")
        self.fails("past the raw size", "verify", "--raw", "--raw-size", 9,
                   stdin=b"\x80abcdefg\0\7")

    def test_failures_are_json_too(self) -> None:
        report = self.report("verify", stdin=Damage.DATUM, status=1)
        assert isinstance(report, dict)
        self.assertEqual((report["ok"], report["position"], report["valid_size"]), (False, 99, 80))
        self.assertEqual(self.report("inspect", os.fsdecode(b"\xff"), stdin=b"", status=1), {
            "file": "\ufffd", "ok": False, "error": "\ufffd: No such file or directory"})


class Usage(CommandTest):
    def test_bad_usage_exits_with_2(self) -> None:
        for line in ("", "squeeze", "-d", "compress a b", "compress --level 9", "export",
                     "compress --fast --best", "slice --length=-1", "slice --offset 1x",
                     "slice --offset 99999999999999999999", "decompress --raw-size 5",
                     "index --spacing 1", "export -o -", "verify --raw --chunks"):
            self.assertEqual(self.fails("--help", *line.split(), status=2), b"")

    def test_version(self) -> None:
        self.assertRegex(self.output("--version"), rb"^pglz \d+\.\d+\.\d+\n$")

    def test_the_man_page_has_the_flags_of_the_help(self) -> None:
        subprocess.run([ROOT / "scripts/describe-command", "--check", COMMAND], check=True)
