"""pgbench with wal_compression=pglz, then a crash, and recovery by the stock server."""

import re
from functools import partial
from statistics import fmean

from .common import Failure, Plan, print_table, progress, ratio
from .servers import BALANCED, DROPIN, STOCK, Cluster, rebuilt_servers

# 1.5 million accounts, so that most transactions after a checkpoint write a page image.
SCALE = 15
CLIENTS = 2
DIGEST = "SELECT " + ", ".join(
    f"(SELECT (count(*), sum(hashtext(t::text))) FROM pgbench_{table} t)"
    for table in ["accounts", "branches", "tellers", "history"])


def pgbench(cluster: Cluster, seconds: int) -> float:
    """Transactions a second, after a checkpoint."""
    cluster.sql("CHECKPOINT")
    output = cluster.client("pgbench", "--no-vacuum", "--protocol=prepared", f"--client={CLIENTS}",
                            f"--time={seconds}")
    return float(re.findall(r"^tps = ([\d.]+)", output, re.MULTILINE)[0])


def crash_and_recover(cluster: Cluster) -> list[str]:
    """Returns how many compressed images the recovery had to read, and their mean size."""
    span = cluster.sql("SELECT redo_lsn, pg_current_wal_flush_lsn() FROM pg_control_checkpoint()")
    start, end = span.split("|")
    before = cluster.sql(DIGEST)
    cluster.crash()
    records = cluster.client("pg_waldump", "--bkp-details", f"--path={cluster.data / 'pg_wal'}",
                             f"--start={start}", f"--end={end}")
    savings = [int(hole) + int(saved) for hole, saved in
               re.findall(r"length: (\d+), compression saved: (\d+), method: pglz", records)]
    cluster.recover()
    if not savings or "redo done" not in cluster.log.read_text():
        raise Failure(f"the recovery of {cluster.name} replayed no compressed image")
    if cluster.sql(DIGEST) != before:
        raise Failure(f"the tables of {cluster.name} differ after recovery")
    page_size = int(cluster.sql("SHOW block_size"))
    return [str(len(savings)), f"{page_size - fmean(savings):.0f}"]


def run(plan: Plan) -> None:
    progress("wal")
    seconds = max(1, round(40 * plan.seconds / plan.rounds))
    with rebuilt_servers(plan, [STOCK, DROPIN, BALANCED], ["wal_compression=pglz"]) as running:
        for cluster in running.values():
            cluster.client("pgbench", "--initialize", "--init-steps=dtGvp", f"--scale={SCALE}")
        rates = plan.best_rates({name: partial(pgbench, cluster, seconds)
                                 for name, cluster in running.items()})
        rows = [[name, f"{rates[name]:.0f}", ratio(rates[name] / rates[STOCK]),
                 *crash_and_recover(cluster), "equal"] for name, cluster in running.items()]
    print_table("pgbench with `wal_compression=pglz`, then a crash and recovery by stock.",
                ["Server", "Transactions a second", "x stock", "Images replayed",
                 "Bytes an image", "Tables after recovery"], rows)
