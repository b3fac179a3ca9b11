"""Damaged values, and text that is invalid in its encoding."""

from random import Random

from fixture import AcceleratorTest
from sessions import TRUST
from wire import errors, extended

# In these, %s is the TOAST table.
CHUNK_DAMAGE = [
    "DELETE FROM %s WHERE chunk_seq = 0",
    "DELETE FROM %s WHERE chunk_seq = 2",
    "DELETE FROM %s WHERE length(chunk_data) < 1900",
    "DELETE FROM %s",
    "UPDATE %s SET chunk_data = substr(chunk_data, 2) WHERE chunk_seq = 1",
    "UPDATE %s SET chunk_data = chunk_data || ''x'' WHERE length(chunk_data) < 1900",
    "INSERT INTO %1$s SELECT chunk_id, max(chunk_seq) + 1, ''x'' FROM %1$s GROUP BY 1",
    "INSERT INTO %1$s SELECT DISTINCT chunk_id, -1, ''x''::bytea FROM %1$s"]
WHOLE_READS = ["t", "md5(t)", "t LIKE '%x', md5(t)", "length(t)", "right(t, -1)", "substr(t, 1)",
               "b, sha256(b)"]
PARTIAL_READS = ["right(t, 2000)", "left(t, 20)", "substr(t, 30000, 9)", "substr(b, 30000, 9)",
                 "left(t, 9), right(t, 9)", "left(t, 9), substr(t, 9000, 9)", "t LIKE '% %'",
                 "t ILIKE '% %'", "t LIKE 'x%'", "strpos(t, ' ')", "position(' '::bytea IN b)"]
PARTIAL_LOOK_UPS = ["d ->> 'id'", "d ? 'id'", "d['in']['a']", "d #>> '{in,a,0}'", "d ?| '{id}'",
                    "d ?& '{x}'", """d @> '{"id": 1}'""", "d @? '$.id'", "d @@ '$.id == 1'",
                    "d -> 'last_of_all'"]
# These must never hand a damaged part to the server, which trusts what it is given.
LOOK_UPS = ["d -> 'a'", "d ->> 'a'", "d ->> 'n'", "d -> 'list' -> 1 ->> 'a'", "d -> 'list' ->> -1",
            "d #> '{list,0,n}'", "d #>> '{a,list}'", "d['a']['n']", "d -> 0", "d #>> '{}'",
            "d ->> 'text'", "d -> 'list' -> 35", "d ->> 'list'", "d::text", "to_json(d)",
            "d ?| '{n,text}'", "d ?& '{a,n}'", """d @> '{"a": {"n": 1.5}, "list": [{"a": "x"}]}'""",
            "d @? '$.a.list[*].a'", "d @@ '$.n > 1'", "jsonb_path_query_first(d, '$.a.list[1]')",
            "d -> 'list' ? 'x'"]
PRINTS = ["SELECT d FROM {}", "SELECT json_agg(x) FROM {}", "COPY (SELECT d FROM {}) TO STDOUT"]


class Damage(AcceleratorTest):
    def read_wholly(self, table: str, reads: list[str]) -> list[bool]:
        """Whether each way to read the table's one row fails."""
        requests: list[bytes | str] = [f"SELECT {read} FROM {table}" for read in reads]
        requests += [f"COPY {table} TO STDOUT", f"COPY {table} TO STDOUT (FORMAT binary)",
                     extended(f"TABLE {table}", binary=True),
                     f"DECLARE c CURSOR FOR TABLE {table}; FETCH ALL c"]
        failed = []
        for request in requests:
            with self.subTest(request):
                failed.append(bool(errors(self.same(request))))
        return failed

    def test_whole_reads_of_damaged_chunks(self) -> None:
        for source in [*self.methods, "external"]:
            for number, damage in enumerate(CHUNK_DAMAGE):
                table = f"{source}{number}"
                self.stock.rows(f"""CREATE TABLE {table} (LIKE {source} INCLUDING ALL);
                                    INSERT INTO {table} TABLE {source} LIMIT 1""")
                self.stock.rows(f"CALL change_chunks('{table}', '{damage}')")
                self.stock.rows(f"VACUUM {table}")
                with self.subTest(damage):
                    self.assertTrue(any(self.read_wholly(table, [*WHOLE_READS, "d", "d @> '1'"])))

    def test_whole_reads_of_damaged_streams(self) -> None:
        random = Random(1)
        failed = []
        for method in self.methods:
            self.stock.rows(f"""CREATE TABLE sound_{method} (t text COMPRESSION {method});
                                INSERT INTO sound_{method} VALUES (words(12000, '0é2'))""")
            chunks = self.stock.value(f"SELECT toast_table('sound_{method}')")
            sound = bytes.fromhex(self.stock.value(f"""
                SELECT encode(string_agg(chunk_data, '' ORDER BY chunk_seq), 'hex')
                FROM {chunks}"""))
            # The first four bytes hold the raw size and the method.
            size = int.from_bytes(sound[:4], "little")
            variants = [sound[:-1], sound[:-40], sound + b"\0", sound + b"\0abc", sound[:5]]
            variants += [(size + more).to_bytes(4, "little") + sound[4:] for more in (-1, 1, 5000)]
            variants += [sound[:at] + random.randbytes(2) + sound[at + 2:]
                         for at in random.sample(range(4, len(sound) - 2), 12)]
            for number, stored in enumerate(variants):
                table = f"stream_{method}{number}"
                self.stock.rows(f"""CREATE TABLE {table} (t text, b bytea);
                    ALTER TABLE {table} ALTER t SET STORAGE MAIN;
                    INSERT INTO {table} SELECT inline(v)::text, inline(v)
                    FROM decode('{stored.hex()}', 'hex') v""")
                failed += self.read_wholly(table, WHOLE_READS)
        self.assertEqual(set(failed), {False, True})

    def damaged_copy(self, source: str, table: str, damage: str) -> None:
        """Its rows have the ids 1 to 40."""
        self.stock.rows(f"""CREATE TABLE {table} (LIKE {source} INCLUDING ALL);
            INSERT INTO {table} SELECT n, n || w, (n || w)::bytea,
              jsonb_set(d, '{{in,big}}', to_jsonb(n || w))
            FROM (SELECT left(t, 40000) AS w, d FROM {source} LIMIT 1) s, generate_series(1, 40) n
            """)
        # Under assertions, this can't share a transaction with the table's creation.
        self.stock.rows(f"CALL change_chunks('{table}', '{damage}')")
        self.stock.rows(f"VACUUM {table}")

    def test_partial_reads_fail_where_the_server_does(self) -> None:
        self.assertEqual(self.stock.value("SHOW data_checksums"), "off")
        damages = [
            # One bit of each value, anywhere after its raw size.
            """UPDATE %s SET chunk_data = set_bit(chunk_data, n, 1 - get_bit(chunk_data, n))
               FROM (SELECT chunk_id AS id, abs(hashint8(row_number() OVER (ORDER BY chunk_id)))
                     AS hash, max(chunk_seq) AS last FROM %1$s GROUP BY 1) v,
                 LATERAL (SELECT 32 + hash / 64 %% 15000 AS n) n
               WHERE chunk_id = id AND chunk_seq = hash %% last""",
            """DELETE FROM %s WHERE (chunk_id, chunk_seq) IN (
                 SELECT chunk_id, abs(hashint8(row_number() OVER (ORDER BY chunk_id)))
                   %% (max(chunk_seq) + 1) FROM %1$s GROUP BY 1)"""]
        for source in [*self.methods, "external"]:
            failed = set()
            for number, damage in enumerate(damages):
                table = f"partly_{source}{number}"
                self.damaged_copy(source, table, damage)
                with self.subTest(table):
                    for row in range(1, 41):
                        query = f"SELECT {{}} FROM {table} WHERE id = {row}"
                        # The server may crash on a document that it can decode.
                        unreadable = errors(self.stock.exchange(query.format("md5(d::bytea)")))
                        for read in PARTIAL_READS + PARTIAL_LOOK_UPS * bool(unreadable):
                            failed.add(bool(errors(self.same(query.format(read)))))
            self.assertEqual(failed, {False, True})

    def test_invalid_text(self) -> None:
        """A read from the start passes the invalid bytes, and so must treat them as the server."""
        self.stock.rows("CREATE TABLE invalid (id serial, t text)")
        for bad in "80", "c3", "e8aa", "f09f98", "ff", "00", "c328", "f8888080":
            for before, after in (5000, 5000), (5000, 0), (0, 5000):
                number = self.stock.value(f"""INSERT INTO invalid (t) VALUES ((words({before}, 'é')
                    ::bytea || '\\x{bad}'::bytea || words({after})::bytea)::text) RETURNING id""")
                for read in ["length(t)", "substr(t, 4990, 20)", "left(t, 5003)", "substr(t, 2)",
                             "left(t, -2)", "right(t, 6000)", "t", "to_json(t)", "t LIKE '%zz%'",
                             "t ILIKE '%ZZ%'", "t ILIKE '%ZZ%' COLLATE \"C.utf8\"",
                             "t LIKE '%(%'", "strpos(t, '(')", "concat(t, 1)"]:
                    with self.subTest(bad=bad, before=before, after=after, read=read):
                        self.same(f"SELECT {read} FROM invalid WHERE id = {number}")
        for options in "text", "csv", "binary", "text, ENCODING 'GB18030'":
            with self.subTest(options):
                self.same(f"COPY invalid TO STDOUT (FORMAT {options})")
        self.same(extended("TABLE invalid", binary=True))

    def test_damaged_jsonb_gives_an_error_and_no_crash(self) -> None:
        random = Random(1)
        sound = bytes.fromhex(self.stock.value("""
            WITH o AS (SELECT '{"a": "x", "n": 1.5, "list": [1, null, {"a": []}]}'::jsonb o)
            SELECT encode(jsonb_build_object('a', o, 'n', 1e20, 'text', words(9000), 'list',
              to_jsonb(array_fill(o, '{40}')))::bytea, 'hex') FROM o"""))
        outcomes = set()
        for source in [*self.methods, "external"]:
            table = f"jsonb_{source}"
            self.stock.rows(f"CREATE TABLE {table} (LIKE {source} INCLUDING ALL, PRIMARY KEY (id))")
            for number in range(60):
                self.accelerated.rows(TRUST if number % 2 else "RESET ALL")
                value = bytearray(sound)
                for _ in range(random.choice([1, 1, 3, 20])):
                    value[random.randrange(random.choice([4, 40, 400, 3000]))] = random.choice(
                        [0, 0xff, 0x7f, 0x80, 0x50, 0x40, 0x20, 0x10, random.randrange(256)])
                self.stock.rows(f"INSERT INTO {table} (id, d) "
                                f"VALUES ({number}, '\\x{value.hex()}'::bytea::jsonb)")
                row = f"{table} x WHERE id = {number}"
                for query in [*(f"SELECT pg_column_size({read}) FROM {row}" for read in LOOK_UPS),
                              *(each.format(row) for each in PRINTS)]:
                    try:
                        outcomes.add("".join(errors(self.accelerated.exchange(query)))[:11])
                    except ConnectionError:
                        self.fail(f"the server crashed: {query}")
                # What we take for sound is safe to give to the server, and must print alike.
                if not errors(self.accelerated.exchange(PRINTS[0].format(row))):
                    with self.subTest(row):
                        self.same(PRINTS[0].format(row))
            self.assertIn("XX001", "".join(errors(self.accelerated.exchange(
                f"COPY {table} TO STDOUT"))))
        self.assertEqual(outcomes, {"", "ERROR XX001"})
