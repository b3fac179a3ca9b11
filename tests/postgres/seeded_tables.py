"""Tables of many types and shapes, with a history of changes that a seed decides.

They need helpers.sql. Every row has an `id` that no other row of any table has, and that no update
changes. Nothing is vacuumed, though the server may prune a page that it reads.
"""

import itertools
import json
import random
from typing import Optional

from sessions import has_lz4
from support import psql

# What a query names, and the tables that have files.
ROOTS = ["kinds", "events", "notes"]
LEAVES = ["kinds", "events_a", "events_b", "events_c", "notes", "memos"]

# A column's type, and its value for the number `n` and the text `w`, which may be of any size.
KINDS = {
    "flag": ("boolean", "n % 2 = 0"),
    "small": ("smallint", "n % 30000"),
    "body": ("text", "w"),
    "big": ("bigint", "n * 1000003::bigint"),
    "ratio": ("double precision", "n / 7.0"),
    "label": ("varchar(40)", "left(w, 40)"),
    "code": ("char(5)", "left(w, 3)"),
    "amount": ("numeric", "n / 8.0"),
    "blob": ("bytea", "noise(length(w) / 2)"),
    "day": ("date", "date '2020-01-01' + n % 999"),
    "moment": ("timestamptz", "to_timestamp(n)"),
    "span": ("interval", "n * interval '1 minute'"),
    "token": ("uuid", "md5(w)::uuid"),
    "document": ("jsonb", "jsonb_build_object('n', n, 'words', string_to_array(w, ' '))"),
    "source": ("json", "to_json(w)"),
    "list": ("text[]", "string_to_array(w, ' ') || NULL::text"),
    "numbers": ("integer[]", "ARRAY[[n, 1], [2, NULL]]"),
    "address": ("inet", "inet '10.0.0.0' + n"),
    "during": ("int4range", "int4range(n, n + 9)"),
    "feeling": ("mood", "(enum_range(NULL::mood))[1 + n % 2]"),
    "both": ("pair", "ROW(n, left(w, 99))::pair"),
    "checked": ("prose", "w"),
    "lexemes": ("tsvector", "to_tsvector('simple', left(w, 3000))"),
}
COLUMNS = {
    "kinds": {f'"{name}"': value for name, (_, value) in KINDS.items()},
    "events": {"part": "n % 3", "body": "w", "payload": "to_jsonb(w)"},
    "notes": {"body": "w"},
    "memos": {"body": "w", "attachment": "convert_to(reverse(w), 'UTF8')"},
}
NOT_NULL = {"part", "payload"}
# Short and long in the row, compressed in the row, and in a few or many chunks.
TEXTS = ["words({}, 'éü✓')", "words(200 + {})", "repeat(words(50 + {}), 60)", "words(6000 + {})",
         "words(30000 + {})"]


def definitions() -> str:
    kinds = ", ".join(f'"{name}" {kind}' for name, (kind, _) in KINDS.items())
    return f"""
        CREATE TYPE mood AS ENUM ('calm', 'cross');
        CREATE TYPE pair AS (n integer, w text);
        CREATE DOMAIN prose AS text CHECK (VALUE !~ '^!');
        CREATE TABLE kinds (id integer PRIMARY KEY, gone text DEFAULT words(7000), {kinds});
        CREATE TABLE events (id integer, part integer, body text, payload jsonb NOT NULL,
                             PRIMARY KEY (id, part)) PARTITION BY LIST (part);
        CREATE TABLE events_a PARTITION OF events FOR VALUES IN (0);
        CREATE TABLE events_b PARTITION OF events FOR VALUES IN (1);
        CREATE TABLE events_c (payload jsonb NOT NULL, gone bigint, body text,
                               part integer NOT NULL, id integer NOT NULL);
        ALTER TABLE events_c DROP gone;
        ALTER TABLE events ATTACH PARTITION events_c DEFAULT;
        ALTER TABLE events_a ALTER body SET STORAGE EXTERNAL;
        {"ALTER TABLE events_b ALTER body SET COMPRESSION lz4;" * has_lz4()}
        CREATE TABLE notes (id integer PRIMARY KEY, body text);
        CREATE TABLE memos (attachment bytea) INHERITS (notes);"""


def history(seed: int, steps: int) -> str:
    choose = random.Random(seed)
    ids = itertools.count(1)
    inserted: dict[str, list[int]] = {table: [] for table in COLUMNS}

    def change(table: str, kind: str) -> str:
        values = {column: value if column in NOT_NULL or choose.random() < 0.85 else "NULL"
                  for column, value in COLUMNS[table].items()}
        text = choose.choice(TEXTS).format(choose.randrange(1, 100))
        given = f"(SELECT {choose.randrange(10 ** 6)} AS n, {text} AS w OFFSET 0) given"
        if kind == "insert":
            inserted[table].append(next(ids))
            return (f"INSERT INTO {table} (id, {', '.join(values)}) "
                    f"SELECT {inserted[table][-1]}, {', '.join(values.values())} FROM {given};")
        where = f"WHERE id = {choose.choice(inserted[table])};"
        if kind == "delete":
            return f"DELETE FROM {table} {where}"
        column = choose.choice(list(values))
        return f"UPDATE {table} SET {column} = {values[column]} FROM {given} {where}"

    script = [change(table, "insert") for table in COLUMNS for _ in range(8)]
    for step in range(steps):
        if step == steps // 2:
            script.append("ALTER TABLE kinds DROP gone, ADD later text DEFAULT 'added';")
        table = choose.choice([*COLUMNS, "events"])
        first, second = (change(table, kind) for kind in
                         choose.choices(["insert", "update", "delete"], [5, 4, 1], k=2))
        script.append(choose.choice([
            first + second, f"BEGIN; {first} {second} COMMIT;", f"BEGIN; {first} ROLLBACK;{second}",
            f"BEGIN; {first} SAVEPOINT s; {second} ROLLBACK TO s; COMMIT;"]))
    return "\n".join(script)


def build(database: str, seed: int, steps: int = 80) -> None:
    psql(definitions() + history(seed, steps), database)


def contents(database: str) -> dict[int, dict[str, Optional[str]]]:
    """Each row by its id: the table that holds it under "", and a digest of each value's text."""
    queries = psql(f"""
        SELECT format('SELECT id, json_build_object('''', %L, %s) FROM ONLY %1$s;',
          attrelid::regclass,
          string_agg(format('%L, md5(%1$I::text)', attname), ', '))
        FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped
          AND attrelid = ANY ('{{{",".join(LEAVES)}}}'::regclass[]) GROUP BY attrelid""", database)
    rows = (line.split("|", 1) for line in psql(queries, database).splitlines())
    return {int(number): json.loads(values) for number, values in rows}
