"""Checks a standby that has preloaded pglz, pg_stat_statements and auto_explain."""

import sys

from fixture import ROWS
from sessions import complaints_in_log
from wire import Connection

STATEMENTS = ["SELECT t, d ->> 'id' AS id FROM pglz", "COPY pglz (t, d) TO STDOUT"]


def main() -> None:
    session = Connection(sys.argv[1])
    off = Connection(sys.argv[1], {"pglz.accelerate": "off", "pg_stat_statements.track": "none"})
    assert session.value("SELECT pg_is_in_recovery()") == "t"
    for sql in STATEMENTS:
        before = session.stats()["values_decoded"]
        assert session.exchange(sql) == off.exchange(sql), sql
        assert session.stats()["values_decoded"] - before == 2 * ROWS, sql
    counted = session.rows("SELECT calls, rows, total_exec_time > 0 FROM pg_stat_statements "
                           "WHERE query ~ '^(SELECT t, d|COPY pglz)'")
    assert counted == [["1", str(ROWS), "t"]] * len(STATEMENTS), counted

    session.rows("""SET auto_explain.log_level = notice; SET auto_explain.log_analyze = on;
                    SET auto_explain.log_min_duration = 0""")
    plan = dict(session.exchange(STATEMENTS[0]))["N"].decode()
    assert "Seq Scan on pglz" in plan and "loops=1" in plan, plan
    assert not complaints_in_log(), complaints_in_log()


if __name__ == "__main__":
    main()
