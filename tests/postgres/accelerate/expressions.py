"""Random expressions, made of the allowlist's functions as the server's catalog describes them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from documents import COLUMNS, USUAL, literal
from wire import Connection

ALLOWLIST = Path(__file__).parents[3] / "pglz/postgres/accelerate/allowlist.c"
LARGE_TYPES = ["text", "bytea", "json", "jsonb"]
TYPES = [*LARGE_TYPES, "integer", "boolean"]

INTEGERS = [0, 0, 1, 1, 2, 3, 5, 32, 100, 127, 128, 129, 1995, 1996, 1997, 2500, 4096, 17000, 24990,
            69999, 70000, 70001, 530000, 699990, 2**31 - 1, 2**30, -1, -2, -300, 1 - 2**31, -2**31]
INDEXES = [0, 0, 0, 1, 1, 2, -1, -1, -2, 31, 32, 33, -33, 69, 70, 2**31 - 1, -2**31]
ODD_STEPS: list[str | int] = ["+1", " 1", "1 ", "01", "-0", "1.0", "4294967296", "-2147483648", 0,
                              -1, "k32", "absent"]
PATTERNS = ["a", "é", "E ", "a.c", "(a)(b)?", "^.", "[de]+ $", "ee", "zzz", "cab", "(?i)EAB", "("]
# The small text arguments of functions whose C name matches, from the first such argument on.
TEXTS: list[tuple[str, list[list[str]]]] = [
    ("regexreplace", [PATTERNS, ["", "<\\&>"], ["g", "i", ""]]),
    ("regexp_(matches|split)", [PATTERNS[2:], ["i", "g", ""]]),
    ("regex", [PATTERNS, ["i", "n", ""]]),
    ("like", [["%", "a%", "%e ", "%é%", "_%b_c%", "%zzz%", "", "%\\", "%ki%", "%KIK%", "%ab%cd%",
               "%\\%%", "%Ia %", "%zzz%\\", "%e\\_%"]]),
    ("encode", [["hex", "base64", "escape"]]),
    ("json", [[*USUAL, "k1", "k32", "k69", "absent"]]),
    ("", [["", "a", " ", "é", "ab", "E ", "zzz", "abcdeE "]] * 2)]
CONSTANTS = {
    "bytea": ["", "a", "%a%", "\\x00", "ab "],
    "jsonb": ["{}", "[]", "1", '{"a": {}}', '{"n": 1}', '[{"n": 0}]', '{"flag": true}', "null",
              '{"a": {"b": {}}, "list": []}', '{"list": [{"n": 1}]}', '{"k32": 1.5}'],
    "jsonpath": ["$.a", "$.a.b.n", "$.list[*].n", "$.*.s", "$.n > 0", "exists($.a)", "$[last]",
                 "strict $.a.absent", "$.list.size()", '$.s like_regex "^a"', "$",
                 "strict $.list.n", "lax $.list.a.n", "strict $.a.b.s", "$.a.n + $.n",
                 "$.a ? (@.n < $.n)", "$.b.flag == true", "$.a.list[0 to 2].n", "$.a.keyvalue()"],
    "boolean": ["true", "false"],
    "name": ["UTF8", "UTF8", "SQL_ASCII", "LATIN1"],
    "regconfig": ["simple", "english"]}
OWN_FUNCTIONS = r"(text|bytea)_?(len|substr|left|right|pos|.*like)|jsonb_(contain|exists_|path_)"
LARGE_ARGUMENTS = {"READS_SECOND": [1], "READS_BOTH": [0, 1], "JSONB_CONTAINS": [0, 1],
                   "JSONB_CONTAINED": [0, 1]}
# A call for each of the allowlist's functions whose types the catalog leaves open.
UNTYPED_CALLS = {
    "row_to_json": "row_to_json(x)", "text_concat": "concat(t, 1)",
    "text_concat_ws": "concat_ws(',', t)", "array_agg_transfn": "array_agg(t)",
    "string_agg_transfn": "string_agg(t, '')", "bytea_string_agg_transfn": "string_agg(b, '')",
    **{name.replace("@", kind): call.replace("@", kind) for kind in ("json", "jsonb")
       for name, call in [("to_@", "to_@(d)"), ("@_agg_transfn", "@_agg(d)"),
                          ("@_object_agg_transfn", "@_object_agg(id, d)"),
                          ("@_build_array", "@_build_array(d)"),
                          ("@_build_object", "@_build_object('a', d)")]}}
KNOWN_TYPES = {*TYPES, *CONSTANTS, "text[]", "character"}


@dataclass(frozen=True)
class Function:
    source: str
    name: str
    operator: str | None
    arguments: list[str]
    result: str
    returns_set: bool
    variadic: bool
    needs_columns: bool
    # The arguments that the accelerator reads.
    large: list[int]


def read_allowlist() -> dict[str, str]:
    return dict(re.findall(r'^ *\{"(\w+)", *(\w+)', ALLOWLIST.read_text(), re.MULTILINE))


def find_functions(connection: Connection) -> list[Function]:
    kinds = read_allowlist()
    functions = []
    rows = connection.rows(f"""
        SELECT prosrc, quote_ident(proname),
          (SELECT min(oprname) FROM pg_operator WHERE oprcode = p.oid), oidvectortypes(proargtypes),
          prorettype::regtype, proretset, provariadic <> 0,
          prorettype = 'record'::regtype AND proallargtypes IS NULL
        FROM pg_proc p WHERE prosrc = ANY ('{{{",".join(kinds)}}}') ORDER BY oid""")
    for row in rows:
        source, name, operator, arguments, result, *flags = (each or "" for each in row)
        large = LARGE_ARGUMENTS.get(kinds[source], [0])
        if KNOWN_TYPES.issuperset(arguments.split(", ")):
            functions.append(Function(source, name, operator, arguments.split(", "), result,
                                      flags[0] == "t", flags[1] == "t", flags[2] == "t", large))
    return functions


class Expressions:
    """Every method returns SQL on the rows that `aliases` names."""

    def __init__(self, random: Random, functions: list[Function], version: int,
                 collations: list[str]) -> None:
        self.random = random
        self.version = version
        self.collations = collations
        self.sets = [each for each in functions if each.returns_set or each.needs_columns]
        self.scalars = [each for each in functions if each not in self.sets]
        self.aliases = ["x"]

    def one_of(self, *makers: Callable[[], str]) -> str:
        return self.random.choice(makers)()

    def column(self, column_type: str, wish: str = "") -> str:
        """`wish` is the C name of a function, which may want arrays or objects."""
        names = [name for name, each in COLUMNS.items() if each == column_type]
        if column_type == "text":
            names += ["t", "v"]
        elif column_type.startswith("json") and self.random.random() < 0.85:
            names = [names[1] if re.search("array_[el]|recordset|idx", wish) else names[0]]
        return f"{self.random.choice(self.aliases)}.{self.random.choice(names)}"

    def integer(self, pool: list[int]) -> str:
        alias = self.random.choice(self.aliases)
        if self.random.random() < 0.2:
            return f"({alias}.n % 4)" if pool is INDEXES else self.random.choice(
                [f"{alias}.n", f"(length({alias}.t) - 3)", f"(octet_length({alias}.b) - 1)"])
        return f"({self.random.choice(pool)})::integer"

    def path(self, kind: str = "object") -> list[str | int]:
        steps: list[str | int] = []
        for _ in range(self.random.choice([1, 1, 2, 2, 3, 4])):
            if self.random.random() < 0.07:
                steps.append(self.random.choice(ODD_STEPS))
            elif kind == "array":
                steps.append(self.random.choice(INDEXES))
                kind = "object"
            elif kind == "object":
                steps.append(key := self.random.choice(list(USUAL)))
                kind = USUAL[key]
        return steps

    def text_array(self, steps: list[str | int]) -> str:
        items = [literal(str(step)) for step in steps] + ["NULL"] * (self.random.random() < 0.03)
        return f"ARRAY[{', '.join(items)}]::text[]"

    def small(self, function: Function, position: int) -> str:
        wanted = function.arguments[position]
        if self.random.random() < 0.02:
            return f"NULL::{wanted}"
        if wanted == "integer":
            is_place = re.search("substr|left|right", function.source)
            return self.integer(INTEGERS if is_place else INDEXES)
        if wanted == "text[]":
            return "VARIADIC " * function.variadic + self.text_array(
                self.path()[:self.random.choice([0, 9, 9, 9])])
        if wanted == "jsonb" and "path_" in function.source:
            return "'{}'::jsonb"
        if wanted in CONSTANTS:
            return f"{literal(self.random.choice(CONSTANTS[wanted]))}::{wanted}"
        pools = next(pools for name, pools in TEXTS if re.search(name, function.source))
        pool = pools[min(function.arguments[1:position].count("text"), len(pools) - 1)]
        return f"{literal(self.random.choice(pool))}::text"

    def call(self, function: Function, depth: int) -> str:
        arguments = []
        small = self.random.choice([None, None, 0, 1]) if len(function.large) > 1 else None
        for position, wanted in enumerate(function.arguments):
            if position not in function.large or position == small:
                arguments.append(self.small(function, position))
            elif wanted == "character":
                arguments.append(f"({self.of_type('text', depth)})::bpchar")
            else:
                arguments.append(self.of_type(wanted, depth, function.source))
        if function.arguments[0] == "text" and self.random.random() < (
                0.6 if re.search("like|pos", function.source) else 0.05):
            arguments[0] = f"({arguments[0]} COLLATE {self.random.choice(self.collations)})"
        if function.operator and self.random.random() < 0.7:
            right = arguments[1].removeprefix("VARIADIC ")
            if function.result == "boolean" and "[" not in function.arguments[1] and (
                    self.random.random() < 0.3):
                right = f"{self.random.choice(['ANY', 'ALL'])} (ARRAY[{right}, " \
                        f"{self.small(function, 1)}])"
            return f"({arguments[0]} {function.operator} {right})"
        return f"{function.name}({', '.join(arguments)})"

    def from_item(self, function: Function, depth: int) -> str:
        columns = " (s text, n jsonb, a json)" if function.needs_columns else ""
        return f"{self.call(function, depth)} AS f{columns}"

    def step(self, step: str | int) -> str:
        if self.random.random() < 0.1:
            alias = self.random.choice(self.aliases)
            return self.random.choice([f"{alias}.k", f"left({alias}.d ->> 's', 1)", "NULL::text"])
        return literal(step) + "::text" if isinstance(step, str) else f"({step})::integer"

    def chain(self, result: str, depth: int) -> str:
        """Look-ups one after another, spelled in every way. It gives jsonb, text or boolean."""
        random = self.random
        sql = self.of_type("jsonb", depth - 1, random.choice(["", "", "array_element"]))
        steps = self.path("array" if sql.endswith(".da") else "object") or ["a"]
        while steps:
            count = random.choice([1, 1, 2, 9])
            taken, steps = steps[:count], steps[count:]
            ending = "jsonb" if steps else result
            as_text = ">" * (ending == "text")
            if ending == "boolean":
                sql = f"({sql} ? {literal(str(taken[0]))})"
            elif not as_text and random.random() < 0.3:
                sql = f"({sql})" + "".join(f"[{self.step(step)}]" for step in taken)
            elif len(taken) == 1 and random.random() < 0.8:
                sql = f"({sql} ->{as_text} {self.step(taken[0])})"
            else:
                sql = f"({sql} #>{as_text} {self.text_array(taken)})"
        return sql

    def passed_on(self, wanted: str, depth: int) -> str:
        """Constructs that hand a value on as it is stored."""
        def inner() -> str:
            return self.of_type(wanted, depth)
        return self.one_of(
            lambda: f"CASE WHEN {self.of_type('boolean', depth)} THEN {inner()} ELSE {inner()} END",
            lambda: f"coalesce({inner()}, {inner()})",
            lambda: f"(SELECT {inner()} OFFSET 0)",
            lambda: f"(ARRAY[{inner()}])[1]",
            lambda: f"{self.random.choice(['in_sql', 'in_plpgsql'])}({inner()})",
            lambda: inner() if wanted == "json" else f"nullif({inner()}, {inner()})",
            lambda: inner() if wanted == "json" else f"greatest({inner()}, {inner()})")

    def not_allowed(self, wanted: str, depth: int) -> str:
        """Casts, and functions that must go on seeing a value as it is stored."""
        def inner(*types: str) -> str:
            return self.of_type(self.random.choice(types), depth)
        compared = self.random.choice(["text", "bytea", "jsonb"])
        return self.one_of(*{
            "text": [lambda: f"({inner(*LARGE_TYPES)})::text",
                     lambda: f"pg_column_compression({inner(*LARGE_TYPES)})",
                     lambda: f"({inner('text')})::varchar(3000)::text"],
            "bytea": [lambda: f"textsend({inner('text')})"],
            "json": [lambda: f"({inner('jsonb')})::json", lambda: f"to_json({inner('text')})"],
            "jsonb": [lambda: f"({inner('json')})::jsonb", lambda: f"to_jsonb({inner('text')})"],
            "integer": [lambda: f"pg_column_size({inner(*LARGE_TYPES)})",
                        lambda: f"octet_length({inner('text', 'bytea')})"],
            "boolean": [lambda: f"starts_with({inner('text')}, 'a')",
                        lambda: f"({inner(compared)} "
                                f"{self.random.choice(['=', '<', 'IS DISTINCT FROM'])} "
                                f"{inner(compared)})"]}[wanted])

    def built(self, wanted: str, depth: int) -> str:
        """Functions that take arguments of any type, and those of the standard for JSON."""
        def part() -> str:
            alias = self.random.choice(self.aliases)
            return self.one_of(
                lambda: self.of_type(self.random.choice(TYPES), depth),
                lambda: self.column(self.random.choice(LARGE_TYPES)),
                lambda: self.random.choice([f"{alias}.d::document", f"{alias}.t::prose"]),
                lambda: self.random.choice([alias, f"{alias}.arr", f"ROW({alias}.d, {alias}.t)"]))

        def standard(name: str, *clauses: str) -> list[Callable[[], str]]:
            return [lambda: f"{name}({self.of_type('jsonb', depth)}, "
                            f"{literal(self.random.choice(CONSTANTS['jsonpath']))} "
                            f"{self.random.choice(['', 'ERROR ON ERROR', *clauses])})"
                    ] * 2 * (self.version >= 17)

        if wanted == "boolean":
            return self.one_of(lambda: f"({part()} IS NULL)", *standard("JSON_EXISTS"))
        if wanted == "text":
            return self.one_of(lambda: f"concat({part()}, {part()})", lambda: f"({part()})::text",
                               lambda: f"concat_ws(',', {part()}, {part()})",
                               *standard("JSON_VALUE", "DEFAULT 'none' ON EMPTY"))
        return self.one_of(
            lambda: f"to_{wanted}({part()})",
            lambda: f"row_to_json({self.random.choice(self.aliases)})::{wanted}",
            lambda: f"{wanted}_build_object('a', {part()}, 's', {part()})",
            lambda: f"{wanted}_build_array({part()}, {part()})",
            *(standard("JSON_QUERY", "WITH WRAPPER") if wanted == "jsonb" else []))

    def of_type(self, wanted: str, depth: int, wish: str = "") -> str:
        random = self.random
        if wanted in LARGE_TYPES and (depth <= 0 or random.random() < 0.25):
            return self.column(wanted, wish)
        choice = random.random() if depth > 0 else 1
        if choice < 0.1:
            return self.passed_on(wanted, depth - 1)
        if choice < 0.22:
            return self.not_allowed(wanted, depth - 1)
        if choice < 0.34 and wanted not in ("bytea", "integer"):
            return self.built(wanted, depth - 1)
        if choice < 0.56 and wanted in ("jsonb", "text", "boolean"):
            return self.chain(wanted, depth - 1)
        fitting = [each for each in self.scalars
                   if (each.result if each.result in TYPES else "text") == wanted]
        # The accelerator computes these itself, so there is more to go wrong.
        own = [each for each in fitting if re.match(OWN_FUNCTIONS, each.source)]
        function = random.choice(own if own and random.random() < 0.5 else fitting)
        return self.call(function, depth - 1) + "::text" * (function.result != wanted)

    def any(self, *types: str) -> str:
        return self.of_type(self.random.choice(types or [*TYPES, "text", "text", "jsonb"]),
                            self.random.choice([1, 1, 1, 2, 2, 3]))

    def several(self) -> str:
        return ", ".join(f"{self.any()} AS c{n}" for n in range(self.random.choice([1, 2, 3, 6])))
