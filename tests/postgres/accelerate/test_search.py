"""LIKE, ILIKE and strpos, with every kind of pattern and collation."""

from collations import create_collations, turkish_locale
from documents import literal
from fixture import AcceleratorTest, store_in_every_form
from sessions import TRUST
from wire import errors, fields

KELVIN = "\u212a"
# No pattern but a wildcard matches it.
FILLER = "0123456789 " * 230
WORDS = ["kiss", "KISS", f"{KELVIN}iss", "kİss", "kıss", "KIſS", "ki\u0307ss", "kiß", "kiSs kiss",
         "kis kkiss", "a%b_c\\d", "é", "É", "e\u0301", "ΟΔΟΣ", "οδος", "ǅ", "ﬃ", "Ⱥ", "I\u0300",
         "語😀", "@[`{", "x" * 70 + "y"]
TURKISH_WORDS = ["kiss", "KISS", "kİss", "kıss", "é", "É", "a%b_c\\d", "ÿß"]
PARTS = ["kiss", "KISS", "k", "ki", "i", "I", "ı", "İ", "iss", "ss", "é", "É", "e", "s k", "y",
         "k_ss", "k__ss", "k%s", "ss%ki", "_é", "\\%", "b\\_", "\\\\", "\\k\\i", "_", "", "`", "[",
         "x" * 33 + "Y", "9 k", "s0"]
FOREIGN_PARTS = [KELVIN, "σ", "ς", "ǆ", "ffi", "ⱥ", "語_", "\u0307"]
PATTERNS = ["", "%", "_%", "kiss", "kiss%", "KI%", "%kiss", "%SS", "%s_", "0%9 ", "0%kiss%9 ",
            "%kiss%kiss%", "%%kiss%%", "_123%", "%\\", "\\", "kiss\\", "%kiss\\", "%kiss%\\",
            "%absent%\\", "%absent\\", "0\\"]


class Search(AcceleratorTest):
    def store(self, words: list[str]) -> None:
        """Each word alone, and at the start, in the middle or at the end of a long text."""
        texts = [text for number, word in enumerate(words) for text in [
            word, FILLER + word if number % 2 else word + FILLER,
            FILLER[:1984 + number] + word + FILLER]]
        texts += ["", FILLER, FILLER + "kiss", "kiss" + FILLER]
        store_in_every_form(self.stock, "texts", {"t": "text"}, map(literal, texts), each=False)

    def search(self, collations: list[str], parts: list[str]) -> None:
        answers = set()
        for collation in collations:
            t = f"t COLLATE {collation}"
            with self.subTest(collation):
                for pattern in [*(f"%{part}%" for part in parts), *PATTERNS]:
                    for operator in "LIKE", "ILIKE":
                        reply = self.same(f"SELECT array_agg({t} {operator} {literal(pattern)}) "
                                          "FROM texts")
                        answers.add(reply[1].body)
                each = f"FROM texts, unnest(ARRAY[{', '.join(map(literal, parts))}]) p"
                for read in f"strpos({t}, p)", f"{t} NOT ILIKE '%' || p || '%'":
                    self.same(f"SELECT array_agg({read}) {each}")
        self.assertGreater(len(answers), len(parts) / 2)

    def test_collations(self) -> None:
        self.same(TRUST)
        self.store(WORDS)
        self.search(create_collations(self.stock), PARTS + FOREIGN_PARTS)

    def test_a_nondeterministic_collation(self) -> None:
        """From version 18 the server takes it, but needs minutes unless a match comes early."""
        if errors(self.stock.exchange("CREATE COLLATION any_case (provider = icu, "
                                      "locale = 'und-u-ks-level1', deterministic = false)")):
            self.skipTest("the server has no ICU")
        store_in_every_form(self.stock, "early", {"t": "text"}, (
            literal(word + FILLER) for word in ["kiss", "KISS", "kíss", f"{KELVIN}iss"]))
        for read in ["{} LIKE '%kiss%'", "{} LIKE 'kiss%'", "{} ILIKE '%kiss%'",
                     "strpos({}, 'kiss')"]:
            self.same(f"SELECT {read.format('t COLLATE any_case')} FROM early")

    def test_turkish_by_default_in_a_single_byte_encoding(self) -> None:
        locale = turkish_locale("LATIN5")
        self.in_database("latin5", f"ENCODING LATIN5 LC_CTYPE '{locale}'")
        self.store(TURKISH_WORDS)
        self.assertEqual(self.stock.value("SELECT lower('İ')"), "i")
        self.search(['"default"', *create_collations(self.stock)[:4]], PARTS)

    def test_turkish_by_default_in_unicode(self) -> None:
        databases = {"libc": f"LC_CTYPE '{turkish_locale('UTF8')}'"}
        if self.version >= 15 and self.stock.rows("SELECT FROM pg_collation "
                                                  "WHERE collname = 'und-x-icu'"):
            databases["icu"] = "LOCALE_PROVIDER icu ICU_LOCALE tr"
        for name, options in databases.items():
            self.in_database(name, options)
            self.store(TURKISH_WORDS)
            self.assertEqual(self.stock.value("SELECT lower('I')"), "ı")
            self.search(['"default"'], PARTS)

    def test_a_match_must_start_at_a_character(self) -> None:
        """In EUC_JP the bytes of いあ are A4 A4 A4 A2, and those of い stand in their middle."""
        self.in_database("japanese", "ENCODING EUC_JP")
        self.store(["いあ", "イあ", "あい", "ｱイ", "イ" * 40 + "あ", "Ａ", "ａ"])
        self.search(['"default"'], ["い", "あ", "イ", "ぅ", "_あ", "ａ", "イあ"])

    def test_a_word_at_every_place(self) -> None:
        """Across the borders of vectors, of chunks, and of the pieces that are decoded at once."""
        places = [*range(70), *(2**bits - back for bits in range(11, 18) for back in (1, 3, 5))]
        store_in_every_form(self.stock, "places", {"t": "text", "b": "bytea"}, (
            f"{text}, ({text})::bytea" for place in places for text in [
                f"left(repeat('wor ord ', 17000), {place}) || 'word' || repeat('é', 1500)",
                f"repeat('é', 1500) || 'word' || repeat('w', {place % 70})"]), each=False)
        for setting in "RESET ALL", TRUST:
            self.same(setting)
            for read in ["t LIKE '%word%'", "t ILIKE '%WORD%'", "strpos(t, 'word')",
                         "t LIKE '%word'", "t LIKE '%wordw%w'", "t NOT LIKE '%wordy%'",
                         "b LIKE '%word%'", "b NOT LIKE '%d_\\251%'", "strpos(t, '')",
                         "position('word'::bytea IN b)", "position('\\xa9'::bytea IN b)",
                         "t LIKE '%w!ord%' ESCAPE '!'", "t LIKE t", "strpos(t, t)",
                         "t::varchar LIKE ANY ('{%x%,%word%}')", "t::bpchar LIKE '%word%'"]:
                with self.subTest(read):
                    self.succeeds(f"SELECT array_agg({read}) FROM places")

    def test_bytes_that_text_cannot_hold(self) -> None:
        store_in_every_form(self.stock, "bytes", {"b": "bytea"}, (
            f"'{FILLER}'::bytea || '\\x{tail}'" for tail in ["00", "00ff5c", "ff0025", "5c5f"]))
        for pattern in "250025", "2500ff25", "25ff", "255c25", "255c5c", "25005f25", "25ff5c":
            self.same(f"SELECT b LIKE '\\x{pattern}', position('\\x{pattern[2:]}' IN b) FROM bytes")

    def test_a_collation_that_cannot_be_chosen(self) -> None:
        self.stock.rows('CREATE TABLE torn AS SELECT t COLLATE "C" AS t, \'%a%\' COLLATE "POSIX" '
                        "AS p FROM pglz")
        for read in "t LIKE p", "strpos(t, p)":
            self.same(f"SELECT {read} FROM torn")
        self.assertTrue(errors(self.same("SELECT t ILIKE p FROM torn")))

    def test_a_pattern_too_deep_for_the_stack(self) -> None:
        query = "SELECT t LIKE repeat('% ', {}) || '%' FROM pglz"
        self.same("SET max_stack_depth = '100kB'")
        self.assertEqual(fields(self.succeeds(query.format(50))[1].body), ["t"])
        self.assertIn("54001", "".join(errors(self.same(query.format(15000)))))
