"""psycopg through PgBouncer, where clients take turns on one session of the server."""

import os
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import psycopg

from fixture import AcceleratorTest
from sessions import wait_until

# Debian keeps it out of a user's PATH.
PGBOUNCER = "/usr/sbin/pgbouncer"
PORT = 6432
CONFIGURATION = """
[databases]
stock = host={host} port={port} dbname={database} user=postgres
accelerated = host={host} port={port} dbname={database} user=pooled
[pgbouncer]
unix_socket_dir = {scratch}
listen_port = {own_port}
auth_type = any
pool_mode = transaction
default_pool_size = 1
"""
QUERIES = [
    ("SELECT * FROM pglz WHERE id >= %s", [2]),
    ("SELECT d -> %s ->> %s, right(t, %s) FROM external", ["in", "a", 9]),
    ("SELECT id FROM pglz WHERE t LIKE %s OR t ILIKE %s", ["1%", "%ZZ%"]),
    ("SELECT id FROM pglz WHERE d @> %s::jsonb OR d @? %s::jsonpath", ['{"id": 2}', "$.x"]),
    ("SELECT coalesce(json_agg(x), '[]') FROM (SELECT id, d FROM pglz LIMIT %s) x", [2]),
    ("UPDATE pglz SET id = id WHERE id = %s RETURNING d, t", [4])]


class Pooled(AcceleratorTest):
    @classmethod
    def prepare(cls, owner) -> None:
        owner.rows("""CREATE ROLE pooled LOGIN SUPERUSER;
                      ALTER ROLE pooled SET session_preload_libraries = pglz;
                      ALTER ROLE pooled SET pglz.accelerate = on""")

    def setUp(self) -> None:
        super().setUp()
        scratch = Path(os.environ["PGSCRATCH"])
        configuration = scratch / "pgbouncer.ini"
        configuration.write_text(CONFIGURATION.format(
            host=os.environ["PGHOST"], port=os.environ["PGPORT"], database=self.database,
            scratch=scratch, own_port=PORT))
        # Like the server, it won't run as root.
        pooler = self.enter(subprocess.Popen([PGBOUNCER, "--quiet", configuration],
                                             user=scratch.stat().st_uid))
        self.enter(ExitStack()).callback(pooler.terminate)
        with socket.socket(socket.AF_UNIX) as probe:
            wait_until(lambda: probe.connect_ex(f"{scratch}/.s.PGSQL.{PORT}") == 0)
        # Two clients of each pool.
        self.clients = [[self.enter(psycopg.connect(
            host=str(scratch), port=PORT, dbname=pool, prepare_threshold=None))
            for pool in ("stock", "accelerated")] for _ in range(2)]
        self.turn = 0

    def alike(self, action) -> None:
        """Runs it in a transaction of the next client of each pool. Ours must decode something."""
        self.turn += 1
        stock, accelerated = self.clients[self.turn % 2]
        with stock.transaction():
            expected = action(stock)
        with accelerated.transaction():
            before = accelerated.execute("SHOW pglz.stats").fetchone()
            self.assertTrue(action(accelerated) == expected)
            self.assertNotEqual(accelerated.execute("SHOW pglz.stats").fetchone(), before)

    def test_queries_with_parameters(self) -> None:
        def described(cursor):
            return [(each.name, each.type_code) for each in cursor.description], cursor.fetchall()

        def in_batches(client, query, parameters, binary):
            with client.cursor("batches", binary=binary) as cursor:
                cursor.itersize = 1
                return list(cursor.execute(query, parameters))

        for query, parameters in QUERIES:
            for binary in False, True:
                with self.subTest(query, binary=binary):
                    self.alike(lambda client: described(
                        client.execute(query, parameters, binary=binary)))
                    if query.startswith("SELECT"):
                        self.alike(lambda client: in_batches(client, query, parameters, binary))

    def test_a_generic_plan_takes_each_new_parameter(self) -> None:
        def prepared(client):
            client.prepare_threshold = 0
            client.execute("SET LOCAL plan_cache_mode = force_generic_plan")
            return [client.execute("SELECT t LIKE %s, d ->> %s FROM pglz", each).fetchall()
                    for each in [["1%", "id"], ["%zz%", "list"], ["% %", "absent"]]]

        self.alike(prepared)

    def test_a_pipeline_a_copy_and_an_error(self) -> None:
        def pipelined(client):
            with client.pipeline():
                cursors = [client.execute(*each) for each in QUERIES]
            return [cursor.fetchall() for cursor in cursors]

        def copied(client):
            with client.cursor().copy("COPY pglz TO STDOUT (FORMAT csv)") as copy:
                return list(map(bytes, copy))

        def failed(client):
            with self.assertRaises(psycopg.errors.DivisionByZero), client.transaction():
                client.execute("SELECT d, 1 / (id - %s) FROM pglz", [3])
            return client.execute("SELECT d FROM pglz").fetchall()

        for action in pipelined, failed, copied:
            self.alike(action)
