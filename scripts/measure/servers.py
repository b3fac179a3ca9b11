"""The client programs that talk to a throwaway cluster, which scripts/with-postgres runs."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from .common import Failure, Plan

STOCK = "stock"
DROPIN = "dropin-postgres"
BALANCED = "dropin-balanced"

SCRIPTS = Path(__file__).resolve().parent.parent
LOOPBACK = "127.0.0.1"
METHODS = ["pglz", "lz4"]
TIMEOUT_SECONDS = 1800
SETTINGS = ["shared_buffers=512MB", "max_wal_size=2GB", "checkpoint_timeout=1h", "autovacuum=off",
            "max_parallel_workers_per_gather=0", "jit=off"]
PSQL = ["psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]
# Tells us where the cluster is, and keeps it running until we close the pipe.
KEEPER = "import json, os, sys; print(json.dumps(dict(os.environ)), flush=True); sys.stdin.read()"


@dataclass(frozen=True)
class Cluster:
    name: str
    environment: dict[str, str]

    @property
    def log(self) -> Path:
        return Path(self.environment["PGSERVERLOG"])

    @property
    def scratch(self) -> Path:
        return Path(self.environment["PGSCRATCH"])

    def with_settings(self, *settings: str) -> "Cluster":
        """The same cluster, for clients whose sessions start with these settings."""
        options = [self.environment.get("PGOPTIONS", ""), *(f"-c {each}" for each in settings)]
        return replace(self, environment={**self.environment, "PGOPTIONS": " ".join(options)})

    def accelerated(self) -> "Cluster":
        cluster = self.with_settings("session_preload_libraries=pglz", "pglz.accelerate=on")
        # The server takes any setting with a dot in its name, so see that the module is there.
        cluster.sql("SHOW pglz.stats")
        return replace(cluster, name="the accelerated server")

    def client(self, program: str, *arguments: str, data: bytes = b"") -> str:
        done = subprocess.run([program, *arguments], input=data, capture_output=True, check=False,
                              cwd=self.scratch, env=self.environment, timeout=TIMEOUT_SECONDS)
        if done.returncode != 0:
            raise Failure(f"{program} {' '.join(arguments)}\n{done.stderr.decode(errors='replace')}"
                          + self.log.read_text(errors="replace")[-1000:])
        return done.stdout.decode()

    def sql(self, statement: str, data: bytes = b"") -> str:
        return self.client(*PSQL, "--command", statement, data=data).strip()

    def pgbench(self, seconds: float, *options: str, script: str = "") -> Callable[[], float]:
        """Makes a function that runs one client for so long, and returns transactions a second."""
        # pgbench reads the clock again only after a wait or one of its own commands. On one
        # processor an answer may come without a wait, and would seem to have taken no time.
        data = f"\\set unused 0\n{script}".encode() if script else b""

        def run(transactions: int) -> float:
            # A session's first transaction fills its caches and loads libraries.
            self.client("pgbench", "--no-vacuum", "--log", "--log-prefix=latencies", *options,
                        f"--transactions={1 + transactions}", data=data)
            log = next(self.scratch.glob("latencies.*"))
            microseconds = [int(line.split()[2]) for line in log.read_text().splitlines()[1:]]
            log.unlink()
            return 1e6 / fmean(microseconds)

        rate = run(2)

        def measure() -> float:
            nonlocal rate
            rate = run(max(2, round(rate * seconds)))
            return rate

        return measure


@contextmanager
def _kept(launcher: Sequence[str | Path]) -> Iterator[dict[str, str]]:
    options = [word for setting in SETTINGS for word in ("-c", setting)]
    with subprocess.Popen([*launcher, *options, sys.executable, "-c", KEEPER],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        assert keeper.stdout is not None
        environment = keeper.stdout.readline()
        if not environment:
            raise Failure("a cluster didn't start")
        yield {**json.loads(environment), "PGCLIENTENCODING": "UTF8", "LC_ALL": "C"}


@contextmanager
def stock_server(plan: Plan, checksums: str = "on", tcp: bool = False) -> Iterator[Cluster]:
    """The server that the extension was built for. Its sessions don't load it unless asked."""
    assert plan.build is not None
    with _kept([SCRIPTS / "with-extension", plan.build, "--checksums", checksums,
                *["--tcp", str(_free_port())] * tcp]) as environment:
        yield Cluster(STOCK, environment)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


@contextmanager
def rebuilt_servers(plan: Plan, names: Sequence[str],
                    tcp: bool = False) -> Iterator[dict[str, Cluster]]:
    """Their clients are always the stock ones, so that only the server differs."""
    assert plan.servers is not None
    path = f"{plan.servers / STOCK / 'bin'}{os.pathsep}{os.environ['PATH']}"
    with ExitStack() as stack:
        running = {}
        for name in names:
            launcher = ["env", f"PG_CONFIG={plan.servers / name / 'bin/pg_config'}",
                        str(SCRIPTS / "with-postgres"), *["--tcp", str(_free_port())] * tcp]
            environment = stack.enter_context(_kept(launcher))
            running[name] = Cluster(name, {**environment, "PATH": path})
        yield running


class Session:
    """A psql that stays connected, so that starting it is not measured."""

    def __init__(self, cluster: Cluster, tcp: bool = False) -> None:
        self._answer = cluster.scratch / "answer"
        self._process = subprocess.Popen(
            [*PSQL, *[f"--host={LOOPBACK}"] * tcp], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            cwd=cluster.scratch, env=cluster.environment, text=True)
        self._backend = Path("/proc", self.ask("SELECT pg_backend_pid();").decode().strip())

    def send(self, commands: str) -> None:
        """The commands must print nothing."""
        assert self._process.stdin is not None
        print(commands, "\\echo done", sep="\n", file=self._process.stdin, flush=True)

    def wait(self) -> None:
        assert self._process.stdout is not None
        if self._process.stdout.readline() != "done\n":
            raise Failure("a psql session failed")

    def ask(self, commands: str) -> bytes:
        self.send(f"\\o {self._answer.name}\n{commands}\n\\o")
        self.wait()
        return self._answer.read_bytes()

    def processor_seconds(self) -> float:
        """The backend's so far. Linux brings the figure up to date when a process goes to sleep."""
        while (self._backend / "stat").read_text().rpartition(") ")[2][0] == "R":
            time.sleep(0.001)
        return int((self._backend / "schedstat").read_text().split()[0]) / 1e9

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
