"""What a user without privileges may do, and learn from pglz.stats."""

from fixture import ROWS, AcceleratorTest
from wire import Connection, errors

SETUP = """
CREATE ROLE plain LOGIN; CREATE ROLE plain_stock LOGIN IN ROLE plain;
ALTER ROLE plain SET session_preload_libraries = 'pglz';
GRANT SELECT ON pglz TO plain;
CREATE TABLE secret AS TABLE pglz;
CREATE VIEW ends WITH (security_barrier) AS SELECT right(t, 1) FROM secret WHERE d ? 'id';
CREATE TABLE guarded AS TABLE pglz;
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY first_row ON guarded USING (d ->> 'id' = '1');
GRANT SELECT ON ends, guarded TO plain;
CREATE FUNCTION longest() RETURNS boolean LANGUAGE sql SECURITY DEFINER
  AS 'SELECT max(length(t)) > 0 FROM secret';
CREATE FUNCTION opened() RETURNS refcursor LANGUAGE plpgsql SECURITY DEFINER AS $$
  DECLARE c refcursor := 'c'; BEGIN OPEN c FOR SELECT right(t, 1) FROM secret; RETURN c; END $$;
CREATE TABLE requests (id integer);
GRANT INSERT ON requests TO plain;
CREATE RULE answer AS ON INSERT TO requests DO ALSO SELECT length(t) > 0 FROM secret;
CREATE VIEW with_subquery AS SELECT (SELECT max(length(t)) > 0 FROM secret);
CREATE FUNCTION is_first(d jsonb) RETURNS boolean LANGUAGE sql SET work_mem = '4MB'
  AS $$ SELECT d ->> 'id' = '1' $$;
CREATE VIEW with_function WITH (security_barrier) AS SELECT id FROM secret WHERE is_first(d);
GRANT SELECT ON with_subquery, with_function TO plain"""


class Privileges(AcceleratorTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        owner = Connection(cls.database)
        owner.rows(SETUP)
        owner.close()

    def setUp(self) -> None:
        super().setUp()
        self.stock, self.accelerated = self.connect({}, "plain_stock"), self.connect({}, "plain")
        self.accelerated.rows("SET pglz.accelerate = on; SET pglz.cache_size = '1MB'")

    def test_any_user_may_turn_it_on(self) -> None:
        for sql in "SELECT right(t, 9) FROM pglz", "COPY pglz (t) TO STDOUT":
            self.assertEqual(self.work(sql)["values_decoded"], ROWS)

    def test_refusals_stay_the_same(self) -> None:
        for sql in ["SELECT right(t, 1) FROM secret", "COPY secret TO STDOUT",
                    "COPY pglz TO '/absent/file'", "COPY absent TO PROGRAM 'true'",
                    "COPY pg_toast.pg_toast_1255 TO STDOUT"]:
            self.assertIn("42501", "".join(errors(self.same(sql))), sql)
        self.assertFalse(any(self.accelerated.stats().values()))

    def test_the_counters_tell_nothing_of_hidden_values(self) -> None:
        for sql in ["TABLE ends", "TABLE with_subquery", "TABLE with_function",
                    "SELECT id FROM guarded", "COPY guarded (id) TO STDOUT", "SELECT longest()",
                    "BEGIN; SELECT opened(); FETCH ALL c; COMMIT",
                    "INSERT INTO requests VALUES (1)"]:
            with self.subTest(sql):
                self.assertFalse(self.work(sql))
