"""What the extension's tests in Python share. They run under scripts/with-extension."""

import os
import subprocess
from pathlib import Path

HELPERS = Path(__file__).with_name("helpers.sql").read_text("utf-8")

if "PGSCRATCH" not in os.environ:
    raise RuntimeError("these tests damage tables, so they run only under scripts/with-extension")


def psql(script: str, database: str = "postgres", check: bool = True) -> str:
    """What the script prints, errors included. With `check`, an error fails the test."""
    command = ["psql", "-XqAt", "-d", database, "-v", f"ON_ERROR_STOP={int(check)}"]
    done = subprocess.run(command, input=script.encode(), stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, check=False,
                          env={**os.environ, "PGCLIENTENCODING": "UTF8"})
    output = done.stdout.decode(errors="replace")
    if done.returncode != 0:
        raise AssertionError(output[-2000:])
    return output


def copy_database(source: str, name: str) -> None:
    """Copies the files, so that no page of the copy is in memory and they can be damaged."""
    has_strategies = int(psql("SHOW server_version_num")) >= 150000
    psql(f"CREATE DATABASE {name} TEMPLATE {source}" + " STRATEGY file_copy" * has_strategies)


def file_of(relation: str, database: str) -> Path:
    """`relation` is an SQL expression."""
    path = psql(f"SELECT pg_relation_filepath({relation})", database).strip()
    return Path(os.environ["PGDATA"]) / path
