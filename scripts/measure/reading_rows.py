"""pglz_read_rows on the files of a table of 1 GB."""

from contextlib import closing
from functools import partial
from time import monotonic

from .columns import Columns
from .common import MB, Failure, Plan, print_table, progress, ratio
from .servers import Cluster, Session, stock_server

FILES_SIZE = 1024 * MB
KILOBYTES = 30
QUERIES = {"In FROM": "SELECT count(*), count(damage) FROM {};",
           "Streamed": "SELECT count(*), count((r).damage) FROM (SELECT {} AS r OFFSET 0) rows;"}


def fill(cluster: Cluster, values: str) -> int:
    """Makes the table `large` of copies of those values, and returns its size."""
    cluster.sql(f"CREATE TABLE large AS SELECT 0 AS id, v FROM {values}")
    size = "SELECT pg_table_size('large')"
    copies = FILES_SIZE // int(cluster.sql(size))
    cluster.sql(f"INSERT INTO large SELECT n, v FROM generate_series(1, {copies}) n, {values}")
    cluster.sql("CHECKPOINT")
    return int(cluster.sql(size))


def megabytes_a_second(session: Session, query: str, expected: bytes, size: int) -> float:
    start = monotonic()
    if session.ask(query) != expected:
        raise Failure(f"rows are missing or damaged: {query}")
    return size / MB / (monotonic() - start)


def run(plan: Plan) -> None:
    columns = Columns(plan.columns)
    rows = []
    with stock_server(plan) as cluster, closing(Session(cluster)) as session:
        cluster.sql("CREATE EXTENSION IF NOT EXISTS pglz")
        for column_type in filter(columns.has, ["text", "jsonb"]):
            progress(f"rows: {column_type}")
            tables = columns.load(cluster, column_type, KILOBYTES, plan.table_size, ["pglz"])
            size = fill(cluster, tables["pglz"])
            call = cluster.sql("""SELECT format('pglz_read_rows(NULL::large, %L, %L, %L)',
                pg_relation_filepath(oid), pg_relation_filepath(reltoastrelid), 'pg_xact')
                FROM pg_class WHERE oid = 'large'::regclass""")
            expected = session.ask("SELECT count(*), 0 FROM large;")
            rates = plan.best_rates(
                {name: partial(megabytes_a_second, session, query.format(call), expected, size)
                 for name, query in QUERIES.items()})
            rows.append([column_type, str(size // MB), *map(ratio, rates.values())])
            cluster.sql("DROP TABLE large")
    print_table(f"pglz_read_rows on values of {KILOBYTES} KB: MB of files an elapsed second.",
                ["Values", "Files, MB", *QUERIES], rows)
