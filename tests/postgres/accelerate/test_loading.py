"""The ways to turn it on."""

from fixture import ROWS, AcceleratorTest
from wire import errors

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
