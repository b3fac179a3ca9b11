"""Random values, and the tables that hold them in every stored form."""

import json
from random import Random

from sessions import methods
from wire import Connection, errors

# Letters of each length that the encoding has, some that fold into ASCII, and some with a backslash
# among their bytes in Shift JIS or GB18030.
LETTERS = {"UTF8": "éж語😀乗İ\u212a", "LATIN1": "éüß", "EUC_JP": "語あｱ表é", "SQL_ASCII": "é語"}
# All that JSON, COPY or CSV may escape, and their neighbours.
ESCAPED = "".join(map(chr, range(1, 33))) + "\"\\/,|'\x7f"
EXTREME_NUMBERS = ["-0.0", "0e-30", "1e1000", "-1e-1000", "9999.9999", "10000", "0.00001",
                   "9223372036854775807", "-9223372036854775809", "1e-64", "1e256", "1.0e4"]
# What a key usually holds, so that a random path often leads somewhere. An array usually holds
# objects.
USUAL = {"a": "object", "b": "object", "the_last_of_all_the_keys": "object", "list": "array",
         "é": "array", "s": "string", "": "string", "text": "string", "n": "number", "0": "object",
         "-1": "literal", "flag": "literal"}
NUMBERS = ["0", "-0", "1", "-7", "1.50", "1e3", "1e-20", "12345678901234567890.5", "1e200",
           *EXTREME_NUMBERS[4:]]
COLUMNS = {"t": "text", "v": "varchar", "b": "bytea", "j": "json", "ja": "json", "d": "jsonb",
           "da": "jsonb", "dx": "jsonb", "arr": "text[]"}
# A query reads the rows of one group. The last group has values beyond the size of a CPU's cache.
GROUPS = 8
SIZES = [0, 40, 1500, 2500, 2500, 4000, 4000, 9000, 9000, 25000, 70000]
HUGE_SIZE = 700_000
SOURCE_WORDS = 12_000

SCHEMA = """
ALTER TABLE docs SET (parallel_workers = 2);
CREATE INDEX ON docs (g);
CREATE INDEX ON docs (left(d ->> 's', 5));
CREATE INDEX ON docs USING gin (d jsonb_path_ops) WHERE g < 2;
CREATE VIEW viewed WITH (security_barrier) AS SELECT * FROM docs WHERE length(t) <> 40;

CREATE TABLE parted (LIKE docs) PARTITION BY HASH (id);
CREATE TABLE part0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part1 (dropped text, LIKE docs);
ALTER TABLE part1 DROP dropped;
ALTER TABLE parted ATTACH PARTITION part1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO parted SELECT * FROM docs;

CREATE TABLE guarded AS SELECT * FROM docs WHERE g < 5;
ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
CREATE POLICY some_rows ON guarded USING (d ? 'a' AND right(t, 1) <> 'e' OR length(t) % 3 = 0);

CREATE TABLE parent (dropped text, LIKE docs,
                     made text GENERATED ALWAYS AS (right(t, 3000)) STORED);
ALTER TABLE parent DROP dropped;
CREATE TABLE child () INHERITS (parent);
INSERT INTO parent SELECT * FROM docs WHERE g = 0;
INSERT INTO child SELECT * FROM docs WHERE g = 1;
ALTER TABLE parent ADD added text DEFAULT repeat('later ', 1000);
CREATE MATERIALIZED VIEW kept AS SELECT * FROM docs WHERE g = 2;

CREATE TABLE written (LIKE docs INCLUDING STORAGE, PRIMARY KEY (id), CHECK (length(t) <> 7));
CREATE TABLE audit (note text, whole text);
CREATE FUNCTION before_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.k := (SELECT left(NEW.d -> 'a' ->> 's', 3) FROM generate_series(1, 1));
  RETURN NEW;
END $$;
CREATE FUNCTION after_statement() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO audit SELECT right(t, 9) || (d ->> 'n'), t FROM changed;
  RETURN NULL;
END $$;
CREATE TRIGGER before_row BEFORE UPDATE ON written FOR EACH ROW
  WHEN (OLD.d ? 's') EXECUTE FUNCTION before_row();
CREATE TRIGGER after_statement AFTER UPDATE ON written REFERENCING OLD TABLE AS changed
  EXECUTE FUNCTION after_statement();

-- A SET clause keeps the planner from inlining a function.
CREATE FUNCTION in_sql(value anyelement) RETURNS anyelement LANGUAGE sql STABLE PARALLEL SAFE
  SET work_mem = '4MB' AS 'SELECT value WHERE length(value::text) >= 0';
CREATE FUNCTION in_plpgsql(value anyelement) RETURNS anyelement LANGUAGE plpgsql AS $$
BEGIN
  PERFORM right(t, 5), 1 / (id - id) FROM docs WHERE g = 0 AND length(t) > 5000;
  RETURN value;
EXCEPTION WHEN division_by_zero THEN
  RETURN value;
END $$;
CREATE FUNCTION tails(wanted integer) RETURNS SETOF text LANGUAGE sql STABLE
  AS 'SELECT right(t, 20) || coalesce(d #>> ''{a,n}'', '''') FROM docs WHERE g = wanted';

CREATE DOMAIN document AS jsonb;
CREATE DOMAIN prose AS text;

GRANT SELECT ON guarded, viewed TO reader;
GRANT SELECT (id, g, t) ON docs TO reader;
"""


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Values:
    def __init__(self, random: Random, letters: str) -> None:
        self.random = random
        # Plain or full of long characters, and more or less repetitive.
        self.sources = [self.words(letters * long_ones, vocabulary)
                        for long_ones in (0, 1, 30) for vocabulary in (1, 4, 30, 100, 200)]

    def words(self, letters: str, vocabulary: int) -> str:
        alphabet = "abcdeEiIk" * 3 + letters + self.random.choice(["", "\n\t\\\",'%_.", ESCAPED])
        words = ["".join(self.random.choices(alphabet, k=self.random.randint(1, 12))) + " "
                 for _ in range(vocabulary)]
        return "".join(self.random.choices(words, k=SOURCE_WORDS))

    def text(self, size: int) -> str:
        source = self.random.choice(self.sources)
        start = self.random.randrange(len(source))
        if start + size > len(source):
            source *= size // len(source) + 2
        return source[start:start + size]

    def json(self, kind: str, size: int, depth: int = 0) -> str:
        random = self.random
        if kind == "number":
            return random.choice(NUMBERS) if depth else "7" * min(size + 1, 100_000)
        if kind == "literal":
            return random.choice(["true", "false", "null"])
        if kind == "array" and depth and random.random() < 0.02:
            levels = random.choice([30, 64, 200])
            return '[{"a": ' * levels + random.choice(EXTREME_NUMBERS) + "}]" * levels
        if kind == "string" or depth > 4 or (depth > 1 and size < 60):
            text = self.text(random.choice([min(size, 1), size, size]))
            return json.dumps(text, ensure_ascii=False)
        # Past 32 members, jsonb stores offsets as well as lengths.
        count = random.choice([0, 2, 3] + [5, 33, 70] * (size > 1000 and depth < 3))
        if kind == "array":
            return "[" + ", ".join(self.member("object", size // count, depth)
                                   for _ in range(count)) + "]"
        keys = [key for key in USUAL if random.random() < (0.9 if size > 200 else 0.3)]
        members = [f'"{key}": {self.member(USUAL[key], size // 7, depth)}' for key in keys]
        members += [f'"k{n}": {random.choice(NUMBERS)}' for n in range(count)]
        return "{" + ", ".join(members) + "}"

    def member(self, usual: str, size: int, depth: int) -> str:
        kind = usual if self.random.random() < 0.8 else self.random.choice(list(USUAL.values()))
        return self.json(kind, size, depth + 1)

    def array(self, size: int) -> str:
        count = self.random.choice([1, 3, 40])
        mixed = self.random.random() < 0.5
        return "[" + ",".join(self.member("object", size // count, 0) if mixed else
                              self.json("object", size // count, 1) for _ in range(count)) + "]"

    def row(self, size: int) -> str:
        random = self.random
        text = literal(self.text(size))
        noise = f"'\\x{random.randbytes(random.choice([0, 0, 9, size // 2])).hex()}'::bytea"
        # To save time, only t, b and d are ever huge.
        less = size if size < HUGE_SIZE else max(SIZES)
        array = literal(self.array(less))
        other = self.json(random.choice(["string", "string", "number", "array", "object"]), less)
        values = [text, literal(self.text(less // 2)), f"convert_to({text}, 'UTF8') || {noise}",
                  literal(self.json("object", less)), array, literal(self.json("object", size)),
                  array, literal(other), f"ARRAY[{literal(self.text(less // 2))}, NULL]"]
        return ", ".join([literal(random.choice(list(USUAL))), str(random.randint(-2, size)),
                          *("NULL" if random.random() < 0.04 else value for value in values)])


def create_tables(connection: Connection, values: Values) -> None:
    random = values.random
    connection.rows("CREATE TABLE docs (id serial, g integer, k text, n integer, "
                    + ", ".join(" ".join(column) for column in COLUMNS.items()) + ")")
    ways = [(method, storage) for method in methods(connection) for storage in ("EXTENDED", "MAIN")]
    rows = [(way, random.randrange(GROUPS - 1), size)
            for way in [*ways, ("pglz", "EXTERNAL")] for size in SIZES]
    rows += [(way, GROUPS - 1, HUGE_SIZE) for way in [ways[0], ways[-2], ("pglz", "EXTERNAL")]]
    random.shuffle(rows)
    for (method, storage), group, size in rows:
        connection.rows("ALTER TABLE docs " + ", ".join(
            f"ALTER {name} SET COMPRESSION {method}, ALTER {name} SET STORAGE {storage}"
            for name in COLUMNS))
        connection.rows(f"INSERT INTO docs VALUES (DEFAULT, {group}, {values.row(size)})")
    connection.rows("ALTER TABLE docs " + ", ".join(
        f"ALTER {name} SET COMPRESSION pglz, ALTER {name} SET STORAGE EXTENDED"
        for name in COLUMNS))
    connection.rows(SCHEMA)
    connection.rows("VACUUM ANALYZE docs, parted, guarded, parent, child")


def damage_chunks(connection: Connection, random: Random, table: str) -> None:
    """Of half of its external values."""
    chunks = connection.value(f"SELECT toast_table('{table}')")
    changes = []
    for value, last in connection.rows(f"SELECT chunk_id, max(chunk_seq) FROM {chunks} "
                                       "GROUP BY 1 ORDER BY 1"):
        # The raw size is spared, because the server allocates whatever it says.
        bit = f"least(32 + {random.randrange(15000)}, length(chunk_data) * 8 - 1)"
        update = "UPDATE %1$s SET chunk_data ="
        change = random.choice([
            *[f"{update} set_bit(chunk_data, {bit}, 1 - get_bit(chunk_data, {bit}))"] * 3,
            f"{update} substr(chunk_data, 1, length(chunk_data) - 1)", "DELETE FROM %1$s"])
        if random.random() < 0.5:
            changes.append(f"{change} WHERE chunk_id = {value} "
                           f"AND chunk_seq = {random.randint(0, int(str(last)))}")
    connection.rows(f"CALL change_chunks('{table}', '{'; '.join(changes)}')")
    connection.rows(f"VACUUM {table}")


def create_damaged(connection: Connection, random: Random) -> list[str]:
    """Makes the table `damaged`, and returns its ids."""
    names = ", ".join(name for name in COLUMNS if name != "arr")
    connection.rows(f"""CREATE TABLE damaged AS SELECT id, g, k, n, {names}, NULL::text[] AS arr
                        FROM docs WHERE g < {GROUPS - 1} AND length(b) > 8000""")
    damage_chunks(connection, random, "damaged")
    ids = [str(row[0]) for row in connection.rows("SELECT id FROM damaged ORDER BY id")]
    # The server trusts what it can decode: it may crash on a broken document, and read past the
    # end of a broken character.
    for name, kind in COLUMNS.items():
        test = (f"md5(x.{name}::bytea) <> md5(y.{name}::bytea)" if kind == "jsonb" else
                f"convert_from(textsend(x.{name}::text), pg_client_encoding()) IS NULL")
        for row in ids if kind not in ("bytea", "text[]") else []:
            reply = connection.exchange(
                f"SELECT FROM damaged x JOIN docs y USING (id) WHERE id = {row} AND {test}")
            if "D" in dict(reply) or any("XX00" not in error for error in errors(reply)):
                connection.rows(f"UPDATE damaged SET {name} = NULL WHERE id = {row}")
    return ids


def stored_forms(connection: Connection) -> set[tuple[str | None, ...]]:
    """The forms and methods that text, bytea and jsonb all have. It loads the module."""
    rows = connection.rows("BEGIN; CREATE EXTENSION pglz;" + " INTERSECT ".join(
        f"SELECT form, method FROM docs, pglz_inspect({name})" for name in ("t", "b", "d"))
        + "; ROLLBACK")
    return {tuple(row) for row in rows}
