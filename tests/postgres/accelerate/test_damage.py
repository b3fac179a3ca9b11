"""Damaged values, and text that is invalid in its encoding."""

from random import Random

from fixture import AcceleratorTest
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
# These must never hand a damaged part to the server, which trusts what it is given.
LOOK_UPS = ["d -> 'a'", "d ->> 'a'", "d ->> 'n'", "d -> 'list' -> 1 ->> 'a'", "d -> 'list' ->> -1",
            "d #> '{list,0,n}'", "d #>> '{a,list}'", "d['a']['n']", "d -> 0", "d #>> '{}'",
            "d ->> 'text'", "d -> 'list' -> 35"]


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
                                    INSERT INTO {table} TABLE {source} LIMIT 1;
                                    CALL change_chunks('{table}', '{damage}')""")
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

    def test_invalid_text(self) -> None:
        """A read from the start passes the invalid bytes, and so must treat them as the server."""
        self.stock.rows("CREATE TABLE invalid (id serial, t text)")
        for bad in "80", "c3", "e8aa", "f09f98", "ff", "00", "c328", "f8888080":
            for before, after in (5000, 5000), (5000, 0), (0, 5000):
                number = self.stock.value(f"""INSERT INTO invalid (t) VALUES ((words({before}, 'é')
                    ::bytea || '\\x{bad}'::bytea || words({after})::bytea)::text) RETURNING id""")
                for read in ["length(t)", "substr(t, 4990, 20)", "left(t, 5003)", "substr(t, 2)",
                             "left(t, -2)", "right(t, 6000)", "t"]:
                    with self.subTest(bad=bad, before=before, after=after, read=read):
                        self.same(f"SELECT {read} FROM invalid WHERE id = {number}")

    def test_look_ups_in_damaged_jsonb(self) -> None:
        random = Random(1)
        sound = bytes.fromhex(self.stock.value("""
            WITH o AS (SELECT '{"a": "x", "n": 1.5, "list": [1, null, {"a": []}]}'::jsonb o)
            SELECT encode(jsonb_build_object('a', o, 'n', 1e20, 'text', words(9000), 'list',
              to_jsonb(array_fill(o, '{40}')))::bytea, 'hex') FROM o"""))
        outcomes = set()
        for source in [*self.methods, "external"]:
            table = f"jsonb_{source}"
            self.stock.rows(f"CREATE TABLE {table} (LIKE {source} INCLUDING ALL, PRIMARY KEY (id))")
            for number in range(100):
                value = bytearray(sound)
                for _ in range(random.choice([1, 1, 3, 20])):
                    value[random.randrange(random.choice([4, 40, 400, 3000]))] = random.choice(
                        [0, 0xff, 0x7f, 0x80, 0x50, 0x40, 0x20, 0x10, random.randrange(256)])
                self.stock.rows(f"INSERT INTO {table} (id, d) "
                                f"VALUES ({number}, '\\x{value.hex()}'::bytea::jsonb)")
                for read in LOOK_UPS:
                    query = f"SELECT pg_column_size({read}) FROM {table} WHERE id = {number}"
                    try:
                        outcomes.add("".join(errors(self.accelerated.exchange(query)))[:11])
                    except ConnectionError:
                        self.fail(f"the server crashed: {query}")
        self.assertEqual(outcomes, {"", "ERROR XX001"})
