import io
import random
import struct
from concurrent.futures import ThreadPoolExecutor

import pglz
import pytest
from samples import FOLDER, NAMES, prose, sample

TEXT = prose(900_000)
STORED = struct.pack("<I", len(TEXT)) + pglz.compress(TEXT)
POINTER = b"\x01\x12" + struct.pack("<IIII", len(TEXT) + 4, len(STORED), 7, 8)


def cut(data, size=1996):
    return [data[start:start + size] for start in range(0, len(data), size)]


def failure(call, *arguments, **keywords):
    with pytest.raises(pglz.Error) as caught:
        call(*arguments, **keywords)
    return caught.value


@pytest.mark.parametrize("name", NAMES)
def test_samples(name):
    datum, chunks, plain = sample(name)
    pairs = list(enumerate(chunks))[::-1]
    joined = b"".join(chunks)
    for given in (chunks, iter(chunks), pairs, pairs * 2, dict(pairs), joined, cut(joined, 972)):
        assert pglz.detoast(datum, given) == plain
    value = pglz.Value(datum, chunks)
    value.validate()
    assert (value.read(3, 4), value.read(-5), value.read()) == (plain[3:7], plain[-5:], plain)
    assert value.salvage().data == plain
    header = pglz.inspect(datum[:22])
    assert (header.raw_size, header.datum_size) == (len(plain), len(datum))
    assert (header.form == "external") == bool(chunks)
    assert header.method in name or header.method == "none"
    if chunks:
        assert pglz.Value.from_chunks(pairs).read() == plain


def test_options():
    assert pglz.detoast(b"\x83hi", byte_order="big") == b"hi"
    assert failure(pglz.detoast, POINTER, max_size=len(TEXT) - 1).status == "too_large"
    assert "value_id=7" in repr(pglz.inspect(POINTER))
    for chunks in ("text", [1], [(0, "text")], [("0", b"")], 5):
        with pytest.raises(TypeError):
            pglz.detoast(POINTER, chunks)
    with pytest.raises(TypeError, match="takes a pglz.Value"):
        pglz.open("file")
    with pytest.raises(ValueError, match="chunk_size"):
        pglz.detoast(POINTER, chunk_size=0)


def test_bad_chunks_are_named():
    datum, (a, b, c), plain = sample("external_pglz_text")
    for chunks, status, number in [
            ((), "missing_chunk", 0), ([a, None, c], "missing_chunk", 1),
            ([a, b], "missing_chunk", 2), (a + b, "missing_chunk", 2),
            ([a, b[1:], c], "wrong_chunk_size", 1), ([a, c, b], "wrong_chunk_size", 1),
            ([a, b, c, (1, a)], "repeated_chunk", 1), ([a, b, c, (9, c)], "surplus_chunk", 3)]:
        error = failure(pglz.detoast, datum, chunks)
        assert (error.status, error.position) == (status, number)
        assert str(error).startswith(f"chunk {number}: ") and plain.startswith(error.partial)
    assert len(failure(pglz.detoast, datum, [a, b]).partial) > len(plain) / 2


def test_chunks_without_a_pointer_are_never_taken_for_whole_if_they_may_not_be():
    for name in ("external_pglz_text", "external_raw_bytea"):
        _, (a, b, c), _ = sample(name)
        for chunks in ([], [a, b], [None, b, c], [a, None, c], [a, b[1:], c], [a, b, c, (1, a)]):
            failure(lambda: pglz.Value.from_chunks(chunks).read())
    assert pglz.Value.from_chunks([a, b], compressed=False).read() == a + b
    assert failure(pglz.Value.from_chunks([a, None, c]).read).position == 1


def test_a_value_keeps_its_buffers():
    datum = bytearray(sample("inline_pglz_text")[0])
    value = pglz.Value(datum)
    with pytest.raises(BufferError):
        datum.clear()
    del value
    datum.clear()


@pytest.mark.parametrize("indexed", [False, True])
def test_a_file_behaves_as_one_in_memory(indexed):
    value = pglz.Value(POINTER, cut(STORED))
    if indexed:
        value.use_index(value.build_index(20_000))
        assert value.build_index() == pglz.build_index(STORED[4:])
    ours, theirs = pglz.open(value), io.BytesIO(TEXT)
    generator = random.Random(2)
    for _ in range(200):
        step = generator.choice([
            ("seek", generator.randrange(1_000_000)), ("seek", -generator.randrange(9000), 2),
            ("seek", 0), ("seek", 50, 1), ("read", generator.randrange(70_000)), ("read",),
            ("readline", 300), ("tell",)])
        assert getattr(ours, step[0])(*step[1:]) == getattr(theirs, step[0])(*step[1:])
    with pytest.raises(ValueError):
        ours.seek(-1)
    ours.close()
    with pytest.raises(ValueError):
        ours.read(1)


def test_reading_a_file_to_its_end_refuses_what_detoast_refuses():
    def outcome(call):
        try:
            return call()
        except pglz.Error:
            return None

    datum, refused = bytearray(sample("inline_pglz_text")[0]), 0
    for place in range(8, len(datum)):
        datum[place] ^= 0x55
        file = pglz.open(pglz.Value(datum))
        expected = outcome(lambda: pglz.detoast(datum))
        assert outcome(lambda: b"".join(iter(lambda: file.read(100), b""))) == expected
        refused += expected is None
        datum[place] ^= 0x55
    assert refused > 100


def test_threads_share_a_value():
    value = pglz.Value(POINTER, cut(STORED))
    offsets = range(0, len(TEXT), 3001)
    with ThreadPoolExecutor(4) as pool:
        pieces = list(pool.map(lambda offset: value.read(offset, 5000), offsets))
    assert pieces == [TEXT[offset:offset + 5000] for offset in offsets]


def test_salvage_keeps_what_does_not_depend_on_the_holes():
    ledger = b"".join(b"row %d of %s;" % (n, random.Random(n).randbytes(9)) for n in range(20_000))
    stored = struct.pack("<I", len(ledger)) + pglz.compress(ledger)
    chunks = cut(stored)
    chunks[20] = chunks[40] = None
    pointer = b"\x01\x12" + struct.pack("<IIII", len(ledger) + 4, len(stored), 7, 8)
    for value in (pglz.Value(pointer, chunks), pglz.Value.from_chunks(chunks)):
        saved = value.salvage()
        expected = bytearray(ledger)
        for offset, size, reason in saved.doubts:
            assert reason == "unknown"
            expected[offset:offset + size] = bytes(size)
        assert saved.data == expected
        assert saved.known_size == len(ledger) - sum(size for _, size, _ in saved.doubts)
        assert saved.known_size > len(ledger) / 3
        assert (0, len(saved.unplaced), "unplaced") in saved.unplaced_doubts


def test_page_images():
    record, image, page = ((FOLDER / f"wal_fpi_pglz.{part}").read_bytes()
                           for part in ("record", "image", "plain"))
    header = pglz.read_image_header(record[28:], 18)
    assert (header.header_size, header.image_size) == (7, len(image))
    assert (header.method, header.apply) == ("pglz", True)
    assert header.restore(image) == page
    assert pglz.restore_page(image, server_version=18, flags=7, hole_offset=268,
                             hole_length=5004) == page
    assert failure(header.restore, image[:-1]).partial == b""

    # A zstd frame with one block, which repeats a byte 8192 times.
    frame = b"\x28\xb5\x2f\xfd\x60\x00\x1f\x03\x00\x01x"
    assert pglz.restore_page(frame, server_version=18, flags=0x12) == b"x" * 8192
