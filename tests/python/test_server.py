"""Values and files that a real server wrote, and the manual's examples."""

import gzip
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pglz
import pytest
from samples import ROOT, prose, psql

DOCUMENT = {"user": {"name": "Zoë", "tags": ["a", 1.5, None]},
            "log": [prose(300, seed).decode() for seed in range(200)]}
TEXTS = [prose(size, size).decode() for size in (50_000, 60_000, 70_000, 80_000)]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    if "PGSCRATCH" not in os.environ:
        pytest.fail("these tests make tables, so they run only under scripts/with-postgres")
    own_file, file, text, *datums = psql(f"""
        CREATE EXTENSION pageinspect;
        CREATE TABLE t (v text COMPRESSION pglz, j jsonb COMPRESSION pglz);
        INSERT INTO t VALUES ('{TEXTS[0]}');
        INSERT INTO t VALUES (NULL, '{json.dumps(DOCUMENT)}');
        ALTER TABLE t ALTER v SET COMPRESSION lz4;
        INSERT INTO t VALUES ('{TEXTS[1]}');
        ALTER TABLE t ALTER v SET STORAGE EXTERNAL;
        INSERT INTO t VALUES ('{TEXTS[2]}'), ('{TEXTS[3]}');
        DELETE FROM t WHERE ctid = '(0,5)';
        CHECKPOINT;
        SELECT pg_relation_filepath('t');
        SELECT pg_relation_filepath(reltoastrelid) FROM pg_class WHERE relname = 't';
        SELECT j FROM t WHERE j IS NOT NULL;
        SELECT encode(datum, 'hex') FROM heap_page_item_attrs(get_raw_page('t', 0), 't'),
            unnest(t_attrs) datum WHERE datum IS NOT NULL;""")
    copy = tmp_path_factory.mktemp("table") / "16387"
    shutil.copy(Path(os.environ["PGDATA"], file), copy)
    shutil.copy(Path(os.environ["PGDATA"], own_file), copy.with_name("16384"))
    shutil.copytree(Path(os.environ["PGDATA"], "pg_xact"), copy.with_name("pg_xact"))
    first, document, *others = map(bytes.fromhex, datums)
    return SimpleNamespace(path=copy, texts=[first, *others], document=document, printed=text)


def test_a_file_gives_every_value(table):
    with pglz.ToastFile(table.path) as file:
        assert [file.open(datum).read().decode() for datum in table.texts] == TEXTS
        entries = {entry.value_id: entry for entry in file}
        found = [entries[pglz.inspect(datum).value_id] for datum in table.texts]
        assert [entry.open().read().decode() for entry in found] == TEXTS
        assert ["deleted" in entry.state for entry in found] == [False, False, False, True]
        assert (len(entries), file.faults, file.chunk_size) == (5, {}, 1996)
        assert file.open(b"\x07hi").read() == b"hi"


def test_bad_pages_are_reported_and_skipped(table, tmp_path):
    pages = bytearray(table.path.read_bytes())
    pages[8192:16384] = b"\xab" * 8192
    (tmp_path / "1").write_bytes(pages + bytes(8192) + pages[:100])
    with pglz.ToastFile(tmp_path / "1") as file:
        count = len(pages) // 8192
        assert {page: error.status for page, error in file.faults.items()} == {
            1: "garbage_page", count: "zeroed_page", count + 1: "truncated_value"}
        with pytest.raises(pglz.Error, match="chunk 4"):
            file.open(table.texts[0]).read()
        assert file.open(table.texts[0]).salvage().data[:9000] == TEXTS[0][:9000].encode()
        assert file.open(table.texts[1]).read().decode() == TEXTS[1]


def test_segments_and_checksums(table, tmp_path):
    pages = bytearray(table.path.read_bytes())
    pages[8:10] = (int.from_bytes(pages[8:10], "little") % 9 + 1000).to_bytes(2, "little")
    (tmp_path / "1").write_bytes(pages[:8192])
    (tmp_path / "1.2").write_bytes(pages[8192:])
    with pglz.ToastFile(tmp_path / "1", checksums=False) as file:
        assert file.open(table.texts[0]).read().decode() == TEXTS[0]
    with pglz.ToastFile(tmp_path / "1") as file:
        assert file.faults[0].status == "wrong_checksum"


def test_a_table_gives_its_rows(table):
    xact = table.path.with_name("pg_xact")
    toast = pglz.ToastFile(table.path, xact=xact)
    assert [entry.state for entry in toast] == ["live"] * 4 + ["deleted"]
    rows = list(pglz.TableFile(table.path.with_name("16384"), "text, jsonb", toast, xact=xact))
    assert [row.text(0) for row in rows] == [TEXTS[0], None, *TEXTS[1:]]
    assert [(row.ctid, row.state) for row in rows[3:]] == [((0, 4), "live"), ((0, 5), "deleted")]
    assert rows[1].open(1).jsonb_text() == table.printed
    wrong = pglz.TableFile(table.path.with_name("16384"), "bigint, bigint")
    assert wrong.faults[0].status == "column_mismatch"
    with pytest.raises(ValueError, match="mood"):
        pglz.TableFile(table.path, "int, mood")


@pytest.mark.skipif("PGLZ_COMMAND" not in os.environ, reason="needs the command")
def test_it_agrees_with_the_command(table, tmp_path):
    generator = random.Random(1)
    noise = generator.randbytes
    values = [gzip.compress(noise(size)) for size in (3000, 7000, 50_000)] + [
        b"%PDF-1.4\n" + noise(450_000), noise(5 * 1996), b"\0\0\1\0\1" + noise(3000)]
    own_file, file = psql(f"""
        CREATE TABLE u (id serial, v bytea);
        INSERT INTO u (v) VALUES {",".join(f"(decode('{v.hex()}', 'hex'))" for v in values)};
        INSERT INTO u (v) VALUES ('{TEXTS[0]}'), ('{TEXTS[1]}');
        UPDATE u SET v = '{TEXTS[2]}' WHERE id = 7;
        BEGIN; DELETE FROM u WHERE id = 8; ROLLBACK;
        SELECT FROM u \\g /dev/null
        CHECKPOINT;
        SELECT pg_relation_filepath(unnest(ARRAY[oid, reltoastrelid]))
          FROM pg_class WHERE relname = 'u';""")
    own_file, pages = Path(os.environ["PGDATA"], own_file), Path(os.environ["PGDATA"], file)
    entries = list(pglz.ToastFile(pages))
    assert [entry.open().read(0, 9) for entry in entries[:4]] == [v[:9] for v in values[:4]]
    with pytest.raises(pglz.Error):
        entries[5].open().read(0, 1)

    def export(*flags):
        out = tmp_path / "out"
        shutil.rmtree(out, ignore_errors=True)
        report = subprocess.run([os.environ["PGLZ_COMMAND"], "export", tmp_path / "1", "-o", out,
                                 "--deleted", "--salvage", *flags], capture_output=True, text=True)
        lines = [line.split("\t") for line in report.stdout.splitlines()[1:]]
        return {int(line[0]): (line[7].replace("-", "_"), line[5].endswith("salvaged"),
                               (out / line[5]).read_bytes()) for line in lines if line[5] != "-"}

    def recover(state, open_value, salvage):
        try:
            return state, False, open_value().read()
        except pglz.Error:
            return state, True, salvage().data

    pages = pages.read_bytes()
    for lost in (len(pages), 0, *generator.sample(range(0, len(pages), 8192), 10)):
        (tmp_path / "1").write_bytes(pages[:lost] + bytes(8192) + pages[lost + 8192:])
        toast = pglz.ToastFile(tmp_path / "1")
        assert export() == {entry.value_id: recover(entry.state, entry.open, entry.salvage)
                            for entry in toast}
        rows = {row.open(1).header.value_id: row.open(1)
                for row in pglz.TableFile(own_file, "int, bytea", toast)}
        assert export("--table", own_file, "--columns=int,bytea") == {
            entry.value_id: recover(entry.state, lambda: rows[entry.value_id],
                                    rows[entry.value_id].salvage) for entry in toast}


def test_other_files(tmp_path):
    (tmp_path / "empty").touch()
    with pglz.ToastFile(tmp_path / "empty") as file:
        assert list(file) == []
    with pytest.raises(pglz.Error):
        pglz.ToastFile(ROOT / "README.md")
    with pytest.raises(FileNotFoundError):
        pglz.ToastFile(tmp_path / "absent")


def test_jsonb(table):
    with pglz.ToastFile(table.path) as file:
        value = file.open(table.document)
    assert value.jsonb_text() == pglz.jsonb_text(value.read()) == table.printed
    assert json.loads(value.jsonb_text("user")) == DOCUMENT["user"]
    assert value.jsonb_text("user", "name") == '"Zoë"'
    assert value.jsonb_text("user", "name", encoding="latin-1") == '"ZoÃ«"'
    assert [value.jsonb_text("user", "tags", n) for n in (1, -1, 3)] == ["1.5", "null", None]
    assert value.jsonb_text("nobody", "name") is value.jsonb_text(0) is None
    with pytest.raises(TypeError):
        value.jsonb_text(1.5)
    with pytest.raises(pglz.Error) as caught:
        pglz.jsonb_text(value.read()[:-1])
    assert caught.value.status == "damaged_jsonb"


def test_the_manuals_examples(table, monkeypatch, capsys):
    monkeypatch.chdir(table.path.parent)
    with pglz.ToastFile(table.path) as file:
        rows = file.chunks(pglz.inspect(table.document).value_id)
    names = {"datum": table.document, "rows": rows}
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / "python.md").read_text(),
                          re.M | re.S)
    for example in examples:
        exec(example, names)
    assert pglz.jsonb_text(names["data"]) == table.printed and names["name"] == '"Zoë"'
    assert names["end"] == names["data"][-100:]
    assert len(list(Path().glob("*.value"))) == 5
    assert names["deleted"] == [TEXTS[3]]
    assert capsys.readouterr().out == "offset_before_start 3 b'xy'\n"

    Path("16387").write_bytes(bytes(8192) + table.path.read_bytes()[8192:])
    exec(next(example for example in examples if "salvage" in example), names)
    assert len(list(Path().glob("*.salvaged"))) == 1 and "in doubt" in capsys.readouterr().out
