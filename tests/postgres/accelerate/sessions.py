"""Sessions with and without the accelerator, and what the server offers."""

import os
import re
from pathlib import Path

from wire import Connection

# Without the module the server takes any setting of pglz as text, so both can run the same SQL.
STOCK = {"pglz.accelerate": "on", "jit": "off"}
ACCELERATED = {**STOCK, "session_preload_libraries": "pglz"}
FORCED_JIT = "SET jit = on; SET jit_above_cost = 0"


def methods(connection: Connection) -> list[str]:
    return connection.value("""SELECT array_to_string(enumvals, ' ') FROM pg_settings
                               WHERE name = 'default_toast_compression'""").split()


def has_jit(connection: Connection) -> bool:
    return connection.value("SET LOCAL jit = on; SELECT pg_jit_available()") == "t"


def version(connection: Connection) -> int:
    return int(connection.value("SHOW server_version_num")) // 10000


def complaints_in_log() -> list[str]:
    """The server warns of a leaked pin, relation or snapshot, and of overwritten memory."""
    log = Path(os.environ["PGSERVERLOG"]).read_text(errors="replace")
    return re.findall(r"^.*(?:\] WARNING:|\] PANIC:|TRAP:|terminated by signal).*", log, re.M)
