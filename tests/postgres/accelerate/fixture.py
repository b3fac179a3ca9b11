"""The base of the accelerator's unit tests: a database of their own, and two sessions in it."""

import unittest
from collections import Counter
from pathlib import Path

from sessions import ACCELERATED, STOCK, complaints_in_log, methods
from wire import Connection, Message

HELPERS = (Path(__file__).parent.parent / "helpers.sql").read_text("utf-8")
ROWS = 4
# Each value has about 200 KB. A document's `id` lies at its start, and `last_of_all` at its end.
TABLE = """
CREATE TABLE {name} (id integer, t text, b bytea, d jsonb);
ALTER TABLE {name} ALTER t SET {form}, ALTER b SET {form}, ALTER d SET {form};
INSERT INTO {name} SELECT id, t, t::bytea, jsonb_build_object('id', id, 'in', jsonb_build_object(
    'a', jsonb_build_array(1, 2, 'three'), 'big', t), 'list', '[1, 2, 3]'::jsonb, 'last_of_all', id)
FROM generate_series(1, {rows}) id, concat(id, (SELECT words(200000, '0é2'))) t;
ANALYZE {name}"""


class AcceleratorTest(unittest.TestCase):
    """It has a table for each of `methods`, under that name, and `external` without compression."""

    database: str
    methods: list[str]

    @classmethod
    def setUpClass(cls) -> None:
        cls.database = cls.__name__.lower()
        postgres = Connection("postgres")
        cls.methods = methods(postgres)
        if not postgres.rows("SELECT FROM pg_database WHERE datname = 'fixture'"):
            postgres.rows("CREATE DATABASE fixture")
            template = Connection("fixture")
            # The accelerator must do without the extension, which the helpers create.
            template.rows(HELPERS + "; DROP EXTENSION pglz")
            forms = {name: f"COMPRESSION {name}" for name in cls.methods}
            for name, form in {**forms, "external": "STORAGE EXTERNAL"}.items():
                template.rows(TABLE.format(name=name, form=form, rows=ROWS))
            template.close()
        postgres.rows(f"CREATE DATABASE {cls.database} TEMPLATE fixture")
        postgres.close()

    def setUp(self) -> None:
        self.stock = self.connect(STOCK)
        self.accelerated = self.connect(ACCELERATED)
        self.old_complaints = len(complaints_in_log())

    def tearDown(self) -> None:
        self.assertEqual(complaints_in_log()[self.old_complaints:], [])

    def connect(self, settings: dict[str, str], user: str = "postgres") -> Connection:
        connection = Connection(self.database, settings, user)
        self.addCleanup(connection.close)
        return connection

    def same(self, request: bytes | str) -> list[Message]:
        """Both sessions must get the same reply."""
        expected = self.stock.exchange(request)
        found = self.accelerated.exchange(request)
        if found != expected:
            shown = [[(kind, len(body), body[:120]) for kind, body in ours if (kind, body)
                      not in theirs][:3] for ours, theirs in [(expected, found), (found, expected)]]
            self.fail(f"{request!r}\nstock:       {shown[0]}\naccelerated: {shown[1]}")
        return found

    def work(self, request: bytes | str) -> Counter[str]:
        """What a request adds to pglz.stats. It must succeed as on the stock server."""
        before = Counter(self.accelerated.stats())
        self.assertNotIn("E", dict(self.same(request)), request)
        return Counter(self.accelerated.stats()) - before
