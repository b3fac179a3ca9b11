"""What a user without privileges may do, and learn from pglz.stats."""

from fixture import ROWS, AcceleratorTest
from sessions import TRUST
from wire import errors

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
  DECLARE c refcursor := 'c'; s text := (SELECT t FROM secret LIMIT 1);
  BEGIN OPEN c FOR SELECT s LIKE 'x%'; RETURN c; END $$;
CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN PERFORM md5(t) FROM gone; RETURN NULL; END $$;
CREATE TRIGGER audit AFTER DELETE ON secret REFERENCING OLD TABLE AS gone EXECUTE FUNCTION audit();
GRANT DELETE ON secret TO plain;
CREATE TABLE partly AS TABLE pglz;
GRANT SELECT (id, t) ON partly TO plain;
CREATE ROLE watcher IN ROLE pg_read_all_stats"""
DENIED = "42501"


class Privileges(AcceleratorTest):
    @classmethod
    def prepare(cls, owner) -> None:
        owner.rows(SETUP)

    def as_plain_user(self) -> None:
        self.stock, self.accelerated = self.connect({}, "plain_stock"), self.connect({}, "plain")
        self.accelerated.rows("SET pglz.accelerate = on; SET pglz.cache_size = '1MB'")

    def test_any_user_may_turn_it_on(self) -> None:
        self.same("SET pglz.accelerate = off")
        for sql in "SELECT right(t, 9) FROM pglz", "COPY pglz (t) TO STDOUT":
            work = self.work(f"SET ROLE plain; SET pglz.accelerate = on; {sql}; RESET ROLE")
            self.assertEqual(work["values_decoded"], ROWS)

    def test_only_a_superuser_may_trust_pages(self) -> None:
        self.assertEqual(self.accelerated.value("SHOW pglz.trust_unchecked_pages"), "off")
        self.as_plain_user()
        self.assertIn(DENIED, "".join(errors(self.accelerated.exchange(TRUST))))

    def test_refusals_stay_the_same(self) -> None:
        self.as_plain_user()
        for sql in ["SELECT right(t, 1) FROM secret", "COPY secret TO STDOUT",
                    "COPY pglz TO '/absent/file'", "COPY absent TO PROGRAM 'true'",
                    "COPY pg_toast.pg_toast_1255 TO STDOUT", "COPY partly TO STDOUT",
                    "COPY partly (id, d) TO STDOUT (HEADER, FORMAT csv)",
                    "SELECT json_agg(partly) FROM partly",
                    "SET row_security = off; COPY guarded TO STDOUT"]:
            self.assertIn(DENIED, "".join(errors(self.same(sql))), sql)

    def test_hidden_rows_and_columns_stay_hidden(self) -> None:
        self.as_plain_user()
        for sql in ["TABLE ends", "TABLE guarded", "COPY guarded TO STDOUT", "SELECT longest()",
                    "COPY guarded (d) TO STDOUT (FORMAT binary)", "COPY partly (t) TO STDOUT",
                    "SELECT json_agg(guarded) FROM guarded"]:
            self.succeeds(sql)

    def test_a_function_that_may_not_be_called_is_refused(self) -> None:
        self.stock.rows("""REVOKE ALL ON FUNCTION textlike(text, text), to_json(anyelement),
                           json_agg(anyelement), jsonb_contains(jsonb, jsonb) FROM PUBLIC""")
        self.addCleanup(self.stock.rows, "GRANT ALL ON FUNCTION json_agg(anyelement) TO PUBLIC")
        self.as_plain_user()
        for read in "t LIKE '%a%'", "to_json(d)", "json_agg(d)", "d @> '{}'":
            self.assertIn(DENIED, "".join(errors(self.same(f"SELECT {read} FROM pglz"))), read)

    def test_the_counters_tell_a_plain_user_nothing(self) -> None:
        self.as_plain_user()
        self.succeeds("BEGIN; SELECT opened(); FETCH c; DELETE FROM secret; ROLLBACK")
        for sql in ["SHOW pglz.stats", "SELECT current_setting('pglz.stats', true)", "SHOW ALL",
                    "TABLE pg_settings"]:
            self.assertNotIn("bytes_decoded", str(self.accelerated.exchange(sql)), sql)

    def test_readers_of_all_statistics_see_all_work(self) -> None:
        self.same("SET ROLE watcher")
        self.assertEqual(self.work("SELECT longest()")["values_decoded"], ROWS)
