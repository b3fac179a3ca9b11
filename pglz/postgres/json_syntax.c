/* The grammar is that of RFC 8259. Like the server's type json, it doesn't ask which character a
 * \u escape stands for. In every server encoding, a byte below 128 is that ASCII character. */
#include "json_syntax.h"

#include <stdint.h>
#include <string.h>

typedef struct Scanner {
  const unsigned char* at;
  const unsigned char* end;
} Scanner;

/* At the end it gives 0, which has no place in JSON. */
static unsigned char peek(const Scanner* text) {
  return text->at < text->end ? *text->at : 0;
}

static bool take(Scanner* text, unsigned char wanted) {
  if (peek(text) != wanted) return false;
  ++text->at;
  return true;
}

static bool take_one_of(Scanner* text, const char* choices) {
  return peek(text) != 0 && strchr(choices, peek(text)) != NULL && take(text, peek(text));
}

static void skip_space(Scanner* text) {
  while (peek(text) <= ' ' &&
         (take(text, ' ') || take(text, '\n') || take(text, '\r') || take(text, '\t'))) {
  }
}

static bool take_mark(Scanner* text, unsigned char mark) {
  if (take(text, mark)) return true;
  skip_space(text);
  return take(text, mark);
}

static bool take_word(Scanner* text, const char* word) {
  const size_t size = strlen(word);
  if ((size_t)(text->end - text->at) < size || memcmp(text->at, word, size) != 0) return false;
  text->at += size;
  return true;
}

static bool take_digits(Scanner* text) {
  const unsigned char* const first = text->at;
  while (peek(text) >= '0' && peek(text) <= '9') ++text->at;
  return text->at != first;
}

static bool take_number(Scanner* text) {
  take(text, '-');
  if (!take(text, '0') && !take_digits(text)) return false;
  if (take(text, '.') && !take_digits(text)) return false;
  if (!take(text, 'e') && !take(text, 'E')) return true;
  take_one_of(text, "+-");
  return take_digits(text);
}

/* Stops at a quote, a backslash or a control character. */
static void skip_plain_characters(Scanner* text) {
  const uint64_t ones = 0x0101010101010101;
  for (uint64_t word = 0; (size_t)(text->end - text->at) >= sizeof word; text->at += sizeof word) {
    memcpy(&word, text->at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    /* A subtraction sets the high bit of the first byte that is too small. */
    const uint64_t borrows =
        (word - ' ' * ones) | ((word ^ '"' * ones) - ones) | ((word ^ '\\' * ones) - ones);
    const uint64_t found = borrows & ~word & ones << 7;
    if (found == 0) continue;
    text->at += __builtin_ctzll(found) / 8;
    return;
  }
  while (peek(text) >= ' ' && peek(text) != '"' && peek(text) != '\\') ++text->at;
}

static bool take_escape(Scanner* text) {
  enum { HEX_DIGITS = 4 };
  if (!take(text, 'u')) return take_one_of(text, "\"\\/bfnrt");
  int count = 0;
  while (count < HEX_DIGITS && take_one_of(text, "0123456789abcdefABCDEF")) ++count;
  return count == HEX_DIGITS;
}

static bool take_rest_of_string(Scanner* text) {
  do {
    skip_plain_characters(text);
    if (take(text, '"')) return true;
  } while (take(text, '\\') && take_escape(text));
  return false;
}

static bool take_scalar(Scanner* text) {
  if (take(text, '"')) return take_rest_of_string(text);
  return take_word(text, "true") || take_word(text, "false") || take_word(text, "null") ||
         take_number(text);
}

/* `levels` is how much deeper it may nest. */
static bool take_value(Scanner* text, int levels) {
  const bool is_object = take_mark(text, '{');
  if (!is_object && !take(text, '[')) return take_scalar(text);
  const unsigned char closing = is_object ? '}' : ']';
  if (levels == 0) return false;
  if (take_mark(text, closing)) return true;
  do {
    if (is_object && !(take_mark(text, '"') && take_rest_of_string(text) && take_mark(text, ':'))) {
      return false;
    }
    if (!take_value(text, levels - 1)) return false;
  } while (take_mark(text, ','));
  return take(text, closing);
}

bool is_plainly_json(const char* bytes, size_t size) {
  /* Any server has stack for this many, in its parser and here. */
  enum { MAX_LEVELS = 100 };
  Scanner text = {(const unsigned char*)bytes, (const unsigned char*)bytes + size};
  if (!take_value(&text, MAX_LEVELS)) return false;
  skip_space(&text);
  return text.at == text.end;
}
