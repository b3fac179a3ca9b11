"""Values and files that a real server wrote, and the manual's examples."""

import json
import os
import re
import shutil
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
    file, text, *datums = psql(f"""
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
        SELECT pg_relation_filepath(reltoastrelid) FROM pg_class WHERE relname = 't';
        SELECT j FROM t WHERE j IS NOT NULL;
        SELECT encode(datum, 'hex') FROM heap_page_item_attrs(get_raw_page('t', 0), 't'),
            unnest(t_attrs) datum WHERE datum IS NOT NULL;""")
    copy = tmp_path_factory.mktemp("table") / "16387"
    shutil.copy(Path(os.environ["PGDATA"], file), copy)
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
    pages[8:10] = (int.from_bytes(pages[8:10], "little") % 9 + 1).to_bytes(2, "little")
    (tmp_path / "1").write_bytes(pages[:8192])
    (tmp_path / "1.2").write_bytes(pages[8192:])
    with pglz.ToastFile(tmp_path / "1", checksums=False) as file:
        assert file.open(table.texts[0]).read().decode() == TEXTS[0]
    with pglz.ToastFile(tmp_path / "1") as file:
        assert file.faults[0].status == "wrong_checksum"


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
    assert capsys.readouterr().out == "offset_before_start 3 b'xy'\n"
