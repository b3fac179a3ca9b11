"""What pglz.accelerate costs queries that it can't help."""

from contextlib import closing
from dataclasses import dataclass, replace

from .common import KB, Plan, one_processor, print_table, progress, ratio
from .queries import FORCED_JIT, checked_run, has_jit
from .servers import Cluster, Session, stock_server

# The contenders differ by less than the noise, unless turns are many and short.
ROUNDS_FACTOR = 3
# About, in bytes.
ROW_SIZE = 80
ARRAY_SIZE = 1600 * KB
# In `mixed` one row in 10,000 has a large value, so the table's TOAST table isn't empty.
TABLES = """
CREATE TABLE small AS SELECT i, i % 1000 AS n, left(md5(i::text), 10 + i % 20) AS t,
  jsonb_build_object('id', i, 'status', 'new') AS j FROM generate_series(1, {small_rows}) i;
CREATE TABLE mixed (LIKE small);
INSERT INTO mixed SELECT i, n, CASE WHEN i % 10000 > 0 THEN t ELSE
  (SELECT string_agg(md5((k % 60)::text), ' ') FROM generate_series(i, i + 1000) k) END, j
FROM small;
-- These compress so well that they stay in their row.
CREATE TABLE inline (t text COMPRESSION pglz, j jsonb COMPRESSION pglz);
INSERT INTO inline SELECT t, jsonb_build_object('a', i, 'b', t)
FROM generate_series(1, {small_rows} / 4) i, repeat(md5(i::text), 80) t;
CREATE TABLE documents (id integer PRIMARY KEY, j jsonb COMPRESSION lz4);
INSERT INTO documents SELECT i, (SELECT jsonb_object_agg('key ' || k, md5((i + k % 70)::text))
  FROM generate_series(1, 150) k) FROM generate_series(1, {documents}) i;
CREATE TABLE numbers (j jsonb COMPRESSION pglz);
INSERT INTO numbers SELECT (SELECT jsonb_build_object('all', jsonb_agg(k % 1000 + i))
  FROM generate_series(1, 100000) k) FROM generate_series(1, {arrays}) i"""
SCAN = "SELECT sum(length(t)), max(substr(t, 3, 4)), count(j ->> 'status') FROM {} " \
       "WHERE t NOT LIKE 'ab%';"
LIKE = "SELECT count(*) FROM {} WHERE t LIKE '%abc%' OR t ILIKE '%DEF%';"
DOCUMENTS = 200
ONE_KEY = f"\\set id random(1, {DOCUMENTS})\nSELECT j ->> 'key 70' FROM documents WHERE id = :id;"
ARITHMETIC = "SELECT sum(length(t) + " + " + ".join(
    f"(i + {term}) * (n - {term}) / {term + 2} % 97" for term in range(8)) + ") FROM {};"


@dataclass(frozen=True)
class Case:
    title: str
    # Commands for psql. With a protocol they are pgbench's, and replace its select-only load.
    commands: str = ""
    protocol: str = ""
    settings: tuple[str, ...] = ()


JIT = tuple(FORCED_JIT)
OPTIMIZED_JIT = (*JIT, "jit_optimize_above_cost=0", "jit_inline_above_cost=0")
CASES = {
    "pgbench": Case("pgbench's select-only", protocol="simple"),
    "pgbench-prepared": Case("The same, prepared", protocol="prepared"),
    "pgbench-jit": Case("pgbench's select-only under forced JIT", protocol="simple", settings=JIT),
    "scan": Case("A scan of small values", SCAN.format("small")),
    "scan-mixed": Case("The same, with a few large ones", SCAN.format("mixed")),
    "scan-jit": Case("A scan of small values under forced JIT", SCAN.format("small"), settings=JIT),
    "arithmetic-jit": Case("Arithmetic under forced, optimizing JIT", ARITHMETIC.format(
        "small, generate_series(1, 4)"), settings=OPTIMIZED_JIT),
    "arithmetic-mixed-jit": Case("The same, with a few large values", ARITHMETIC.format(
        "mixed, generate_series(1, 4)"), settings=OPTIMIZED_JIT),
    "select-small": Case("`SELECT *` of small values", "SELECT * FROM small;"),
    "select-mixed": Case("The same, with a few large ones", "SELECT * FROM mixed;"),
    "json-agg-small": Case("`json_agg` of small rows", "SELECT json_agg(small) FROM small;"),
    "json-agg-mixed": Case("The same, with a few large ones", "SELECT json_agg(mixed) FROM mixed;"),
    "like-small": Case("LIKE and ILIKE on small values", LIKE.format("small")),
    "like-mixed": Case("The same, with a few large ones", LIKE.format("mixed")),
    "copy-small": Case("COPY TO of small values", "COPY small TO STDOUT;"),
    "copy-mixed": Case("The same, with a few large ones", "COPY mixed TO STDOUT;"),
    "inline-substr": Case("`substr(t, 1, 1)`, compressed in its row",
                          "SELECT count(substr(t, 1, 1)) FROM inline;"),
    "inline-left": Case("`left(t, 20)` of the same", "SELECT count(left(t, 20)) FROM inline;"),
    "inline-key": Case("`->>` of a repetitive 2.5 KB document",
                       "SELECT count(j ->> 'a') FROM inline;"),
    "lz4-key": Case("One key of an lz4 value, by primary key", ONE_KEY, protocol="prepared"),
    "array": Case("`->>` of an array of 100,000 numbers",
                  "SELECT sum(hashtext(j ->> 'all')) FROM numbers;"),
    "array-element": Case("One element of it", "SELECT max(j -> 'all' ->> 99999) FROM numbers;"),
}


def measure(plan: Plan, case: Case, clusters: dict[str, Cluster]) -> dict[str, float]:
    if case.protocol:
        turns = replace(plan, rounds=plan.rounds * ROUNDS_FACTOR)
        return turns.best_rates({
            name: cluster.pgbench(plan.seconds / plan.rounds, f"--protocol={case.protocol}",
                                  "--file=-" if case.commands else "--select-only",
                                  script=case.commands)
            for name, cluster in clusters.items()})
    with (closing(Session(clusters["stock"])) as stock,
          closing(Session(clusters["accelerated"])) as accelerated):
        expected = stock.ask(case.commands)
        return plan.best_rates({"stock": checked_run(stock, case.commands, expected),
                                "accelerated": checked_run(accelerated, case.commands, expected)})


def run(plan: Plan) -> None:
    progress("overhead")
    rows = []
    with one_processor(), stock_server(plan, plan.checksums[0]) as stock:
        stock.client("pgbench", "--initialize", "--init-steps=dtGp")
        stock.sql(TABLES.format(small_rows=plan.table_size // ROW_SIZE, documents=DOCUMENTS,
                                arrays=max(1, plan.table_size // ARRAY_SIZE)))
        stock.sql("VACUUM ANALYZE")
        clusters = {"stock": stock, "accelerated": stock.accelerated()}
        jit = has_jit(stock)
        for name, case in CASES.items():
            if plan.picks(name) and (jit or not case.settings):
                rates = measure(plan, case, {key: cluster.with_settings(*case.settings)
                                             for key, cluster in clusters.items()})
                rows.append([case.title, f"{1000 / rates['stock']:.4g}",
                             ratio(rates["accelerated"] / rates["stock"])])
    print_table("Queries with little to gain: pgbench's latency or the backend's processor time "
                "on stock, and the accelerated speed as a multiple of stock.",
                ["Query", "Stock, ms", "Accelerated"], rows)
