"""Containment, keys and JSON paths, on documents of every shape."""

import json

from documents import literal
from fixture import AcceleratorTest, store_in_every_form
from sessions import TRUST
from wire import errors

PADDING = "padding " * 400
MEMBERS = ["1", "1.0", '"x"', "null", "true", "[]", "{}", "[1, 2]", '["x", [1]]', '{"b": 1}',
           '{"b": {"c": "x"}, "c": null}', '[{"b": 1}, {"b": [2, {"c": 3}]}]', '[[{"b": 1}]]',
           '{"b": "2001-02-03"}', f'{{"b": [1], "long": "{PADDING}"}}']
DOCUMENTS = [*(f'{{"a": {member}, "é": 2, "": 3, "padding": "{PADDING}"}}' for member in MEMBERS),
             f'{{"0": "{PADDING}", "a": {{"b": 1}}}}', f'{{"padding": "{PADDING}"}}',
             f'["a", 1, {{"a": {{"b": 1}}}}, [{{"a": 2}}], "{PADDING}"]', f'"{PADDING}"',
             "1" * 5000, '"a"', json.dumps({f"k{n}": {"a": n} for n in range(200)})]
CONTAINED = [*(f'{{"a": {member}}}' for member in MEMBERS), "{}", "[]", '"a"', '["a"]', "1",
             '[{"a": {}}]', '{"a": 1, "é": 2.00}', '{"a": 1, "absent": 1}', '{"a": [[]]}',
             '{"a": [{"b": []}]}', '{"k31": {}, "k32": {"a": 32}, "k199": {}}', f'"{PADDING}"']
KEYS = ["{}", "{a}", "{NULL}", "{a,NULL}", "{a,absent}", '{"",é,a,a}', "{{a},{b}}", "{k32,k199}"]
PATHS = ["$", "$.a", "$.a.b", "$.a.b.c", "$.absent", '$."é"', '$.""', "$.a[*]", "$.a[0].b",
         "$.a[last]", "$.a.*", "$.**.b", "$.a.**{1}", "$[*].a", "$.a.size()", "$.a.type()",
         "$.a.keyvalue()", "$.a.b.keyvalue().id", "$.a.double()", "$.a.b.datetime()", "$.k32.a",
         "$.a ? (@.b == 1)", "$.a ? (@ < $.é)", "$.a ? (exists($.padding))", "$.a ? (@ == $x)",
         "$.a[$.é - 2]", "$.a ? (@ == $absent)", "$.a == 1", "$.a.b > 0 && $.é == 2", "$.a + $.é",
         "-$.a", "1 / ($.a - 1)", "exists($.a.b)", "($.a.b == 1) is unknown", "$ ? (@.a == 1).é",
         '$.a starts with "x"', '$.a like_regex "^x"', "$x", "$.a == $.*"]
# Gives each row's answer or its error, which would otherwise end the query.
ANSWERS = """
CREATE FUNCTION answers(read text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
  RETURN QUERY EXECUTE format('SELECT (%s)::text FROM documents', read);
EXCEPTION WHEN OTHERS THEN
  FOR id IN 1..(SELECT count(*) FROM documents) LOOP
    BEGIN
      RETURN QUERY EXECUTE format('SELECT (%s)::text FROM documents WHERE id = %s', read, id);
    EXCEPTION WHEN OTHERS THEN
      RETURN NEXT SQLSTATE || ' ' || SQLERRM;
    END;
  END LOOP;
END $$"""


class Documents(AcceleratorTest):
    @classmethod
    def prepare(cls, owner) -> None:
        store_in_every_form(owner, "documents", {"d": "jsonb"}, map(literal, DOCUMENTS * 2),
                            each=False)
        owner.rows(ANSWERS)

    def compare(self, reads: list[str]) -> None:
        for number, read in enumerate(reads):
            self.same(TRUST if number % 3 else "RESET ALL")
            with self.subTest(read[:100]):
                # Class 42 is a mistake in the query, but for a variable that a path lacks.
                self.assertNotRegex(str(self.succeeds(f"SELECT answers({literal(read)})")),
                                    "42(601|883|725) ")

    def test_containment(self) -> None:
        self.compare([read.format(literal(each)) for each in CONTAINED
                      for read in ["d @> {}", "{} <@ d", "d <@ {}", "d -> 'a' @> {}"]])
        self.succeeds("SELECT array_agg(x.d @> y.d) FROM documents x, documents y")

    def test_keys(self) -> None:
        self.compare([f"{document} {operator} '{keys}'" for keys in KEYS
                      for operator in ["?|", "?&"] for document in ["d", "d -> 'a'"]])

    def test_paths(self) -> None:
        reads = ["d @? {}", "d @@ {}", "jsonb_path_query_array(d, {}, '{{\"x\": 1}}')",
                 "jsonb_path_exists(d, {})", "jsonb_path_query(d, {}, '{{\"x\": 1}}', true)",
                 "jsonb_path_query_first_tz(d, {})", "jsonb_path_match(d, {}, '{{\"x\": 1}}')"]
        self.compare([read.format(literal(f"{mode} {path}")) for path in PATHS
                      for mode in ["lax", "strict"] for read in reads])
        self.assertTrue(errors(self.same("SELECT jsonb_path_exists(d, '$.a', '1') FROM documents")))
        self.succeeds(f"SELECT d @? p::jsonpath FROM documents, unnest(ARRAY{PATHS[:12]}) p")

    def test_the_functions_of_the_standard(self) -> None:
        if self.version < 17:
            self.skipTest("the server lacks them")
        reads = ["JSON_EXISTS(d, {} PASSING 1 AS x)", "JSON_EXISTS(d, {} ERROR ON ERROR)",
                 "JSON_VALUE(d, {} RETURNING integer DEFAULT -1 ON EMPTY DEFAULT -2 ON ERROR)",
                 "JSON_VALUE(d, {} ERROR ON ERROR)", "JSON_QUERY(d, {} WITH CONDITIONAL WRAPPER)",
                 "JSON_QUERY(d, {} RETURNING text OMIT QUOTES ERROR ON EMPTY)"]
        self.compare([read.format(literal(f"{mode} {path}")) for path in PATHS
                      for mode in ["lax", "strict"] for read in reads])
