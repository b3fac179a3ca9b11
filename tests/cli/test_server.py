"""The command against a real server. Run it under scripts/with-postgres."""

from __future__ import annotations

import os
import shutil
import subprocess

from support import WITH_LZ4, CommandTest, noise, prose, psql, query

METHODS = ("pglz", "lz4") if WITH_LZ4 else ("pglz",)
AWKWARD = b"\"quoted\", 'too'; a|b \\x41 \\\\101 \\N\t\r\n"
# Short, plain, compressed inline, and then out of line with and without compression.
INLINE = [b"tiny", prose(500), prose(2500), bytes(100_000)]
EXTERNAL = [prose(20_000), prose(60_000), noise(5000), noise(3993, 2),
            AWKWARD + noise(4000, 3) + AWKWARD]
WRAPPED = "-P format=wrapped -P columns=70"
UNICODE = "-P linestyle=unicode"
STYLES = ("", "-At", "-A", "-t", "-x", "-Ax", "-tx", "--csv", "--csv -x", "-e", "-P border=0",
          "-P border=0 -x", "-P border=2", "-P border=2 -t", "-P border=2 -x", UNICODE,
          f"{UNICODE} -P border=2", f"{UNICODE} -x", WRAPPED, f"{WRAPPED} -x",
          f"{WRAPPED} -P border=0", f"{WRAPPED} -P border=2", f"{WRAPPED} {UNICODE}",
          f"{WRAPPED} {UNICODE} -x -P border=2", "-c \\timing")


def stored_datum(table: str, row: int, expression: str = "t_data") -> str:
    return f"SELECT {expression} FROM heap_page_items(get_raw_page('{table}', 0)) WHERE lp = {row}"


def toast_rows(table: str) -> str:
    name = query(f"SELECT reltoastrelid::regclass FROM pg_class WHERE relname = '{table}'")[0]
    return f"SELECT * FROM {name} ORDER BY md5(chunk_data)"


def setUpModule() -> None:
    if "PGSCRATCH" not in os.environ:
        raise RuntimeError("these tests make tables, so they run only under scripts/with-postgres")
    script = "CREATE EXTENSION pageinspect;"
    for method in METHODS:
        rows = ", ".join(f"('\\x{value.hex()}')" for value in INLINE + EXTERNAL)
        script += f"""CREATE TABLE {method} (v bytea COMPRESSION {method});
                      INSERT INTO {method} VALUES {rows};"""
    script += """
        CREATE TABLE texts (v text);
        INSERT INTO texts SELECT string_agg('é' || n, ' ') FROM generate_series(1, 9000) n;
        CREATE TABLE documents (v jsonb);
        INSERT INTO documents SELECT jsonb_agg(jsonb_build_object('key', n))
          FROM generate_series(1, 2000) n;
        CREATE TABLE inline_documents (v jsonb);
        INSERT INTO inline_documents VALUES ('{"é": [1.50, null, "\\n"]}'),
          (to_jsonb(array_fill('again'::text, '{500}')));
        CREATE CAST (jsonb AS bytea) WITHOUT FUNCTION;"""
    subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1"], input=script.encode(), check=True)


class Datums(CommandTest):
    def test_inline_values(self) -> None:
        for method in METHODS:
            for row, value in enumerate(INLINE, 1):
                printed = psql("-c", stored_datum(method, row))
                self.assert_same(self.output("decompress", stdin=printed), value)
            self.assertRegex(self.output("inspect", stdin=printed).decode(), f"method: +{method}")

    def test_level_postgres_writes_the_servers_datum(self) -> None:
        for row in (3, 4):
            theirs = bytes.fromhex(query(stored_datum("pglz", row))[0][2:])
            ours = self.output("compress", "--level", "postgres", stdin=INLINE[row - 1])
            self.assertEqual(ours, theirs)

    def test_every_way_psql_prints_a_value(self) -> None:
        for flags in STYLES:
            for expression in ("t_data", "encode(t_data, 'hex')"):
                with self.subTest(flags=flags, expression=expression):
                    printed = psql(*flags.split(), "-c", stored_datum("pglz", 3, expression))
                    self.assertEqual(self.output("decompress", stdin=printed), INLINE[2])
            # Without a border, a number after the value can't be told from more digits.
            columns = "lp, lp_off, t_data" + ("" if flags.endswith("border=0") else ", 7")
            with self.subTest(flags=flags, expression=columns):
                printed = psql(*flags.split(), "-c", stored_datum("pglz", 3, columns))
                self.assertEqual(self.output("decompress", stdin=printed), INLINE[2])
        printed = psql("-c", stored_datum("pglz", 3, "*"))
        self.assertEqual(self.output("decompress", stdin=printed), INLINE[2])

    def test_every_way_copy_prints_a_value(self) -> None:
        for options in ("FORMAT text", "FORMAT csv", "FORMAT csv, HEADER, FORCE_QUOTE *",
                        "FORMAT binary"):
            printed = psql("-c", f"COPY ({stored_datum('pglz', 3)}) TO STDOUT ({options})")
            self.assertEqual(self.output("decompress", stdin=printed), INLINE[2])

    def test_jsonb_as_text(self) -> None:
        for row in (1, 2):
            text = query(f"SELECT v FROM inline_documents WHERE ctid = '(0,{row})'")[0]
            printed = psql("-c", stored_datum("inline_documents", row))
            self.assertEqual(self.output("decompress", "--type=jsonb", stdin=printed),
                             text.encode())
        printed = psql("-c", stored_datum("pglz", 3))
        self.assertEqual(self.fails("not jsonb", "decompress", "--type=jsonb", stdin=printed), b"")

    def test_a_pointers_advice_works(self) -> None:
        pointer = psql("-c", stored_datum("pglz", len(INLINE) + 1))
        advice = self.pglz("decompress", stdin=pointer, status=1).stderr.decode().split("`")
        dump = psql("-c", advice[5].replace("that_table", query(advice[1])[0]))
        self.pglz("export", "-o", "out", stdin=dump)
        self.assertEqual([path.read_bytes() for path in self.folder.glob("out/*")], EXTERNAL[:1])


class Dumps(CommandTest):
    def exported(self, dump: bytes, *flags: str) -> list[bytes]:
        """In the order of their chunk_id, which is the order of insertion."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        self.pglz("export", "-o", "out", *flags, stdin=dump)
        return [(self.folder / "out" / name).read_bytes()
                for name in sorted(self.names("out"), key=int)]

    def test_every_format_of_copy(self) -> None:
        for method in METHODS:
            rows = toast_rows(method)
            for bytea in ("hex", "escape"):
                for options in ("text", "binary", "csv", "csv, HEADER, DELIMITER ';'",
                                "csv, DELIMITER E'\\t'", "csv, FORCE_QUOTE *, DELIMITER '|'",
                                "text, DELIMITER ','"):
                    with self.subTest(method=method, bytea=bytea, options=options):
                        dump = psql("-c", f"SET bytea_output = {bytea}",
                                    "-c", f"COPY ({rows}) TO STDOUT (FORMAT {options})", "-q")
                        self.assertTrue(self.exported(dump) == EXTERNAL)

    def test_psqls_own_tables(self) -> None:
        rows = toast_rows("pglz")
        for flags in STYLES:
            with self.subTest(flags=flags):
                self.assertTrue(self.exported(psql(*flags.split(), "-c", rows)) == EXTERNAL)

    def test_text_and_jsonb(self) -> None:
        for table, as_bytes in (("texts", "convert_to(v, 'UTF8')"), ("documents", "v::bytea")):
            value = bytes.fromhex(query(f"SELECT {as_bytes} FROM {table}")[0][2:])
            dump = psql("-c", f"COPY ({toast_rows(table)}) TO STDOUT")
            self.assertTrue(self.exported(dump) == [value], table)
        text = query("SELECT v FROM documents")[0].encode()
        self.assertTrue(self.exported(dump, "--type=jsonb") == [text])
