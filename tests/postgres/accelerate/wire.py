"""A client that speaks PostgreSQL's protocol itself, to a cluster of scripts/with-postgres.

The tests compare every message that the server sends, and fetch from portals a few rows at a time,
as JDBC does. libpq and the drivers on top of it allow neither.
"""

import json
import os
import socket
import struct
from itertools import zip_longest
from typing import NamedTuple

PROTOCOL_3_0 = 3 << 16
# Only a hang takes this long.
TIMEOUT_SECONDS = 300
# Severity, SQLSTATE, message, detail and hint. The other fields say where it was raised.
REPORT_FIELDS = "VCMDH"

if "PGSCRATCH" not in os.environ:
    raise RuntimeError("these tests damage tables, so they run only under scripts/with-extension")


class Message(NamedTuple):
    kind: str
    body: bytes


class ServerError(Exception):
    pass


def packet(kind: str, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return kind.encode() + struct.pack(">i", len(body) + 4) + body


def string(text: str, codec: str = "utf-8") -> bytes:
    return text.encode(codec, errors="replace") + b"\0"


def simple(sql: str, codec: str = "utf-8") -> bytes:
    return packet("Q", string(sql, codec))


def extended(sql: str, binary: bool | tuple[bool, ...] = False, batches: tuple[int, ...] = (0,),
             codec: str = "utf-8") -> bytes:
    """Executes the statement's portal once for each batch of rows; 0 is all that are left."""
    formats = binary if isinstance(binary, tuple) else (binary,)
    return (packet("P", string(""), string(sql, codec), struct.pack(">h", 0))
            + packet("B", string(""), string(""),
                     struct.pack(f">{3 + len(formats)}h", 0, 0, len(formats), *formats))
            + packet("D", b"P", string(""))
            + b"".join(packet("E", string(""), struct.pack(">i", rows)) for rows in batches)
            + packet("S"))


def errors(messages: list[Message]) -> list[str]:
    return [body.decode(errors="replace") for kind, body in messages if kind == "E"]


def difference(expected: list[Message], found: list[Message]) -> str:
    """Shows the first one. It is empty if there is none."""
    for number, pair in enumerate(zip_longest(expected, found, fillvalue=Message("nothing", b""))):
        if pair[0] != pair[1]:
            at = len(os.path.commonprefix([body for _, body in pair]))
            return f"message {number}, byte {at}" + "".join(
                f"\n{name:12} {kind} of {len(body)} bytes: {body[max(at - 60, 0):at + 160]!r}"
                for name, (kind, body) in zip(["stock:", "accelerated:"], pair))
    return ""


def fields(row: bytes) -> list[str | None]:
    values: list[str | None] = []
    at = 2
    while at < len(row):
        size, = struct.unpack_from(">i", row, at)
        values.append(None if size < 0 else row[at + 4:at + 4 + size].decode(errors="replace"))
        at += 4 + max(size, 0)
    return values


class Connection:
    def __init__(self, database: str, settings: dict[str, str] | None = None,
                 user: str = "postgres", host: str = os.environ["PGHOST"]) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(TIMEOUT_SECONDS)
        self.socket.connect(f"{host}/.s.PGSQL.{os.environ['PGPORT']}")
        self._input = self.socket.makefile("rb")
        self.in_transaction = self.in_failed_transaction = False
        start = {"user": user, "database": database, "client_encoding": "UTF8", **(settings or {})}
        self.send(packet("", struct.pack(">i", PROTOCOL_3_0),
                         *(string(word) for pair in start.items() for word in pair), b"\0"))
        try:
            self.pid, = struct.unpack_from(">i", dict(self.receive())["K"])
        except ConnectionError:
            self.close()
            raise

    def close(self) -> None:
        self._input.close()
        self.socket.close()

    def send(self, request: bytes) -> None:
        self.socket.sendall(request)

    def receive(self) -> list[Message]:
        """Everything until the server is ready again."""
        messages: list[Message] = []
        while header := self._input.read(5):
            kind, body = chr(header[0]), self._input.read(int.from_bytes(header[1:], "big") - 4)
            if kind == "Z":
                self.in_transaction = body != b"I"
                self.in_failed_transaction = body == b"E"
                return messages
            if kind in "EN":
                body = b" ".join(field[1:] for field in body.split(b"\0")
                                 if field and chr(field[0]) in REPORT_FIELDS)
            messages.append(Message(kind, body))
        raise ConnectionError(f"the server closed the connection: {errors(messages)}")

    def exchange(self, request: bytes | str) -> list[Message]:
        self.send(simple(request) if isinstance(request, str) else request)
        return self.receive()

    def rows(self, sql: str) -> list[list[str | None]]:
        """Raises an error or a warning."""
        messages = self.exchange(sql)
        for kind, body in messages:
            if kind == "E" or (kind == "N" and body.startswith(b"WARNING")):
                raise ServerError(f"{body.decode(errors='replace')}\n{sql[:1000]}")
        return [fields(body) for kind, body in messages if kind == "D"]

    def value(self, sql: str) -> str:
        return self.rows(sql)[-1][0] or ""

    def stats(self) -> dict[str, int]:
        return dict(json.loads(self.value("SHOW pglz.stats")))
