"""The cases that a short random run may miss, on every stored form."""

from expressions import INDEXES, INTEGERS, ODD_STEPS
from fixture import AcceleratorTest

COUNTS = [0, 1, 129, 2**31 - 1]


class Edges(AcceleratorTest):
    def same_on_all_forms(self, reads: list[str], arguments: str) -> None:
        """The reads may use the columns of `arguments`, which is an item of FROM."""
        for read in reads:
            with self.subTest(read):
                self.assertTrue(self.work(f"SELECT md5(({read})::text) FROM forms, {arguments}"))

    def test_every_place_in_a_string(self) -> None:
        self.stock.rows("CALL make_forms('é語2'); DELETE FROM forms WHERE length(t) > 5000")
        for table in self.methods:
            self.stock.rows(f"""CREATE TEMP TABLE s (LIKE {table} INCLUDING COMPRESSION);
                INSERT INTO s SELECT id, left(t, 9000), substr(b, 1, 9000) FROM pglz LIMIT 1;
                INSERT INTO forms SELECT t, b FROM s; DROP TABLE s""")
        places = (f"unnest(ARRAY{sorted(set(INTEGERS))}::integer[] || "
                  "ARRAY[length(t) - 1, length(t), length(t) + 1, length(b), -length(t)]) n")
        self.same_on_all_forms(["substr(t, n)", "substr(b, n)", "left(t, n)", "right(t, n)"],
                               places)
        self.same_on_all_forms(["substr(t, n, count)", "substr(b, n, count)"],
                               f"{places}, unnest(ARRAY{COUNTS}) count")

    def test_every_step_into_a_document(self) -> None:
        self.stock.rows("""CREATE TABLE documents AS SELECT d FROM words(9000) w, LATERAL (VALUES
            (to_jsonb(w)), (to_jsonb(string_to_array(w, ' '))),
            (jsonb_build_object('0', w, '-1', NULL, '+1', 1.50, '', '[]'::jsonb)),
            (jsonb_build_array(jsonb_build_array(NULL, 1, w), 'k32', '{"0": 1}'::jsonb))) v (d)""")
        steps = [str(step) for step in [*INDEXES, *ODD_STEPS, ""]]
        for read in "d -> n", "d ->> n", "d[n]", "d -> 0 -> n", "d -> n ->> -1":
            self.assertTrue(self.work(f"SELECT {read} FROM documents, "
                                      f"unnest(ARRAY{INDEXES}::integer[]) n"))
        for read in ["d -> k", "d ->> k", "d ? k", "d[k]", "d -> -1 ? k", "d #> ARRAY[k]",
                     "d #>> ARRAY[k, k]", "d #> '{}' -> k", "pg_column_size(d[k])"]:
            self.assertTrue(self.work(f"SELECT {read} FROM documents, unnest(ARRAY{steps}) k"))

    def test_a_result_that_is_the_argument_outlives_the_cache(self) -> None:
        self.same("SET pglz.cache_size = 0")
        for table in [*self.methods, "external"]:
            self.assertTrue(self.work(f"""SELECT replace(t, 'absent', ''), md5(d::text),
                d #- '{{}}', md5(t), convert_to(t, 'UTF8'), d @> '1' FROM {table}"""))
