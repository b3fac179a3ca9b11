"""What a session holds: locks, pinned pages and memory."""

import re
from pathlib import Path
from typing import NamedTuple

from sessions import KB, MB
from wire import Connection

# The buffers don't say who has pinned them, so only one session at a time may hold any.
OBSERVING = """
CREATE EXTENSION pg_buffercache;
CREATE FUNCTION held_by(session integer) RETURNS SETOF text LANGUAGE sql SECURITY DEFINER AS $$
  SELECT mode || ' on ' || relname FROM pg_locks JOIN pg_class ON relation = oid
  WHERE pid = session AND relnamespace <> 'pg_catalog'::regnamespace AND relkind <> 'v'
  UNION
  SELECT 'pin on ' || relname FROM pg_buffercache JOIN pg_class USING (relfilenode)
  WHERE pinning_backends > 0 AND relnamespace <> 'pg_catalog'::regnamespace
    AND reldatabase = (SELECT oid FROM pg_database WHERE datname = current_database())
$$;
-- For a query to call between its reads.
CREATE FUNCTION held_of_toast() RETURNS text[] LANGUAGE sql AS $$
  SELECT array_agg(h ORDER BY h) FROM held_by(pg_backend_pid()) h WHERE h ~ 'pg_toast'
$$;
CREATE FUNCTION memory() RETURNS numeric LANGUAGE sql SECURITY DEFINER
  AS 'SELECT sum(total_bytes) FROM pg_get_backend_memory_contexts()'"""
# The caches of two sessions' catalogs differ, and grow in blocks.
MEMORY_SLACK = 2 * MB


class Footprint(NamedTuple):
    held: set[str]
    memory: int

    def excess(self, stock: "Footprint", cache_size: int) -> list[str]:
        found = sorted(self.held - stock.held)
        if self.memory > stock.memory + cache_size + MEMORY_SLACK:
            found.append(f"{self.memory} bytes against {stock.memory}, and {cache_size} of cache")
        return found


def stop_background_writes(connection: Connection) -> None:
    """A process pins a page while it writes it, and that would be taken for the session's pin."""
    for setting in ["autovacuum = off", "bgwriter_lru_maxpages = 0", "checkpoint_timeout = '1d'",
                    "max_wal_size = '8GB'"]:
        connection.rows(f"ALTER SYSTEM SET {setting}")
    connection.rows("SELECT pg_reload_conf()")


def held_by(observer: Connection, session: Connection) -> set[str]:
    return {str(row[0]) for row in observer.rows(f"SELECT held_by({session.pid})")}


def footprint(observer: Connection, session: Connection) -> Footprint:
    """Of a session that is idle, perhaps in a transaction."""
    return Footprint(held_by(observer, session),
                     0 if session.in_failed_transaction else int(session.value("SELECT memory()")))


def process_memory(session: Connection, field: str) -> int:
    status = Path(f"/proc/{session.pid}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) * KB
