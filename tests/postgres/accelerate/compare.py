"""Runs random statements in a stock session and an accelerated one, and compares all they send,
and the locks, pins and memory that they hold afterwards. Some statements read damaged values.

Run it under `scripts/with-extension BUILD --checksums off`. A seed and a server's version determine
the data and the cases.
"""

import argparse
import os
import select
import subprocess
import sys
from collections import Counter
from random import Random
from typing import NamedTuple

from collations import create_collations
from documents import GROUPS, LETTERS, Values, create_damaged, create_tables, stored_forms
from expressions import UNTYPED_CALLS, Expressions, Function, find_functions, read_allowlist
from footprint import OBSERVING, Footprint, footprint, stop_background_writes
from sessions import (ACCELERATED, HELPERS, KB, STOCK, TRUST, complaints_in_log, has_jit, is_stock,
                      methods, version)
from statements import CLIENT_ENCODINGS, PARALLEL_PLANS, Case, Statements, Step
from wire import Connection, Message, difference, errors, extended, simple

# Random arguments may be refused, or be such that the server's own function is best.
ATTEMPTS = 200
MAX_FAILURES = 10
# The version from which the server has every function of the allowlist.
COMPLETE_VERSION = 15


class Outcome(NamedTuple):
    reply: list[Message]
    footprint: Footprint


def without_races(messages: list[Message]) -> list[Message]:
    return [Message("E", b"an error")] if errors(messages) else sorted(messages)


class Comparison:
    """Of one database."""

    def __init__(self, database: str, totals: Counter[str]) -> None:
        self.database = database
        self.totals = totals
        self.stock = Connection(database, STOCK)
        self.accelerated = Connection(database, ACCELERATED)
        self.rival = Connection(database, STOCK)

    def fail(self, message: str) -> None:
        print(f"FAILED in {self.database}: {message}\n", flush=True)
        self.totals["failures"] += 1
        if self.totals["failures"] >= MAX_FAILURES:
            sys.exit("Too many failures")

    def run_step(self, session: Connection, step: Step, codec: str) -> list[Message]:
        if step.rival:
            self.rival.rows(f"BEGIN; {step.rival}")
        session.send(extended(step.sql, step.binary, step.batches, codec) if step.batches
                     else simple(step.sql, codec))
        if step.rival:
            # Once the session waits or has sent something, it has its snapshot.
            while (not select.select([session.socket], [], [], 0.002)[0]
                   and self.rival.value(f"SELECT pg_blocking_pids({session.pid})") == "{}"):
                pass
            self.rival.rows("COMMIT")
        return session.receive()

    def run_case(self, session: Connection, case: Case) -> list[Outcome]:
        session.rows("; ".join(case.settings))
        codec = "utf-8"
        # The server can't convert between some encodings.
        if case.client_encoding and not errors(
                session.exchange(f"SET client_encoding = {case.client_encoding}")):
            codec = CLIENT_ENCODINGS[case.client_encoding]
        outcomes = []
        for step in case.steps:
            reply = self.run_step(session, step, codec)
            outcomes.append(Outcome(without_races(reply) if case.races else reply,
                                    footprint(self.rival, session)))
        session.rows("ROLLBACK; " * session.in_transaction
                     + "CLOSE ALL; DEALLOCATE ALL; RESET ALL; RESET ROLE")
        return outcomes

    def check(self, case: Case, name: str) -> bool:
        """Whether it ran without an error, and the accelerator had a part in it."""
        script = "\n".join([f"-- {case.client_encoding or 'UTF8'}", *(
            f"{each};" for each in case.settings), *(
            f"{step.sql}; -- {step.batches or 'simple'}{' binary' * step.binary} {step.rival}"
            for step in case.steps)])
        before = self.accelerated.stats()
        try:
            expected = self.run_case(self.stock, case)
            found = self.run_case(self.accelerated, case)
        except Exception:
            print(f"FAILED in {self.database}: {name}\n{script}", *complaints_in_log(), sep="\n")
            raise
        worked = self.accelerated.stats() != before
        refusals = [error for outcome in expected for error in errors(outcome.reply)]
        self.totals.update({"cases": 1, "statements": len(case.steps), "accelerated": worked,
                            "errors": bool(refusals), f"shape {case.shape}": not refusals,
                            "damage": "XX001" in str(refusals)})
        for step, theirs, ours in zip(case.steps, expected, found):
            if fault := difference(theirs.reply, ours.reply) or ours.footprint.excess(
                    theirs.footprint, case.cache_kilobytes * KB):
                self.fail(f"{name}\n{script}\nIn: {step.sql[:100]}\n{fault}")
                return False
        return worked and not refusals

    def exercise(self, expressions: Expressions, function: Function, rows: list[str]) -> bool:
        """Nothing else in the query reads a large value, so any work is this function's."""
        for _ in range(ATTEMPTS):
            call = expressions.call(function, 0)
            if "length(x.t)" in call and function.source != "textlen":
                continue
            output = (f"(SELECT count(*) FROM {expressions.from_item(function, 0)})"
                      if function in expressions.sets else f"{call}::text")
            query = f"SELECT {output} FROM docs x WHERE id = {expressions.random.choice(rows)}"
            if self.check(Case("function", [Step(query)], [TRUST]), function.source):
                return True
        return False

    def check_allowlist(self, expressions: Expressions, functions: list[Function]) -> None:
        rows = [str(row[0]) for row in self.stock.rows(
            f"SELECT id FROM docs WHERE g < {GROUPS - 1} AND pg_column_compression(t) = 'pglz'")]
        for function in functions:
            if not self.exercise(expressions, function, rows):
                self.fail(f"no call of {function} succeeded and showed in pglz.stats")
        for name, call in UNTYPED_CALLS.items():
            query = f"SELECT {call} FROM docs x WHERE id IN ({', '.join(rows)})"
            if not self.check(Case("function", [Step(query)]), name):
                self.fail(f"{call} didn't show in pglz.stats")
        called = {*UNTYPED_CALLS, *(function.source for function in functions)}
        missing = read_allowlist().keys() - called
        if not functions or (missing and version(self.stock) >= COMPLETE_VERSION):
            self.fail(f"these were never called: {sorted(missing)}")
        self.totals["functions"] = len(called)

    def dump(self, settings: dict[str, str], options: list[str]) -> list[bytes]:
        environment = {**os.environ, "PGOPTIONS": " ".join(
            f"-c {name}={value}" for name, value in settings.items())}
        dumped = subprocess.check_output(["pg_dump", *options, self.database], env=environment)
        # These lines have a random key.
        return [line for line in dumped.splitlines()
                if not line.startswith((b"\\restrict ", b"\\unrestrict "))]

    def check_dumps(self) -> None:
        for options in ["--table=docs", "--table=parent"], ["--inserts", "--table=parent"]:
            if self.dump(STOCK, options) != self.dump(ACCELERATED, options):
                self.fail(f"pg_dump {options} differs")

    def check_preconditions(self) -> None:
        plan = self.stock.rows(f"BEGIN; {'; '.join(PARALLEL_PLANS)}; "
                               "EXPLAIN SELECT right(t, 1) FROM docs WHERE g = 1; ROLLBACK")
        if "Gather" not in str(plan):
            self.fail(f"the settings for parallel cases give this plan: {plan}")
        forms = stored_forms(Connection(self.database))
        wanted = {(form, method) for form in ("compressed", "external")
                  for method in methods(self.stock)}
        if not forms.issuperset({*wanted, ("external", "none")}):
            self.fail(f"the values have too few forms: {forms}")


def compare(encoding: str, arguments: argparse.Namespace, totals: Counter[str]) -> None:
    database = encoding.lower()
    Connection("postgres").rows(f"CREATE DATABASE {database} TEMPLATE template0 "
                                f"ENCODING '{encoding}'")
    comparison = Comparison(database, totals)
    # Not the stock session, because creating the extension loads the module.
    owner = Connection(database)
    random = Random(f"{arguments.seed} {encoding}")
    create_tables(owner, Values(random, LETTERS[encoding]))
    owner.rows(f"{HELPERS}; DROP EXTENSION pglz; {OBSERVING}")
    damaged = create_damaged(owner, random)
    # This would change what ::text means.
    owner.rows("DROP CAST (bytea AS text)")
    comparison.check_preconditions()
    functions = find_functions(owner)
    expressions = Expressions(random, functions, version(owner), create_collations(owner))
    # In other encodings the server may know an answer, such as a length, without reading.
    if encoding == "UTF8" and arguments.only is None:
        comparison.check_allowlist(expressions, functions)
        comparison.check_dumps()
    statements = Statements(expressions, has_jit(owner), damaged)
    for number in range(arguments.cases) if arguments.only is None else [arguments.only]:
        random.seed(f"{arguments.seed} {encoding} {number}")
        comparison.check(statements.case(),
                         f"--seed {arguments.seed} --encoding {encoding} --only {number}")
    if not is_stock(comparison.stock):
        comparison.fail("the stock session has loaded the module")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=100, help="for each encoding")
    parser.add_argument("--encoding", action="append", choices=LETTERS,
                        help="may be repeated (default: all but SQL_ASCII)")
    parser.add_argument("--only", type=int, metavar="CASE", help="run just this case")
    arguments = parser.parse_args()

    postgres = Connection("postgres")
    if postgres.value("SHOW data_checksums") == "on":
        sys.exit("With checksums a read may pass over damage; use --checksums off")
    stop_background_writes(postgres)
    postgres.rows("CREATE ROLE reader")
    totals: Counter[str] = Counter()
    for encoding in arguments.encoding or ["UTF8", "LATIN1", "EUC_JP"]:
        compare(encoding, arguments, totals)
    shapes = {name[6:]: count for name, count in sorted(totals.items()) if name.startswith("shape")}
    print(f"{totals['cases']} cases of {totals['statements']} statements, on {totals['functions']} "
          f"functions. {totals['accelerated']} showed in pglz.stats, {totals['errors']} raised an "
          f"error, {totals['damage']} of them for damage, and {totals['failures']} failed.\n"
          f"Without an error: {shapes}")
    if complaints := complaints_in_log():
        sys.exit("\n".join(["The server's log has:", *complaints[:20]]))
    if totals["failures"] or totals["accelerated"] * 2 < totals["cases"] - 1:
        sys.exit("Cases failed, or too few of them were accelerated")


if __name__ == "__main__":
    main()
