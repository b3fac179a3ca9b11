"""The rows and values in a table's own files, read without a server or an index."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pglz._error import Error
from pglz._native import Salvaged, Value, _ChunkFiles, _RowFiles, inspect

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer, StrPath


def locate(path: StrPath, xact: StrPath | None) -> tuple[bytes, bytes | None]:
    """The files are opened for each read, so their names must outlast a change of folder."""
    def encode(name: StrPath) -> bytes:
        return os.fsencode(os.path.abspath(name))

    return encode(path), None if xact is None else encode(xact)


@dataclasses.dataclass(frozen=True)
class ToastEntry:
    """A value in a ToastFile.

    Attributes:
        value_id: The chunk_id of its chunks.
        state: "live", "deleted", "replaced" or "aborted", with "probably_" before it if that
            depends on a transaction whose end is not known.
    """

    value_id: int
    state: str
    _file: ToastFile = dataclasses.field(repr=False)

    def open(self, *, compressed: bool | None = None) -> Value:
        """Open the value without its pointer, as Value.from_chunks() does."""
        return Value.from_chunks(self._file.chunks(self.value_id), compressed=compressed,
                                 byte_order=self._file.byte_order, chunk_size=self._file.chunk_size)

    def salvage(self) -> Salvaged:
        """Return what is left of the value, also where open() raises."""
        return Value._salvage_chunks(self._file.chunks(self.value_id), self._file.byte_order,
                                     self._file.chunk_size)


class ToastFile:
    """A TOAST table's file with its segments. Iterating gives each ToastEntry, deleted or not.

    It reads the files once, and keeps the place of every chunk. The files must stay unchanged, so
    give it a copy. `xact` is a copy of the folder pg_xact, which settles the states. Pass
    checksums=False if the cluster's checksums were turned off after it was made, since its pages
    then keep stale ones.

    Attributes:
        faults: By page number, why a page or an item on it was skipped. A page that the server has
            added and not yet used counts as "zeroed_page".
        byte_order: That of the server that wrote the file.
        chunk_size: The size of every chunk but a value's last.
    """

    def __init__(self, path: StrPath, *, checksums: bool = True,
                 xact: StrPath | None = None) -> None:
        self._files = _ChunkFiles(*locate(path, xact), checksums)
        self.faults: dict[int, Error] = self._files.faults
        self.byte_order = self._files.byte_order
        self.chunk_size = self._files.chunk_size

    def __enter__(self) -> ToastFile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Nothing is left to do, since no file stays open between calls."""

    def __iter__(self) -> Iterator[ToastEntry]:
        return (ToastEntry(value_id, state, self) for value_id, state in self._files.states())

    def chunks(self, value_id: int) -> list[tuple[int, bytes]]:
        """Return the chunk_seq and chunk_data of all that the file has with this chunk_id."""
        return self._files.chunks(value_id)

    def open(self, datum: ReadableBuffer) -> Value:
        """Open a datum of the table that this file belongs to, with its chunks if it has any."""
        header = inspect(datum, byte_order=self.byte_order)
        return Value(datum, self.chunks(header.value_id) if header.form == "external" else (),
                     byte_order=self.byte_order, chunk_size=self.chunk_size)


@dataclasses.dataclass(frozen=True)
class TableRow:
    """One version of a row in a TableFile. Its columns count from 0, dropped ones included.

    Attributes:
        ctid: Its page and item.
        state: As that of a ToastEntry. A deleted row is the last version that its row had.
        fields: The stored bytes of each column, or None for a null. Columns that were added after
            the row was written are left out, since their value is in the catalog.
    """

    ctid: tuple[int, int]
    state: str
    fields: list[bytes | None]
    _file: TableFile = dataclasses.field(repr=False)

    def open(self, column: int) -> Value | None:
        """Open a column of variable size, such as text or jsonb. A null gives None."""
        if not self._file._files.is_datum(column):
            raise TypeError(f"column {column} has a fixed size: use text() or fields")
        datum, toast = self.fields[column], self._file.toast
        if datum is None:
            return None
        return toast.open(datum) if toast else Value(datum, byte_order=self._file.byte_order)

    def text(self, column: int, *, encoding: str = "utf-8") -> str | None:
        """Print a number, boolean, text, uuid, date or timestamp as the server does in UTC.

        Any other type gives its stored bytes in hex. `encoding` is that of the database.
        """
        field, files = self.fields[column], self._file._files
        if field is not None and files.is_datum(column) and (value := self.open(column)):
            field = value._plain_datum()
        return None if field is None else files.print(column, field).decode(encoding)


class TableFile:
    """A table's own file with its segments. Iterating reads it, and gives each TableRow.

    `columns` lists the types, as in "int, text, jsonb". `toast` is the table's ToastFile, if it has
    one. Its entries then get their state from their rows too, as in `pglz export --table`. The
    other arguments are those of ToastFile.

    Attributes:
        faults: As those of a ToastFile. "column_mismatch" means that a row is damaged or `columns`
            is wrong.
        byte_order: That of the server that wrote the file.
    """

    def __init__(self, path: StrPath, columns: str, toast: ToastFile | None = None, *,
                 checksums: bool = True, xact: StrPath | None = None) -> None:
        self.toast = toast
        self._arguments = (*locate(path, xact), checksums, columns, toast._files if toast else None)
        self._files = _RowFiles(*self._arguments)
        if toast:
            self._files.point_into(toast._files)
        else:
            while self._files.next_row():
                pass
        self.faults: dict[int, Error] = self._files.faults
        self.byte_order = self._files.byte_order

    def __iter__(self) -> Iterator[TableRow]:
        files = _RowFiles(*self._arguments)
        for page, item, state, fields in iter(files.next_row, None):
            yield TableRow((page, item), state, fields, self)
