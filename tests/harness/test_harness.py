"""Runs the corpus harness, and the scripts that read its JSON, as a user would."""

import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

BIN = Path(os.environ["BIN"])
SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"

# Two 8 KB values and a rest whose size faults.cpp knows.
TEXT_SIZE = 2 * 8192 + 1500

Outcome = subprocess.CompletedProcess[str]


def text() -> bytes:
    words = [b"heap ", b"tuple ", b"page ", b"the ", b"of ", b"checkpoint ", b"toast\n"]
    return b"".join(random.Random(1).choices(words, k=TEXT_SIZE))[:TEXT_SIZE]


class HarnessTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("text", text())

    def write(self, name: str, contents: bytes) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(contents)

    def run_program(self, *command: str | Path, status: int = 0, fault: str = "") -> Outcome:
        outcome = subprocess.run(command, cwd=self.folder, env={**os.environ, "FAULT": fault},
                                 capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(outcome.returncode, status, outcome.stderr)
        return outcome

    def harness(self, *arguments: str, status: int = 0) -> Outcome:
        return self.run_program(BIN / "pglz-harness", "--rounds", "1", *arguments, status=status)

    def script(self, name: str, *arguments: str, status: int = 0) -> Outcome:
        return self.run_program(sys.executable, SCRIPTS / name, *arguments, status=status)

    def report(self, *arguments: str) -> Any:
        return json.loads(self.harness("--json", "-", *arguments).stdout)

    def test_tables_fit_the_page_and_agree_with_the_json(self) -> None:
        self.write("a-name-that-is-far-too-long-for-the-first-column-of-a-table", bytes(5000))
        outcome = self.harness("--full", "--json", "out.json", ".")
        self.assertLessEqual(max(map(len, outcome.stdout.splitlines())), 100)
        self.assertIn("No mismatches.", outcome.stdout)
        self.assertIn("[1/2]", outcome.stderr)

        tables = json.loads((self.folder / "out.json").read_text())["tables"]
        self.assertLessEqual({"check", "decode-tiny", "kernels", "slices"}, set(tables))
        for name, table in tables.items():
            self.assertEqual(table["title"] in outcome.stdout, not name.startswith("summary-"))
            self.assertEqual([len(row["values"]) for row in table["rows"]],
                             [len(table["columns"])] * 2)
        sizes = tables["compress-size-whole"]
        percentages = [row["values"][0] for row in sizes["rows"]]
        self.assertAlmostEqual(sizes["columns"][0]["geometric_mean"], math.prod(percentages) ** 0.5)
        self.assertEqual(sizes["columns"][0]["worst_file"], "text")
        self.assertEqual(sizes["columns"][1]["heading"], "postgres")
        self.assertEqual(sizes["columns"][1]["worst"], 1)

    def test_the_default_report_is_one_screen_and_agrees_with_the_json(self) -> None:
        for n in range(30):
            self.write(f"many/{n}", text()[n:n + 300 + 10 * n])
        lines = self.harness("many").stdout.splitlines()
        self.assertLessEqual(len(lines), 25)
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertRegex(lines[-1], "^No mismatches. .* 13350 bytes")

        self.write("zeros", bytes(5000))
        output = self.harness("--json", "out.json", "text", "zeros").stdout
        self.assertLessEqual(len(output.splitlines()), 25)
        tables = json.loads((self.folder / "out.json").read_text())["tables"]
        self.assertIn("kernels", tables)
        for i, name in enumerate(("pglz postgres", "pglz fast", "pglz balanced", "pglz best", "LZ4",
                                  "zstd 3"), start=1):
            (line,) = (line for line in output.splitlines() if line.startswith(name))
            shown = [float(cell.strip("()")) for cell in line.removeprefix(name).split()]
            expected = [tables[f"summary-{what}"]["columns"][i][key]
                        for what in ("size", "compress", "decode", "prefix", "middle", "suffix")
                        for key in ("geometric_mean", "worst")]
            for actual, wanted in zip(shown, expected, strict=True):
                self.assertAlmostEqual(actual, wanted, delta=0.006 + wanted / 100)
        ratios = tables["summary-ratios"]
        for column in ratios["columns"]:
            shown_ratio = re.search(rf"(?m)^{column['heading']}, times {column['subheading']} +"
                                    rf"(\S+) \(\S+ on {column['worst_file']}\)$", output)
            assert shown_ratio, output
            self.assertAlmostEqual(float(shown_ratio[1]), column["geometric_mean"],
                                   delta=0.006 + column["geometric_mean"] / 100)
        for place, what, ours in ((0, "compress", 2), (1, "decode", 1), (4, "prefix", 1)):
            speeds = tables[f"summary-{what}"]["rows"][0]["values"]
            self.assertAlmostEqual(ratios["rows"][0]["values"][place], speeds[ours] / speeds[5])
        self.assertEqual(tables["summary-size"]["rows"][0]["values"][3],
                         tables["compress-size-whole"]["rows"][0]["values"][3])

    def test_the_kernels_section_names_its_worst_case(self) -> None:
        self.write("zeros", bytes(5000))
        output = self.harness("-s", "kernels", "--json", "out.json", "text", "zeros").stdout
        columns = json.loads((self.folder / "out.json").read_text())["tables"]["kernels"]["columns"]
        worst = min(columns, key=lambda column: column["worst"])
        self.assertIn(": {heading} {subheading}, on {worst_file}\n".format(**worst), output)

    def test_short_reads_are_timed_on_thousands_of_distinct_values(self) -> None:
        outcome = self.run_program(BIN / "faulty-harness", "-r", "1", "-s", "summary", "text",
                                   fault="list-prefixes")
        self.assertGreater(len(set(re.findall("prefix of .*", outcome.stderr))), 2900)

    def test_each_value_of_a_column_is_compressed_alone(self) -> None:
        noise = random.Random(1).randbytes(1000)
        for n in range(3):
            self.write(f"table/noise/{n}", noise)
            self.write(f"table/words/{n}", text()[:1500 + n * 1000])
        report = self.report("--columns", "table")
        tables = report["tables"]
        self.assertEqual(report["row_kind"], "column")
        self.assertEqual([(row["file"], row["values"][0]) for row in tables["check"]["rows"]],
                         [("noise", 3000), ("words", 7500)])
        self.assertEqual(tables["summary-size"]["rows"][0]["values"][0], 100)
        self.assertEqual(tables["summary-size"]["columns"][0]["worst_file"], "noise")
        self.assertIn("decode-2k", tables)

        decoding = tables["decode-whole"]
        names = [column["subheading"] for column in decoding["columns"]]
        speeds = decoding["rows"][1]["values"]
        self.assertAlmostEqual(speeds[names.index("x LZ4")], speeds[1] / speeds[names.index("LZ4")])
        self.assertIn("2 columns", self.harness("-c", "table/noise/", "table/words").stdout)

        self.write("table/words/1", text()[:1500])
        self.write("table/words/0", text())
        outcome = self.run_program(BIN / "faulty-harness", "-c", "table", status=1,
                                   fault="last-value")
        self.assertIn("MISMATCH in table/words/1 at offset 1234:", outcome.stdout)

    def test_options_choose_sections_kernel_and_size(self) -> None:
        report = self.report("--sections", "2019,decode", "--kernel", "careful", "text")
        self.assertEqual(set(report["tables"]),
                         {"2019", "decode-whole", "decode-8k", "decode-2k", "decode-tiny"})
        columns = [column["subheading"] for column in report["tables"]["decode-8k"]["columns"]]
        self.assertIn("careful", columns)
        self.assertNotIn("portable", columns)

        self.write("large", bytes(3 << 20))
        row = self.report("-s", "check", "--limit", "1", "large")["tables"]["check"]["rows"][0]
        self.assertEqual(row["values"][0], 1 << 20)

    def test_wrong_arguments_are_refused(self) -> None:
        for arguments in (["-s", "nonsense"], ["-k", "nonsense"], ["-l", "0"], ["--nonsense"],
                          ["--json", "missing/out.json"], ["--json", "text"],
                          ["--columns", "-s", "slices"]):
            with self.subTest(arguments):
                self.assertEqual(self.harness(*arguments, "text", status=2).stdout, "")
        self.assertEqual((self.folder / "text").read_bytes(), text())
        (self.folder / "nothing").mkdir()
        self.assertIn("no files", self.harness("nothing", status=2).stderr)

    def test_empty_tiny_and_incompressible_files(self) -> None:
        self.write("odd/empty", b"")
        self.write("odd/one-byte", b"x")
        self.write("odd/random", random.Random(1).randbytes(9000))
        output = self.harness("--full", "odd").stdout
        self.assertIn("Skipped odd/empty: empty", output)
        self.assertRegex(output, r"random \* +incompressible")
        self.assertNotRegex(output, r"\b(nan|inf)\b")
        self.assertRegex(self.harness("odd/random").stdout, r"\nLZ4 +1\.000 +[0-9.]+ +- +- +- +-\n")

    def test_unreadable_files_are_named_and_the_rest_still_run(self) -> None:
        os.mkfifo(self.folder / "pipe")
        (self.folder / "dangling").symlink_to("nowhere")
        (self.folder / "loop").symlink_to(".")
        with open(self.folder / "huge", "wb") as huge:
            huge.truncate(1 << 30)
        expected = ["missing: No such file", "dangling: No such file", "pipe: not a regular file",
                    "huge: over PostgreSQL's 1 GB limit"]
        if os.geteuid() != 0:
            (self.folder / "secret").touch(mode=0)
            expected.append("secret: Permission denied")
        output = self.harness("-s", "check", "missing", ".", status=2).stdout
        for message in expected:
            self.assertIn(message, output)
        self.assertRegex(output, rf"text \* +{TEXT_SIZE} ")

    def test_odd_names(self) -> None:
        names = ["-dash", "two words", 'quote"', "new\nline", "\x1b[2J", "naïve", "%s%n"]
        for name in [*names, os.fsdecode(b"latin-\xe9")]:
            self.write(f"odd/{name}", b"a" * 100)
        output = self.harness("-s", "check", "odd").stdout
        for shown in ("new?line", "?[2J", "naïve", "latin-?", "%s%n"):
            self.assertIn(shown, output)
        rows = self.report("-s", "check", "odd")["tables"]["check"]["rows"]
        self.assertEqual({row["file"] for row in rows}, {*names, "latin-\ufffd"})

    def test_a_mismatch_names_file_and_offset(self) -> None:
        for fault, section, message in (
            ("kernel-byte", "check", "1234: kernel portable"),
            ("kernel-byte", "decode", "1234: kernel portable"),
            ("last-value", "check", f"{2 * 8192 + 1234}: kernel careful .*8 KB values"),
            ("no-output", "decode", "0: kernel"),
            ("false-error", "check", "0: kernel careful .*reported a failure"),
            ("postgres-byte", "check", "1234: PostgreSQL's decoder"),
            ("postgres-byte", "compress", "1234: the stream of"),
            ("other-stream", "check", r"\d+: level postgres doesn't write PostgreSQL's bytes"),
            ("suffix-byte", "check", f"{TEXT_SIZE - 1}: decompress_suffix"),
            ("suffix-byte", "summary", f"{TEXT_SIZE - 1}: decompress_suffix"),
            ("no-output", "summary", "0: decoding"),
            ("suffix-byte", "slices", r"\d+: decompress_suffix"),
        ):
            with self.subTest(fault=fault, section=section):
                outcome = self.run_program(BIN / "faulty-harness", "-r", "1", "-s", section, "text",
                                           status=1, fault=fault)
                for output in (outcome.stdout, outcome.stderr):
                    self.assertRegex(output, f"MISMATCH in text at offset {message}")
                self.assertNotIn("No mismatches", outcome.stdout)

    def test_markdown_and_plot(self) -> None:
        self.harness("-s", "compress", "--json", "out.json", "text")
        table = self.script("tables", "out.json", "-t", "compress-size-whole").stdout
        self.assertRegex(table, r"\| text \| [0-9.]+ \| 1\.000 \|")
        self.assertIn(table, self.script("tables", "out.json").stdout)
        self.assertIn("slices", self.script("tables", "out.json", "-t", "slices", status=1).stderr)

        page = "a\n<!-- table: compress-size-whole -->\n{}<!-- end -->\n" \
               "b\n<!-- table: slices -->\nkept\n<!-- end -->\n"
        self.write("page.md", page.format("stale\n").encode())
        self.script("tables", "out.json", "--update", "page.md")
        self.assertEqual((self.folder / "page.md").read_text(), page.format(table))

        plot = ElementTree.fromstring(self.script("plot", "out.json").stdout)
        self.assertEqual(len(plot.findall("{*}circle")), 9)
        self.assertIn("pglz balanced", [label.text for label in plot.findall("{*}text")])

    def test_the_generated_corpus(self) -> None:
        self.run_program(SCRIPTS.parent / "corpus/generate", "corpus", "1")
        files = {path.name: path.read_bytes() for path in (self.folder / "corpus").iterdir()}
        self.assertEqual([len(contents) for contents in files.values()], [1 << 20] * 7)
        self.assertEqual(files["wal-pgbench"][:2], files["wal-initdb"][:2])
        for name, contents in files.items():
            self.assertLess(contents.count(0), len(contents) * 0.9, name)
        self.run_program(SCRIPTS.parent / "corpus/generate", "corpus", status=2)

    def test_a_throwaway_cluster_is_removed_after_a_failure(self) -> None:
        command = 'echo "$PGDATA"; psql -XAt -c "SHOW work_mem" -c "SHOW listen_addresses"; exit 7'
        outcome = self.run_program(SCRIPTS / "with-postgres", "-c", "work_mem=7MB",
                                   "sh", "-c", command, status=7)
        data, *settings = outcome.stdout.splitlines()
        self.assertEqual(settings, ["7MB", ""])
        self.assertFalse(Path(data).parent.exists())


if __name__ == "__main__":
    unittest.main()
