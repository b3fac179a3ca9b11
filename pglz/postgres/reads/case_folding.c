#include "reads/case_folding.h"

#include <mb/pg_wchar.h>
#include <utils/builtins.h>

#include "pglz/libpglz_text.h"

/* Nearly all text lies in Unicode's first two planes. Other characters are asked about each time.
 */
enum { REMEMBERED_CHARACTERS = 0x20000, BYTES_BETWEEN_CHECKS = 64 * 1024 };

static Bytes lower_case(Bytes text, Oid collation) {
  const Datum given = PointerGetDatum(cstring_to_text_with_len(text.data, (int)text.size));
  return bytes_of(DirectFunctionCall1Coll(lower, collation, given));
}

static bool folds_to(const char* capitals, const char* expected, Oid collation) {
  const Bytes folded = lower_case((Bytes){capitals, strlen(capitals)}, collation);
  return folded.size == strlen(expected) && memcmp(folded.data, expected, folded.size) == 0;
}

Folding ascii_folding(Oid collation) {
  if (!folds_to("ABCDEFGHJKLMNOPQRSTUVWXYZ", "abcdefghjklmnopqrstuvwxyz", collation)) {
    return NO_FOLDING;
  }
  return folds_to("I", "i", collation) ? FOLDS_ASCII : FOLDS_ASCII_BUT_I;
}

static bool folds_outside_ascii(const CaseFolder* folder, Bytes character) {
  MemoryContext scratch =
      AllocSetContextCreate(CurrentMemoryContext, "pglz folding", ALLOCSET_SMALL_SIZES);
  MemoryContext callers = MemoryContextSwitchTo(scratch);
  const Bytes folded = lower_case(character, folder->collation);
  bool outside = folded.size > 0;
  for (size_t i = 0; i < folded.size; ++i) outside &= IS_HIGHBIT_SET(folded.data[i]) != 0;
  MemoryContextSwitchTo(callers);
  MemoryContextDelete(scratch);
  return outside;
}

static uint32 number_of(Bytes character, int encoding) {
  if (encoding == PG_UTF8) return utf8_to_unicode((const unsigned char*)character.data);
  uint32 number = 0;
  for (size_t i = 0; i < character.size; ++i) {
    number = number << BITS_PER_BYTE | (uint8)character.data[i];
  }
  return number;
}

static bool is_plain(CaseFolder* folder, Bytes character, int encoding) {
  const uint32 number = number_of(character, encoding);
  if (number >= REMEMBERED_CHARACTERS) return folds_outside_ascii(folder, character);
  if (folder->plain_characters == NULL) {
    folder->plain_characters =
        MemoryContextAllocZero(folder->memory, REMEMBERED_CHARACTERS / BITS_PER_BYTE);
  }
  uint8* known = &folder->plain_characters[number / BITS_PER_BYTE];
  const uint8 bit = 1 << number % BITS_PER_BYTE;
  if ((*known & bit) == 0 && folds_outside_ascii(folder, character)) *known |= bit;
  return (*known & bit) != 0;
}

bool folds_plainly(CaseFolder* folder, Bytes text, size_t size) {
  const int encoding = GetDatabaseEncoding();
  for (size_t at = 0; at < size;) {
    CHECK_FOR_INTERRUPTS();
    for (const size_t end = Min(size, at + BYTES_BETWEEN_CHECKS); at < end;) {
      if (text.data[at] == 0) return false;
      if (!IS_HIGHBIT_SET(text.data[at])) {
        at += libpglz_text_ascii_size(text.data + at, end - at);
        continue;
      }
      const int length = pg_encoding_verifymbchar(encoding, text.data + at, (int)(text.size - at));
      if (length <= 0 || !is_plain(folder, (Bytes){text.data + at, length}, encoding)) return false;
      at += length;
    }
  }
  return true;
}
