"""Follows the manual into production and out again, and meets its two traps."""

import os
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from sessions import as_server, sql_examples

(TRY, BY_ROLE, FOR_ALL, CONFIRM, SHARE, WATCH, UPGRADE, REMOVE) = sql_examples("accelerate.md")
READ = "SELECT count(md5(body)) FROM documents"
COUNTED = "SELECT coalesce(sum(values_decoded), 0) FROM pg_stat_pglz WHERE datname = '{}'"
ROWS = 20
TABLE = f"""CREATE TABLE documents AS SELECT (SELECT string_agg(md5((n % 50 + id)::text), ' ')
              FROM generate_series(1, 2000) n) body FROM generate_series(1, {ROWS}) id;
            GRANT SELECT ON documents TO app"""


def psql(script, user="postgres", database="postgres"):
    return subprocess.run(["psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-U", user, database],
                          input=script, text=True, capture_output=True, check=False)


def pg_ctl(action):
    as_server("pg_ctl", action, "--silent", "--log", os.environ["PGSERVERLOG"])


class Production(unittest.TestCase):
    def sql(self, script, **who):
        result = psql(script, **who)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.strip()

    def await_reload(self, condition):
        for _ in range(500):
            if condition():
                return
            time.sleep(0.02)
        self.fail("the reload had no effect")

    def test_the_page(self):
        self.sql(f"CREATE ROLE app LOGIN; {TABLE}")
        self.assertIn(f'"values_decoded": {ROWS},', self.sql(TRY + "SHOW pglz.stats"))
        self.roll_out()
        self.watch()
        self.sql(UPGRADE)
        self.pg_upgrade()
        module = Path(self.sql("""SELECT substring(line FROM '/.*') FROM regexp_split_to_table(
            pg_read_file('/proc/self/maps', 0, 1 << 20), '\\n') line WHERE line LIKE '%/pglz.so'
            LIMIT 1"""))
        self.assertTrue(module.is_relative_to("/tmp"), "this must be the test's own copy")
        self.sql(REMOVE)
        pg_ctl("restart")
        module.unlink()
        self.assertEqual(self.sql(CONFIRM + READ, user="app"), str(ROWS))
        self.lose_the_file()

    def roll_out(self):
        with subprocess.Popen(["psql", "-XqAt", "-U", "app"], text=True, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as pooled:
            print("SELECT 'connected';", file=pooled.stdin, flush=True)
            pooled.stdout.readline()
            self.sql(BY_ROLE)
            self.await_reload(lambda: self.sql(CONFIRM) == "off")
            self.assertEqual(self.sql(CONFIRM, user="app"), "on")
            self.sql(FOR_ALL)
            self.await_reload(lambda: self.sql(CONFIRM) == "on")
            output, _ = pooled.communicate(f"SHOW pglz.accelerate; SELECT 'then'; {CONFIRM}")
        self.assertEqual(output.split(), ["on", "then"])

    def watch(self):
        without = psql("BEGIN; CREATE EXTENSION pglz; TABLE pg_stat_pglz")
        self.assertIn("shared_preload_libraries", without.stderr)
        self.sql(SHARE)
        pg_ctl("restart")
        self.sql(READ, user="app")
        self.assertRegex(self.sql(WATCH), rf"^postgres\|{ROWS}\|0\|[1-9]\d+\|0$")
        self.assertEqual(self.sql(COUNTED.format("postgres")), "0")

        self.sql("CREATE DATABASE other")
        in_worker = self.sql(f"""{TABLE}; SELECT set_config(name, 'on', false) FROM pg_settings
            WHERE name IN ('force_parallel_mode', 'debug_parallel_query');
            {READ}; SHOW pglz.stats""", database="other")
        self.assertIn('"values_decoded": 0,', in_worker)
        self.assertEqual(self.sql(COUNTED.format("other")), str(ROWS))
        self.sql("DROP DATABASE other")
        self.assertEqual(self.sql("SELECT datname FROM pg_stat_pglz"), "postgres")

        for query in "TABLE pg_stat_pglz", "SELECT pg_stat_pglz()":
            self.assertNotEqual(psql(query, user="app").returncode, 0, query)
        self.sql("GRANT pg_read_all_stats TO app")
        self.assertEqual(self.sql("SELECT datname FROM pg_stat_pglz", user="app"), "postgres")
        self.assertIn("permission denied", psql("SELECT pg_stat_pglz_reset()", user="app").stderr)

    def pg_upgrade(self):
        old, new = Path(os.environ["PGDATA"]), Path(os.environ["PGSCRATCH"], "new")
        programs = Path(shutil.which("initdb")).parent
        digest = "SELECT md5(string_agg(body, '' ORDER BY body)) FROM documents"
        before = self.sql(digest)
        pg_ctl("stop")
        as_server("initdb", "--no-sync", "-U", "postgres", "-E", "UTF8", "--locale", "C", new)
        shutil.copyfile(old / "postgresql.conf", new / "postgresql.conf")
        as_server("pg_upgrade", "-b", programs, "-B", programs, "-d", old, "-D", new)
        shutil.rmtree(old)
        new.rename(old)
        pg_ctl("start")

        self.assertEqual(self.sql(CONFIRM, user="app"), "")
        self.sql(SHARE)
        pg_ctl("restart")
        self.assertEqual(self.sql(CONFIRM, user="app"), "on")
        self.assertEqual(self.sql(digest, user="app"), before)
        self.assertEqual(self.sql(COUNTED.format("postgres"), user="app"), str(ROWS))

    def lose_the_file(self):
        settings = Path(os.environ["PGDATA"], "postgresql.auto.conf")
        before = settings.read_text()
        self.sql("ALTER SYSTEM SET session_preload_libraries = 'pglz'; SELECT pg_reload_conf()")
        self.await_reload(lambda: "pglz" in psql("SELECT").stderr)
        subprocess.run(["pg_isready", "--quiet"], check=True)
        settings.write_text(before)
        pg_ctl("reload")
        self.await_reload(lambda: psql("SELECT").returncode == 0)


if __name__ == "__main__":
    unittest.main()
