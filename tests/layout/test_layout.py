"""Rules about the source tree itself."""

from __future__ import annotations

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / "pglz"

# A folder may include itself, the public headers, and the folders of earlier ranks.
RANKS = [{"format"}, {"simd"}, {"decode", "encode", "text"}, {"slice"}, {"toast"},
         {"jsonb", "heap"}, {"recover"}, {"capi"}]
# The lowest folder that may use each public header. The rest hold only types.
PUBLIC_OWNERS = {
    "recover.hpp": "recover", "libpglz_recover.h": "capi",
    "heap.hpp": "heap", "libpglz_heap.h": "capi",
    "decode.hpp": "decode", "stream.hpp": "decode", "encode.hpp": "encode", "slice.hpp": "slice",
    "index.hpp": "slice", "toast.hpp": "toast", "libpglz.h": "capi", "libpglz_toast.h": "capi",
    "jsonb.hpp": "jsonb", "libpglz_jsonb.h": "capi", "libpglz_text.h": "capi",
    "pglz.hpp": "capi", "toast_reader.hpp": "toast",
}


def includes(folder: Path) -> Iterator[tuple[Path, str]]:
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".c", ".cpp", ".h", ".hpp"):
            for name in re.findall(r'^#include ["<](.+)[">]', path.read_text("utf-8"), re.M):
                yield path, name


class Layout(unittest.TestCase):
    def test_includes_point_one_way(self) -> None:
        parts = set().union(*RANKS)
        self.assertEqual({path.name for path in LIBRARY.iterdir() if path.is_dir()},
                         parts | {"include", "cli", "postgres", "python", "rust"})
        below: set[str] = set()
        for rank in RANKS:
            for part in rank:
                for path, name in includes(LIBRARY / part):
                    first, _, rest = name.partition("/")
                    used = PUBLIC_OWNERS.get(rest) if first == "pglz" else first
                    self.assertNotIn(used, (parts | {"..", "cli", "postgres"}) - below - {part},
                                     f"{path} includes {name}")
            below |= rank

    def test_users_include_only_public_headers(self) -> None:
        private = set().union(*RANKS) | {".."}
        for folder in (LIBRARY / "include", LIBRARY / "cli", LIBRARY / "postgres",
                       LIBRARY / "python", ROOT / "bench"):
            found = list(includes(folder))
            self.assertTrue(found)
            for path, name in found:
                self.assertNotIn(name.partition("/")[0], private, f"{path} includes {name}")

    def test_every_mutation_still_has_its_place(self) -> None:
        lines = (ROOT / "tests" / "mutations.tsv").read_text("utf-8").splitlines()
        for file, _, old, _ in (line.split("\t") for line in lines if not line.startswith("#")):
            self.assertEqual((LIBRARY / file).read_text("utf-8").count(old), 1, f"{file}: {old}")


if __name__ == "__main__":
    unittest.main()
