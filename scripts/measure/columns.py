"""Tables of the values of real columns: as they are, or joined and cut to about one size."""

import json
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from .common import KB, Failure, as_text, binary_copy
from .servers import Cluster

# A column's own values are used if it has this many within this factor of the size.
ENOUGH_VALUES = 20
SIZE_FACTOR = 1.5
# Every document gains these short members. jsonb stores members in the order of their keys'
# lengths, so they lie from its start to its end.
KEYS = ["id", "status", "created_on", "last_edited_by", "name_of_the_system_that_sent_the_document"]


def compact(document: object) -> str:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def near(values: list[str], size: int) -> list[str]:
    found = [value for value in values if size / SIZE_FACTOR <= len(value) <= size * SIZE_FACTOR]
    return found if len(found) >= ENOUGH_VALUES else []


def texts(values: list[str], size: int) -> Iterator[str]:
    yield from cycle(near(values, size))
    joined = ""
    for value in cycle(values):
        joined += value
        while len(joined) >= size:
            yield joined[:size]
            joined = joined[size:]


def parts(document: object, most: int) -> Iterator[str]:
    """The document, or else its largest parts that have at most that size."""
    text = compact(document)
    if len(text) <= most or not isinstance(document, (dict, list)):
        yield text
    else:
        for part in document.values() if isinstance(document, dict) else document:
            yield from parts(part, most)


def documents(values: list[str], size: int) -> Iterator[str]:
    """JSON objects. One that is joined from others has keys of many lengths."""
    yield from cycle(near([value for value in values if value.startswith('{"')], size))
    members: list[str] = []
    length = 0
    for part in cycle([part for value in values for part in parts(json.loads(value), size // 3)]):
        members.append(f'"{len(members):0{3 + len(members) % 14}}":{part}')
        length += len(members[-1])
        if length >= size:
            yield "{" + ",".join(members) + "}"
            members, length = [], 0


def with_keys(document: str, row: int) -> str:
    return document[:-1] + "".join(f',"{key}":"{key[:2]}-{row}"' for key in KEYS) + "}"


def load_tables(cluster: Cluster, prefix: str, column_type: str, values: list[bytes],
                methods: list[str]) -> dict[str, str]:
    """Makes a table of the values for each method, and returns the names."""
    # The binary form of jsonb is a version byte and the text.
    rows = binary_copy(b"\1" * (column_type == "jsonb") + value for value in values)
    tables = {method: f"{prefix}_{method}" for method in methods}
    for method, table in tables.items():
        cluster.sql(f"""DROP TABLE IF EXISTS {table};
            CREATE TABLE {table} (id serial, v {column_type} COMPRESSION {method});
            COPY {table} (v) FROM STDIN (FORMAT binary, FREEZE)""", rows)
        cluster.sql(f"VACUUM ANALYZE {table}")
        if cluster.sql(f"SELECT count(pg_column_compression(v)) FROM {table}") == "0":
            raise Failure(f"the server compressed no value of {table}")
    return tables


class Columns:
    """Sorted by the type that can hold their values, and named after their folders."""

    def __init__(self, columns: list[list[Path]]) -> None:
        self._of_type: dict[str, dict[str, list[str]]] = {"text": {}, "jsonb": {}}
        self._of_type["json"] = self._of_type["jsonb"]
        self._binary: dict[str, list[bytes]] = {}
        for files in columns:
            name = files[0].parent.name
            contents = [file.read_bytes() for file in files]
            values = list(filter(None, map(as_text, contents)))
            if len(values) <= len(files) / 2:
                self._binary[name] = contents
                continue
            try:
                values = [compact(json.loads(value)) for value in values]
                # jsonb can't hold a zero character.
                self._of_type["jsonb"][name] = [value for value in values if "\\u0000" not in value]
            except ValueError:
                self._of_type["text"][name] = values

    def has(self, column_type: str) -> bool:
        return bool(self._of_type[column_type])

    def as_they_are(self, column_type: str) -> dict[str, list[bytes]]:
        return self._binary if column_type == "bytea" else {
            name: [value.encode() for value in values]
            for name, values in self._of_type[column_type].items()}

    def load(self, cluster: Cluster, column_type: str, kilobytes: int, total: int,
             methods: list[str]) -> dict[str, str]:
        """Makes tables whose values have about that size, with an equal share of each column."""
        size = kilobytes * KB
        make = texts if column_type == "text" else documents
        sources = [make(values, size) for values in self._of_type[column_type].values()]
        values = [next(source) for source in islice(cycle(sources), max(1, total // size))]
        if column_type == "jsonb":
            values = [with_keys(value, row) for row, value in enumerate(values)]
        return load_tables(cluster, f"{column_type}_{kilobytes}", column_type,
                           [value.encode() for value in values], methods)
