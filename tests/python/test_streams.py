import array
import importlib.metadata
import mmap
import pickle
import signal
import sys
import threading
import tracemalloc

import pglz
import pytest
from samples import ROOT, prose, sample

TEXT = prose(600_000)
STREAM = pglz.compress(TEXT)
VECTORS = [line.split("\t") for line in
           (ROOT / "corpus" / "decompress-vectors.tsv").read_text().splitlines()[1:]]


def test_the_version_is_the_packages():
    assert pglz.__version__ == importlib.metadata.version("pglz")


def test_every_public_name_is_documented():
    things = [getattr(pglz, name) for name in pglz.__all__ if name != "__version__"]
    for kind in [thing for thing in things if isinstance(thing, type)]:
        things += [member for name, member in vars(kind).items() if not name.startswith("_")]
    for thing in things:
        assert thing.__doc__.rstrip().endswith("."), thing


@pytest.mark.parametrize("row", [row for row in VECTORS if row[3] == "1"], ids=lambda row: row[0])
def test_streams_decode_as_in_postgresql(row):
    stream, raw_size = bytes.fromhex(row[1].strip("-")), int(row[2])
    if row[5] == "-1":
        with pytest.raises(pglz.Error if raw_size >= 0 else ValueError):
            pglz.decompress(stream, raw_size)
    else:
        output = pglz.decompress(stream, raw_size)
        assert len(output) == raw_size and row[6] in ("-", output.hex())


@pytest.mark.parametrize("level", ["fast", "balanced", "best", "postgres"])
def test_round_trip(level):
    for data in (b"", b"x", TEXT[:20_000], bytes(3 << 20)):
        stream = pglz.compress(data, level=level)
        assert pglz.decompress(stream, raw_size=len(data)) == pglz.decompress(stream) == data
        assert pglz.validate(stream) == len(data)
    datum, _, plain = sample("inline_pglz_text")
    assert (pglz.compress(plain, level) == datum[8:]) == (level == "postgres")


def test_any_contiguous_buffer_will_do():
    mapped = mmap.mmap(-1, len(STREAM))
    mapped.write(STREAM)
    for buffer in (bytearray(STREAM), memoryview(b"x" + STREAM)[1:], mapped):
        assert pglz.decompress(buffer, len(TEXT)) == TEXT
    mapped.close()  # It would refuse if the buffer were still held.
    numbers = array.array("i", range(1000))
    assert pglz.decompress(pglz.compress(numbers)) == numbers.tobytes()


def test_input_is_not_copied():
    stream = bytearray(STREAM)
    tracemalloc.start()
    pglz.decompress_slice(stream, 1000, 10)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(stream) / 10


@pytest.mark.parametrize("error, call", [
    (TypeError, lambda: pglz.compress("text")),
    (TypeError, lambda: pglz.compress(memoryview(TEXT)[::2])),
    (ValueError, lambda: pglz.compress(b"", "slow")),
    (ValueError, lambda: pglz.decompress(b"", -1)),
    (ValueError, lambda: pglz.decompress_slice(b"", 0, -1)),
    (ValueError, lambda: pglz.build_index(b"", 10)),
])
def test_bad_arguments(error, call):
    with pytest.raises(error) as caught:
        call()
    assert not isinstance(caught.value, pglz.Error)


@pytest.mark.parametrize("raw_size", [5, 1 << 62, None])
def test_an_error_has_its_place_and_the_valid_output(raw_size):
    with pytest.raises(pglz.Error, match="^byte 3: ") as caught:
        pglz.decompress(b"\x04xy\x00\x03", raw_size)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert vars(error) == dict(status="offset_before_start", position=3, partial=b"xy",
                                   shows_only_at_end=False)


def test_a_wrong_size_shows_only_at_the_end():
    with pytest.raises(pglz.Error) as caught:
        pglz.decompress(STREAM, len(TEXT) + 1)
    assert caught.value.shows_only_at_end and caught.value.partial == TEXT


@pytest.mark.parametrize("offset", [0, 5, 300_000, 599_990, 600_000, 1 << 62, -1, -7000, -1 << 63])
def test_slices(offset):
    index = pglz.SeekIndex(STREAM, pglz.build_index(STREAM, spacing=50_000))
    for length in (0, 1, 100, 400_000, 1 << 62):
        expected = TEXT[offset:][:length]
        assert pglz.decompress_slice(STREAM, offset, length) == expected
        assert pglz.decompress_slice(STREAM, offset, length, raw_size=len(TEXT)) == expected
        assert index.read(offset, length) == expected


def test_an_index_is_checked_and_kept():
    stream, saved = bytearray(STREAM), bytearray(pglz.build_index(STREAM))
    index = pglz.SeekIndex(stream, saved)
    saved[:] = bytes(len(saved))
    assert index.raw_size == len(TEXT) and index.read(-9, 9) == TEXT[-9:]
    index.verify()
    stream[len(stream) // 2] ^= 1
    for status, call in [("index_mismatch", index.verify),
                         ("index_mismatch", lambda: pglz.SeekIndex(b"", pglz.build_index(STREAM))),
                         ("damaged_index", lambda: pglz.SeekIndex(STREAM, saved)),
                         ("zero_offset", lambda: pglz.build_index(b"\x02x\0\0"))]:
        with pytest.raises(pglz.Error) as caught:
            call()
        assert caught.value.status == status


DATUM = (len(STREAM) * 4 + 34).to_bytes(4, "little") + len(TEXT).to_bytes(4, "little") + STREAM


@pytest.mark.parametrize("call", [
    lambda: pglz.compress(TEXT), lambda: pglz.decompress(STREAM, len(TEXT)),
    lambda: pglz.decompress_slice(STREAM, 0, len(TEXT)), lambda: pglz.detoast(DATUM)])
def test_the_gil_is_released(call):
    go = threading.Event()
    other = threading.Thread(target=lambda: go.wait() and go.clear())
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now a thread keeps the GIL until it lets go.
    try:
        other.start()
        go.set()
        assert any(call() and not go.is_set() for _ in range(5000))
    finally:
        sys.setswitchinterval(usual)
        other.join()


def test_a_signal_stops_a_long_compression():
    def interrupt(*_):
        raise KeyboardInterrupt

    usual = signal.signal(signal.SIGALRM, interrupt)
    data, streams = TEXT * 500, []
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    with pytest.raises(KeyboardInterrupt):
        # No bytecode runs between the call and the append, so only the call can see the signal.
        streams.extend(map(pglz.compress, [data], ["best"]))
    signal.signal(signal.SIGALRM, usual)
    assert not streams
