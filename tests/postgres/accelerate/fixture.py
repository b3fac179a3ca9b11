"""The base of the accelerator's unit tests: a database of their own, and two sessions in it."""

import unittest
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack

from footprint import OBSERVING, stop_background_writes
from sessions import (ACCELERATED, HELPERS, STOCK, accepts_sessions, complaints_in_log, is_stock,
                      methods, version, wait_until)
from wire import Connection, Message, difference, errors

ROWS = 4
# Each value has about 200 KB. A document's `id` lies at its start, and `last_of_all` at its end.
TABLE = """
CREATE TABLE {name} (id integer, t text, b bytea, d jsonb);
ALTER TABLE {name} ALTER t SET {form}, ALTER b SET {form}, ALTER d SET {form};
INSERT INTO {name} SELECT id, t, t::bytea, jsonb_build_object('id', id, 'in', jsonb_build_object(
    'a', jsonb_build_array(1, 2, 'three'), 'big', t), 'list', '[1, 2, 3]'::jsonb, 'last_of_all', id)
FROM generate_series(1, {rows}) id, concat(id, (SELECT words(200000, '0é2'))) t;
ANALYZE {name}"""


def store_in_every_form(connection: Connection, table: str, columns: dict[str, str],
                        rows: Iterable[str], each: bool = True) -> None:
    """Makes a table with an `id`. Unless `each` row is to have every form, they take turns."""
    listed = list(rows)
    # A value that compresses well stays in its row, unless the row is made to be very small.
    forms = [(f"COMPRESSION {method}", target) for method in methods(connection)
             for target in (128, 2032)] + [("STORAGE EXTERNAL", 128)]
    connection.rows(f"CREATE TABLE {table} (id serial, "
                    f"{', '.join(' '.join(column) for column in columns.items())})")
    for number, (form, target) in enumerate(forms):
        connection.rows(f"ALTER TABLE {table} SET (toast_tuple_target = {target}), "
                        + ", ".join(f"ALTER {name} SET {form}" for name in columns))
        if taken := listed if each else listed[number::len(forms)]:
            connection.rows(f"INSERT INTO {table} VALUES "
                            + ", ".join(f"(DEFAULT, {row})" for row in taken))


class AcceleratorTest(unittest.TestCase):
    """It has a table for each of `methods`, under that name, and `external` without compression."""

    database: str
    methods: list[str]
    version: int

    @classmethod
    def setUpClass(cls) -> None:
        cls.database = cls.__name__.lower()
        wait_until(accepts_sessions)
        postgres = Connection("postgres")
        cls.methods = methods(postgres)
        cls.version = version(postgres)
        if not postgres.rows("SELECT FROM pg_database WHERE datname = 'fixture'"):
            stop_background_writes(postgres)
            postgres.rows("CREATE DATABASE fixture")
            template = Connection("fixture")
            # The accelerator must do without the extension, which the helpers create.
            template.rows(f"{HELPERS}; DROP EXTENSION pglz; {OBSERVING}")
            forms = {name: f"COMPRESSION {name}" for name in cls.methods}
            for name, form in {**forms, "external": "STORAGE EXTERNAL"}.items():
                template.rows(TABLE.format(name=name, form=form, rows=ROWS))
            template.close()
        postgres.rows(f"CREATE DATABASE {cls.database} TEMPLATE fixture")
        postgres.close()
        owner = Connection(cls.database)
        cls.prepare(owner)
        owner.close()

    @classmethod
    def prepare(cls, owner: Connection) -> None:
        """Adds to the database, before the first test."""

    def setUp(self) -> None:
        wait_until(accepts_sessions)
        self.enter = (stack := ExitStack()).enter_context
        self.addCleanup(stack.close)
        self.stock = self.connect(STOCK)
        self.accelerated = self.connect(ACCELERATED)
        self.old_complaints = len(complaints_in_log())

    def tearDown(self) -> None:
        self.assertEqual(complaints_in_log()[self.old_complaints:], [])
        self.stock.rows("ROLLBACK" * self.stock.in_transaction)
        self.assertTrue(is_stock(self.stock))

    def connect(self, settings: dict[str, str], user: str = "postgres") -> Connection:
        connection = Connection(self.database, settings, user)
        self.addCleanup(connection.close)
        return connection

    def in_database(self, name: str, options: str) -> None:
        """Moves both sessions to a new, empty one."""
        self.stock.rows(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        self.database = name
        self.stock, self.accelerated = self.connect(STOCK), self.connect(ACCELERATED)

    def same(self, request: bytes | str) -> list[Message]:
        """Both sessions must get the same reply."""
        expected = self.stock.exchange(request)
        found = self.accelerated.exchange(request)
        if found != expected:
            self.fail(f"{request!r:.1000}\n{difference(expected, found)}")
        return found

    def succeeds(self, request: bytes | str) -> list[Message]:
        reply = self.same(request)
        self.assertEqual(errors(reply), [], request)
        return reply

    def work(self, request: bytes | str) -> Counter[str]:
        """What a request adds to pglz.stats. It must succeed as on the stock server."""
        before = Counter(self.accelerated.stats())
        self.succeeds(request)
        return Counter(self.accelerated.stats()) - before
