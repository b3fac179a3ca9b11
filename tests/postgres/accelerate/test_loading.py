"""The ways to turn it on, and the company that it keeps."""

import subprocess
import sys
from pathlib import Path

from fixture import ROWS, AcceleratorTest
from wire import errors

HERE = Path(__file__).parent
WITH_POSTGRES = HERE.parents[2] / "scripts/with-postgres"
QUERY = "SELECT right(t, 9) FROM pglz"


class Loading(AcceleratorTest):
    def test_load_needs_no_extension_and_is_off_by_default(self) -> None:
        self.assertEqual(self.stock.rows("SELECT FROM pg_extension WHERE extname = 'pglz'"), [])
        self.accelerated = self.connect({})
        self.accelerated.rows("LOAD 'pglz'")
        self.assertFalse(self.work(QUERY))
        self.accelerated.rows("SET pglz.accelerate = on")
        self.assertEqual(self.work(QUERY)["values_decoded"], ROWS)

    def test_load_while_queries_are_open(self) -> None:
        self.accelerated = self.connect({})
        self.same(f"BEGIN; DECLARE c CURSOR FOR {QUERY}; FETCH 1 c")
        self.accelerated.rows("DO $$ BEGIN LOAD 'pglz'; SET pglz.accelerate = on; END $$")
        self.assertTrue(self.work(f"FETCH ALL c; {QUERY}; COMMIT"))

    def test_bad_settings_are_refused(self) -> None:
        for setting in "cache_size = -1", "cache_size = 'lots'", "accelerate = 2", "stats = '{}'":
            self.assertTrue(errors(self.accelerated.exchange(f"SET pglz.{setting}")), setting)

    def test_standbys_with_other_modules_in_either_order(self) -> None:
        self.stock.rows("CREATE EXTENSION pg_stat_statements")
        modules = ["pglz", "pg_stat_statements", "auto_explain"]
        for order in modules, modules[::-1]:
            subprocess.run([WITH_POSTGRES, "--standby", "-c",
                            f"shared_preload_libraries={','.join(order)}", "-c",
                            "pglz.accelerate=on", sys.executable, HERE / "on_standby.py",
                            self.database], check=True)
