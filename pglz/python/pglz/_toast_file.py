"""The values in a TOAST table's own file, read without a server or an index."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import os
import re
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pglz._error import Error
from pglz._native import Value, _PageFormat, inspect

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

# A multiple of every page size.
BLOCK_SIZE = 1 << 20
# A table's file continues in NAME.1, NAME.2 and so on, each of this size unless it is the last.
SEGMENT_SIZE = 1 << 30
SEGMENT_SUFFIX = r"\.([1-9]\d{0,4})"
MAX_PAGES = 1 << 32
# By their numbers in heap.hpp, and then from the most alive.
STATES = ("live", "deleted", "aborted", "probably_live", "probably_deleted")
PRECEDENCE = ("live", "probably_live", "probably_deleted", "deleted", "aborted")
# A chunk is noted as its number, state, segment, offset and size.
NOTE_SIZE = 5


@dataclasses.dataclass(frozen=True)
class ToastEntry:
    """A value that has chunks in a ToastFile.

    Attributes:
        value_id: The chunk_id of its chunks.
        state: "live", "deleted" or "aborted". It is "probably_live" or "probably_deleted" if only
            the commit log knows whether its insertion or its deletion was committed.
    """

    value_id: int
    state: str
    _file: ToastFile = dataclasses.field(repr=False)

    def open(self, *, compressed: bool | None = None) -> Value:
        """Open the value without its pointer, as Value.from_chunks() does."""
        return Value.from_chunks(self._file.chunks(self.value_id), compressed=compressed,
                                 byte_order=self._file.byte_order, chunk_size=self._file.chunk_size)


class ToastFile:
    """A TOAST table's file with its segments. Iterating gives each ToastEntry, deleted or not.

    It reads the files once, and keeps the place of every chunk. The files must not change
    meanwhile, so give it a copy. Pass checksums=False if the cluster's checksums were turned off
    after it was made, since its pages then keep stale ones.

    Attributes:
        faults: By page number, why a page or an item on it was skipped. A page that the server has
            added and not yet used counts as "zeroed_page".
        byte_order: That of the server that wrote the file.
        chunk_size: The size of every chunk but a value's last.
    """

    def __init__(self, path: str | os.PathLike[str], *, checksums: bool = True) -> None:
        self.faults: dict[int, Error] = {}
        self._notes: dict[int, array[int]] = {}
        with contextlib.ExitStack() as files:
            self._segments = {number: files.enter_context(segment.open("rb", buffering=0))
                              for number, segment in find_segments(Path(path))}
            form = self._detect_format()
            self.byte_order = form.byte_order if form else "little"
            self.chunk_size = form.chunk_size if form else None
            if form:
                self._scan(form, checksums)
            self._files = files.pop_all()

    def __enter__(self) -> ToastFile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the files. Values that are open stay readable."""
        self._files.close()

    def __iter__(self) -> Iterator[ToastEntry]:
        for value_id, notes in self._notes.items():
            states = {STATES[state] for state in notes[1::NOTE_SIZE]}
            yield ToastEntry(value_id, min(states, key=PRECEDENCE.index), self)

    def chunks(self, value_id: int) -> list[tuple[int, bytes]]:
        """Return the chunk_seq and chunk_data of all that the file has with this chunk_id."""
        notes = self._notes.get(value_id, array("q"))
        return [(number, os.pread(self._segments[segment].fileno(), size, offset))
                for number, _, segment, offset, size
                in (notes[start:start + NOTE_SIZE] for start in range(0, len(notes), NOTE_SIZE))]

    def open(self, datum: ReadableBuffer) -> Value:
        """Open a datum of the table that this file belongs to, with its chunks if it has any."""
        header = inspect(datum, byte_order=self.byte_order)
        return Value(datum, self.chunks(header.value_id) if header.form == "external" else (),
                     byte_order=self.byte_order, chunk_size=self.chunk_size)

    def _blocks(self) -> Iterator[tuple[int, int, bytes]]:
        for segment, file in self._segments.items():
            for offset in itertools.count(0, BLOCK_SIZE):
                block = os.pread(file.fileno(), BLOCK_SIZE, offset)
                if not block:
                    break
                yield segment, offset, block

    def _detect_format(self) -> _PageFormat | None:
        """An empty file has none."""
        failure = None
        for _, _, block in self._blocks():
            try:
                return _PageFormat(block)
            except Error as error:
                failure = error
        if failure:
            raise failure
        return None

    def _scan(self, form: _PageFormat, checksums: bool) -> None:
        for segment, offset, block in self._blocks():
            first_page = (segment * SEGMENT_SIZE + offset) // form.page_size % MAX_PAGES
            chunks, faults = form.scan(block, first_page, checksums)
            self.faults.update(faults)
            for value_id, number, state, start, size in chunks:
                notes = self._notes.setdefault(value_id, array("q"))
                notes.extend((number, state, segment, offset + start, size))


def find_segments(path: Path) -> list[tuple[int, Path]]:
    """The file and those that continue it, with their numbers. A lost one doesn't hide the rest."""
    if match := re.fullmatch(r"\d+" + SEGMENT_SUFFIX, path.name):
        return [(int(match[1]), path)]
    pattern = re.compile(re.escape(path.name) + SEGMENT_SUFFIX)
    later = (pattern.fullmatch(name) for name in os.listdir(path.parent))
    return [(0, path)] + sorted((int(m[1]), path.with_name(m[0])) for m in later if m)
