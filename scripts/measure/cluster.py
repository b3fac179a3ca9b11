"""Throwaway clusters, and the client programs that talk to them."""

import os
import pwd
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .common import Failure

STOCK = "stock"
DROPIN = "dropin-postgres"
BALANCED = "dropin-balanced"

LOOPBACK = "127.0.0.1"
TIMEOUT_SECONDS = 1800
SETTINGS = ["shared_buffers = 512MB", "max_wal_size = 2GB", "checkpoint_timeout = 1h",
            "fsync = off", "autovacuum = off", "max_parallel_workers_per_gather = 0"]
PSQL = ["psql", "--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


class Cluster:
    """Its clients are always the stock ones, so that only the server differs."""

    def __init__(self, servers: Path, name: str, home: Path) -> None:
        self.servers = servers
        self.name = name
        self.home = home
        self.data = home / "data"
        self.log = home / "server.log"
        # Nothing inherited may point a program at another cluster.
        self.environment = {key: value for key, value in os.environ.items()
                            if not key.startswith("PG")}
        self.environment.update(
            PGHOST=str(home), PGPORT=str(free_port()), PGUSER="postgres", PGDATABASE="postgres",
            PGPASSWORD=secrets.token_hex(), PGCLIENTENCODING="UTF8", LC_ALL="C")

    def create(self, settings: Sequence[str]) -> None:
        password = self.home / "password"
        password.write_text(self.environment["PGPASSWORD"])
        if os.geteuid() == 0:
            for path in self.home, password:
                shutil.chown(path, "nobody")
        self._as_server(self.name, "initdb", "--username=postgres", f"--pwfile={password}",
                        "--auth-local=trust", "--auth-host=scram-sha-256", "--encoding=UTF8",
                        "--locale=C", "--no-sync")
        with (self.data / "postgresql.conf").open("a") as file:
            print(f"listen_addresses = '{LOOPBACK}'", f"unix_socket_directories = '{self.home}'",
                  *SETTINGS, *settings, sep="\n", file=file)
        self.start(self.name)

    def start(self, server: str) -> None:
        self._as_server(server, "pg_ctl", "start", "--timeout=600", f"--log={self.log}")

    def crash(self) -> None:
        """Stops the server without a checkpoint."""
        if (self.data / "postmaster.pid").exists():
            self._as_server(self.name, "pg_ctl", "stop", "--mode=immediate")

    def client(self, program: str, *arguments: str, data: bytes = b"") -> str:
        return self._run([str(self.servers / STOCK / "bin" / program), *arguments], data)

    def sql(self, statement: str, data: bytes = b"") -> str:
        return self.client(*PSQL, "--command", statement, data=data).strip()

    def _as_server(self, server: str, program: str, *arguments: str) -> None:
        command = [str(self.servers / server / "bin" / program), f"--pgdata={self.data}"]
        if os.geteuid() == 0:
            group = pwd.getpwnam("nobody").pw_gid
            command = ["setpriv", "--reuid=nobody", f"--regid={group}", "--clear-groups", *command]
        self._run([*command, *arguments], b"")

    def _run(self, command: list[str], data: bytes) -> str:
        done = subprocess.run(command, input=data, capture_output=True, cwd=self.home, check=False,
                              env=self.environment, timeout=TIMEOUT_SECONDS)
        if done.returncode != 0:
            log = self.log.read_text(errors="replace")[-1000:] if self.log.exists() else ""
            raise Failure(f"{' '.join(command)}\n{done.stderr.decode(errors='replace')}{log}")
        return done.stdout.decode()


@contextmanager
def clusters(servers: Path, names: Sequence[str],
             settings: Sequence[str] = ()) -> Iterator[dict[str, Cluster]]:
    with ExitStack() as stack:
        running = {}
        for name in names:
            # A socket's path is short, and `nobody` must reach it, so TMPDIR may not do.
            home = stack.enter_context(tempfile.TemporaryDirectory(prefix="pglz-", dir="/tmp"))
            running[name] = Cluster(servers, name, Path(home))
            stack.callback(running[name].crash)
            running[name].create(settings)
        yield running


class Session:
    """A psql that stays connected, so that starting it is not measured."""

    def __init__(self, cluster: Cluster, tcp: bool) -> None:
        host = LOOPBACK if tcp else str(cluster.home)
        self._process = subprocess.Popen(
            [str(cluster.servers / STOCK / "bin" / PSQL[0]), *PSQL[1:], f"--host={host}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=cluster.environment, text=True)

    def send(self, commands: str) -> None:
        """The commands must print nothing."""
        assert self._process.stdin is not None
        print(commands, "\\echo done", sep="\n", file=self._process.stdin, flush=True)

    def wait(self) -> None:
        assert self._process.stdout is not None
        if self._process.stdout.readline() != "done\n":
            raise Failure("a psql session failed")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
