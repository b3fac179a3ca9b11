/* The server hops from each character to the next, which is a chain of dependent loads. The library
 * counts with vectors, wherever that is sure to land where the hops would: in ASCII, and in UTF-8
 * whose characters have the lengths that they announce. */
#include "characters.h"

#include <lib/stringinfo.h>
#include <mb/pg_wchar.h>

#include "pglz/libpglz_text.h"

enum {
  MAX_UTF8_SIZE = 4,
  /* Fewer bytes than this aren't worth a call of the decoder. */
  MIN_VIEW = 64,
  /* Bytes between two checks for a cancel request. */
  MAX_VIEW = 1024 * 1024
};

bool is_multibyte(void) {
  return pg_database_encoding_max_length() > 1;
}

/* Whether it is a later byte of a UTF-8 character. */
static bool continues(uint8 byte) {
  return (byte & 0xc0) == 0x80;
}

/* Passes up to `count` of the characters that start in `bytes`, and adds them to the cursor's
 * count. Returns their size, which is beyond `size` if the last of them goes on. */
static size_t pass_characters(TextCursor* cursor, const uint8* bytes, size_t size, size_t count) {
  const int encoding = GetDatabaseEncoding();
  size_t left = count;
  size_t at = 0;
  while (left > 0 && at < size) {
    size_t passed = 0;
    if (encoding == PG_UTF8) {
      passed = left;
      at += libpglz_text_skip_utf8(bytes + at, size - at, &passed);
    } else if (!IS_HIGHBIT_SET(bytes[at])) {
      passed = libpglz_text_ascii_size(bytes + at, Min(size - at, left));
      at += passed;
    }
    if (passed == 0) {
      cursor->met_oddity |= bytes[at] == 0;
      at += pg_encoding_mblen(encoding, (const char*)bytes + at);
      passed = 1;
    }
    left -= passed;
  }
  cursor->characters_passed += count - left;
  return at;
}

/* Adds what it passes to `taken`, unless that is null. */
static bool advance(TextCursor* cursor, size_t count, StringInfo taken) {
  StoredValue* value = cursor->value;
  const size_t raw_size = value->header.raw_size;
  const size_t goal = cursor->characters_passed + Min(count, raw_size);
  /* The rest of a character that began in the last view. */
  size_t owed = 0;
  while (cursor->offset < raw_size && (owed > 0 || cursor->characters_passed < goal)) {
    const size_t left = goal - cursor->characters_passed;
    /* Most text has few long characters, so a sixteenth more usually ends it in one view. */
    size_t size = 0;
    const char* bytes = value_view(value, cursor->offset, left + left / 16 + MIN_VIEW, &size);
    if (bytes == NULL) return false;
    size = Min(size, (size_t)MAX_VIEW);
    if (owed < size) owed += pass_characters(cursor, (const uint8*)bytes + owed, size - owed, left);

    const size_t passed = Min(owed, size);
    if (taken != NULL) appendBinaryStringInfo(taken, bytes, (int)passed);
    cursor->offset += passed;
    owed -= passed;
  }
  cursor->met_oddity |= owed > 0;
  return cursor->offset < raw_size || value_check_end(value);
}

bool text_skip(TextCursor* cursor, size_t count) {
  return advance(cursor, count, NULL);
}

Span substr_span(int32 start, int32 count) {
  const int64 begin = Max(start, 1) - 1;
  const int64 end = (int64)start - 1 + count;
  return (Span){begin, Max(end - begin, 0)};
}

text* text_cut(TextCursor* cursor, Span span) {
  StringInfoData taken;
  initStringInfo(&taken);
  appendStringInfoSpaces(&taken, VARHDRSZ);
  const bool may_have_any = span.length > 0 && span.begin < cursor->value->header.raw_size;
  if (may_have_any && !(text_skip(cursor, span.begin) && advance(cursor, span.length, &taken))) {
    return NULL;
  }
  SET_VARSIZE(taken.data, taken.len);
  return (text*)taken.data;
}

/* Cuts `suffix` to its last `count` characters. False if it has fewer. */
static bool keep_last(TextCursor* cursor, text* suffix, size_t count) {
  uint8* bytes = (uint8*)VARDATA(suffix);
  const size_t end = VARSIZE(suffix) - VARHDRSZ;
  size_t begin = end;
  size_t found = 0;
  while (begin > 0 && found < count) found += !continues(bytes[--begin]);
  const size_t size = end - begin;
  memmove(bytes, bytes + begin, size);
  SET_VARSIZE(suffix, VARHDRSZ + size);

  TextCursor check = {0};
  const bool regular = pass_characters(&check, bytes, size, found) == size;
  cursor->met_oddity = !regular || check.met_oddity || check.characters_passed != found;
  return found == count;
}

text* text_take_last(TextCursor* cursor, size_t count) {
  const size_t raw_size = cursor->value->header.raw_size;
  count = Min(count, raw_size);
  /* Each byte more may have to be traced further back, so first bet on nearly all ASCII. */
  const size_t sizes[] = {Min(count + count / 8, raw_size), Min(count * MAX_UTF8_SIZE, raw_size)};
  text* suffix = value_slice(cursor->value, raw_size - sizes[0], sizes[0]);
  if (suffix == NULL || keep_last(cursor, suffix, count) || sizes[1] == sizes[0]) return suffix;
  suffix = value_slice(cursor->value, raw_size - sizes[1], sizes[1]);
  if (suffix != NULL) keep_last(cursor, suffix, count);
  return suffix;
}
