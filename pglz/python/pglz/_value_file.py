"""A stored value as a file."""

from __future__ import annotations

import io
import operator
from typing import TYPE_CHECKING

from pglz._native import Value

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class RawValueFile(io.RawIOBase):
    def __init__(self, value: Value) -> None:
        self._value = value
        self._size = value.header.raw_size
        self._position = 0
        self._read_from_start = 0  # How far the value has been read without a gap.

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}
        if whence not in origins:
            raise ValueError(f"invalid whence: {whence}")
        position = origins[whence] + operator.index(offset)
        if position < 0:
            raise ValueError("can't seek before the start")
        self._position = position
        return position

    def readinto(self, buffer: WriteableBuffer) -> int:
        size, self._read_from_start = self._value._read_as_file(
            min(self._position, self._size), buffer, self._read_from_start)
        self._position += size
        return size

    def readall(self) -> bytes:
        if self._position != 0:
            return super().readall()
        whole = self._value.read()
        self._position = len(whole)
        return whole


def open(value: Value) -> io.BufferedReader:
    """Return a seekable binary file that decodes only as much of the value as is read.

    Reading it from start to end raises Error for all that the server refuses, at the latest in
    place of the end of the file. After a seek, damage elsewhere may go unnoticed.
    """
    if not isinstance(value, Value):
        raise TypeError(f"pglz.open() takes a pglz.Value, not {type(value).__name__}: use "
                        "pglz.Value(datum, chunks), or pglz.ToastFile(path) for a table's file")
    return io.BufferedReader(RawValueFile(value))
