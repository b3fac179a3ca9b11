"""Sessions with and without the accelerator, and what the server offers."""

import os
import re
import time
from collections.abc import Callable
from pathlib import Path

from wire import Connection, errors, simple

# Without the module the server takes any setting of pglz as text, so both can run the same SQL.
STOCK = {"pglz.accelerate": "on", "jit": "off"}
ACCELERATED = {**STOCK, "session_preload_libraries": "pglz"}
FORCED_JIT = "SET jit = on; SET jit_above_cost = 0"
TRUST = "SET pglz.trust_unchecked_pages = on"
HELPERS = (Path(__file__).parent.parent / "helpers.sql").read_text("utf-8")
KB = 1024
MB = 1024 * KB
# Only a hang takes this long.
PATIENCE_SECONDS = 60


def methods(connection: Connection) -> list[str]:
    return connection.value("""SELECT array_to_string(enumvals, ' ') FROM pg_settings
                               WHERE name = 'default_toast_compression'""").split()


def has_jit(connection: Connection) -> bool:
    return connection.value("SET LOCAL jit = on; SELECT pg_jit_available()") == "t"


def version(connection: Connection) -> int:
    return int(connection.value("SHOW server_version_num")) // 10000


def has_assertions(connection: Connection) -> bool:
    return connection.value("SHOW debug_assertions") == "on"


def is_stock(connection: Connection) -> bool:
    """Calling one of the extension's functions loads the module, and so turns it on."""
    return bool(errors(connection.exchange("SHOW pglz.stats")))


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the server never came to the state that the test waits for")
        time.sleep(0.005)


def wait_event(observer: Connection, session: Connection) -> str:
    return observer.value(f"SELECT wait_event FROM pg_stat_activity WHERE pid = {session.pid}")


def start_until(observer: Connection, session: Connection, sql: str,
                event: str = "ClientWrite") -> None:
    """Runs it until it must wait, by default for us to read."""
    session.send(simple(sql))
    wait_until(lambda: wait_event(observer, session) == event)


def accepts_sessions() -> bool:
    """It doesn't for a moment after a crash."""
    try:
        Connection("postgres").close()
    except ConnectionError:
        return False
    return True


def complaints_in_log(path: str = os.environ["PGSERVERLOG"]) -> list[str]:
    """The server warns of a leaked pin, relation or snapshot, and of overwritten memory."""
    log = Path(path).read_text(errors="replace")
    return re.findall(r"^.*(?:\] WARNING:|\] PANIC:|TRAP:|terminated by signal|Sanitizer:"
                      r"|runtime error:).*", log, re.M)
