"""pglz_check against reading every value with the server."""

from contextlib import closing

from .columns import Columns
from .common import Plan, print_table, progress, ratio
from .queries import checked_run
from .servers import METHODS, Session, stock_server

# The cheapest query that makes the server fetch and decompress all of each value.
READS = {"text": "SELECT count(*) FROM {} WHERE v LIKE '%';",
         "json": "SELECT count(*) FROM {} WHERE v::text LIKE '%';",
         "jsonb": "SELECT count(*) FROM {} WHERE jsonb_typeof(v) IS NULL;"}
RIVALS = ["Decompressing", "COPY TO"]


def run(plan: Plan) -> None:
    columns = Columns(plan.columns)
    rows = []
    with stock_server(plan) as cluster, closing(Session(cluster)) as session:
        cluster.sql("CREATE EXTENSION IF NOT EXISTS pglz")
        for column_type in filter(columns.has, READS):
            for size in plan.sizes:
                progress(f"check: {column_type} of {size} KB")
                tables = columns.load(cluster, column_type, size, plan.table_size, METHODS)
                for method, table in tables.items():
                    queries = dict(zip(RIVALS, [READS[column_type].format(table),
                                                f"COPY {table} TO '/dev/null';"]))
                    contenders = {name: checked_run(session, query, session.ask(query))
                                  for name, query in queries.items()}
                    contenders["check"] = checked_run(
                        session, f"SELECT pglz_check('{table}');", b"")
                    rates = plan.best_rates(contenders)
                    rows.append([f"{column_type}, {size} KB, {method}",
                                 ratio(1000 / rates["check"]),
                                 *(ratio(rates["check"] / rates[name]) for name in RIVALS)])
    print_table("pglz_check on sound tables: the backend's processor time, and its speed as a "
                "multiple of two ways to read every value.",
                ["Values", "`pglz_check`, ms", *(f"x {name}" for name in RIVALS)], rows)
