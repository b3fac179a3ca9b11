"""Random values, and the tables that hold them in every stored form."""

import json
from random import Random

from sessions import methods
from wire import Connection

# Letters of each length that the encoding has.
LETTERS = {"UTF8": "éж語😀", "LATIN1": "éüß", "EUC_JP": "語あｱé", "SQL_ASCII": "é語"}
# What a key usually holds, so that a random path often leads somewhere. An array usually holds
# objects.
USUAL = {"a": "object", "b": "object", "the_last_of_all_the_keys": "object", "list": "array",
         "é": "array", "s": "string", "": "string", "text": "string", "n": "number", "0": "object",
         "-1": "literal", "flag": "literal"}
NUMBERS = ["0", "-0", "1", "-7", "1.50", "1e3", "1e-20", "12345678901234567890.5", "1e200"]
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
        alphabet = "abcdeE" * 3 + "\n\t\\\",'%_" + letters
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


def stored_forms(connection: Connection) -> set[tuple[str | None, ...]]:
    """The forms and methods that text, bytea and jsonb all have."""
    rows = connection.rows("BEGIN; CREATE EXTENSION pglz;" + " INTERSECT ".join(
        f"SELECT form, method FROM docs, pglz_inspect({name})" for name in ("t", "b", "d"))
        + "; ROLLBACK")
    return {tuple(row) for row in rows}
