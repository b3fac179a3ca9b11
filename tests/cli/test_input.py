"""How a compressed input is recognised."""

from __future__ import annotations

import base64
import gzip
import struct
import textwrap

from support import CommandTest, plain_datum, prose, sample

DATUM = sample("inline_pglz_text.datum")
VALUE = sample("inline_pglz_text.plain")
HEX = DATUM.hex()


def wrap(text: str, width: int, between: str = "\n") -> str:
    return between.join(textwrap.wrap(text, width))


def table(name: str, *rows: str) -> str:
    width = len(rows[0])
    lines = [f" {name:^{width}} ", "-" * (width + 2), *(f" {row}" for row in rows)]
    return "\n".join(lines) + f"\n({len(rows)} row{'s' * (len(rows) > 1)})\n\n"


class Recognition(CommandTest):
    def test_spellings(self) -> None:
        for text in (
            HEX, HEX.upper() + "\n", f"\\x{HEX}\n", f"\\\\x{HEX}\n\\.\n", f"\\X{HEX.upper()}",
            f"0x{HEX}", f'"\\x{HEX}"\n', f"'\\x{HEX}'::bytea;\n", f"\n\n  \\x{HEX}  \n\n",
            wrap(HEX, 60), wrap(HEX, 75), wrap("\\x" + HEX, 2), wrap(HEX, 76, "\r\n"),
            wrap(HEX, 76, "\r"), wrap(HEX, 76, "\n\n"), wrap(HEX, 76, " \\\n  "),
            wrap(DATUM.hex(" "), 48), table("t_data", "\\x" + HEX), table("b", "\\x" + HEX),
            table("encode", HEX), table("face", HEX) + "Time: 0.4 ms\n", f"d\n{HEX}\n(1 Zeile)\n",
            f"SET\nlp,t_data,note\n1,\\x{HEX},x\nCOPY 1\n", f"-[ RECORD 1 ]--\nencode | {HEX}\n",
            f"db=# select v from t;\nid | 1\nsize | 20\nencode | {HEX}\ndb=# \n",
            f"-[ RECORD 1 ]--\nlp | 1\nb | 20\nsum | {'ab' * 32}\nv | \\x{HEX}\na | 3\n",
        ):
            with self.subTest(text=text[:40]):
                self.assertEqual(self.output("decompress", stdin=text.encode()), VALUE)

    def test_encodings(self) -> None:
        text = table("données", "\\x" + HEX).replace("\n", "\r\n")
        for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
            for mark in ("", "\ufeff"):
                with self.subTest(encoding=encoding, mark=mark):
                    self.file((mark + text).encode(encoding))
                    self.assertEqual(self.output("decompress", "input"), VALUE)
        self.assertEqual(self.output("decompress", stdin=text.encode("latin-1")), VALUE)

    def test_short_values_under_names_that_are_hex(self) -> None:
        for text in ("076162", table("abc", "076162"), "b\n076162\n", "07\n61\n62\n(1 row)\n"):
            self.assertEqual(self.output("decompress", stdin=text.encode()), b"ab")

    def test_a_header_wider_than_any_look_ahead(self) -> None:
        value = prose(300_000)
        text = table("t_data", "\\x" + plain_datum(value).hex())
        for encoding in ("ascii", "utf-16"):
            self.assert_same(self.output("decompress", stdin=text.encode(encoding)), value)

    def test_bare_streams_and_chunks_in_hex(self) -> None:
        for flag, start in (("--raw", 16), ("--chunks", 8)):
            self.assertEqual(self.output("decompress", flag, stdin=HEX[start:].encode()), VALUE)

    def test_one_field_in_copy_binary(self) -> None:
        row = struct.pack(">HI", 1, len(DATUM)) + DATUM
        start = b"PGCOPY\n\xff\r\n\0" + bytes(8)
        for source in ("input", "-"):
            copy = self.file(start + row + b"\xff\xff").read_bytes()
            self.assertEqual(self.output("slice", "--offset=-9", source, stdin=copy), VALUE[-9:])
            copy = self.file(start + row * 2 + b"\xff\xff").read_bytes()
            self.fails("not one row", "decompress", source, stdin=copy)

    def test_binary_that_looks_like_text(self) -> None:
        value = b"a short value in which all is text"
        datum = bytes([(len(value) + 1) << 1 | 1]) + value
        self.assertEqual(self.output("decompress", stdin=datum), value)

    def test_binary_that_starts_like_a_byte_order_mark(self) -> None:
        stream = b"\xfe\xff" + b"\x0f\x01\xff" * 7 + (b"\xff" + b"\x1f\x01\xff" * 8) * 3000
        self.assert_same(self.output("decompress", "--raw", stdin=stream),
                         b"\xff" * (1 + 273 * (7 + 8 * 3000)))

    def test_what_is_ambiguous_names_the_flag(self) -> None:
        # The character "1" is also the header of a short datum of 24 bytes.
        both = sample("short_text.datum").hex().encode()
        self.fails("both as hex and as binary.*--input-format", "decompress", stdin=both)
        self.assertEqual(self.output("decompress", "--input-format", "hex", stdin=both),
                         b"hello toast")
        self.assertEqual(self.output("decompress", "--input-format", "binary", stdin=both),
                         both[1:])
        self.fails("--input-format", "decompress", "--raw", stdin=b"0abc")

    def test_faults_in_hex_are_named(self) -> None:
        lines = textwrap.wrap(HEX[16:], 60)
        for text, message in (
            (HEX[16:-1], "odd"),
            ("\n".join(lines[:5] + ["O" + lines[5][1:]] + lines[6:]), "line 6: 'O' is not"),
            ("\n".join(lines[:5] + ["-- more --"] + lines[5:]), "line 7: hex digits follow"),
            ("\n".join([lines[0][:30] + "g" + lines[0][31:]] + lines[1:]), "line 1: 'g'"),
            (f"\\x{HEX[16:]}\n" * 2, "line 2: .*more than one value"),
            (f"\\x{HEX[16:]} | \\x00\n", "more than one value"),
            (f"{HEX[16:]} | 12\n", "more than one value"),
            (table("encode", "0061", "0062"), "more than one value"),
        ):
            with self.subTest(message=message):
                self.fails(message, "decompress", "--raw", stdin=text.encode())

    def test_other_things_get_advice(self) -> None:
        for contents, message in (
            (b"", "empty"), (DATUM[8:], "bare stream: give --raw"),
            (DATUM[4:], "chunks: give --chunks"), (gzip.compress(DATUM), "gzip -dc"),
            (b"just some words\n", "no value in hex.*--input-format binary"),
            (base64.encodebytes(DATUM), "hex"), (b"\\302\\027\\000\\000xyz\n", "bytea_output"),
        ):
            with self.subTest(message=message):
                self.assertEqual(self.fails(message, "decompress", self.file(contents)), b"")
        self.fails("leave out --raw", "decompress", "--raw", stdin=DATUM)
