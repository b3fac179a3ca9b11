"""compat.h reads structs that the server doesn't declare. A version that changes one fails here.

The counters show that each read went through the struct, and the answers that it found the field.
"""

from fixture import ROWS, AcceleratorTest


class ServerStructs(AcceleratorTest):
    def check(self, *queries: str) -> None:
        for query in queries:
            with self.subTest(query):
                self.assertGreaterEqual(self.work(query)["values_decoded"], ROWS)

    def test_the_state_of_a_function_in_from(self) -> None:
        self.check("SELECT key FROM pglz, jsonb_each(d)",
                   "SELECT f.* FROM pglz, ROWS FROM (md5(t), generate_series(1, id)) "
                   "WITH ORDINALITY f")

    def test_the_workspace_of_subscripts(self) -> None:
        self.check("SELECT d['in']['a'][id - 2] FROM pglz", "SELECT d[0], d['list'][-id] FROM pglz",
                   "SELECT d[(ARRAY['id', 'list', 'absent', NULL])[id]], d['id'] FROM pglz")

    def test_the_state_of_json_aggregates(self) -> None:
        self.check("SELECT json_agg(d) FROM pglz", "SELECT json_object_agg(id, d) FROM pglz",
                   "SELECT json_agg(CASE WHEN id % 2 = 0 THEN d ELSE d -> 'id' END) FROM pglz",
                   "SELECT json_agg(x) FROM pglz x GROUP BY id % 2")
