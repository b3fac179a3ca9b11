/* Whatever we can't match ourselves, such as _, is taken for a %. That lets more texts pass, and
 * never fewer, so it remains a test that can rule a text out. */
#include "reads/like_pattern.h"

static bool is_comparable(unsigned char letter, Folding folding) {
  return folding == NO_FOLDING ||
         (!IS_HIGHBIT_SET(letter) && (folding == FOLDS_ASCII || letter != 'i'));
}

bool parse_like_pattern(Bytes source, Folding folding, LikePattern* pattern) {
  if (source.size == 0 || source.size > MAX_PATTERN_SIZE) return false;
  pattern->starts_text = pattern->is_exact = true;
  pattern->part_count = 0;
  uint16 size = 0;
  bool is_in_part = false;
  for (size_t at = 0; at < source.size; ++at) {
    const bool is_escaped = source.data[at] == '\\';
    if (is_escaped && ++at == source.size) return false;
    const unsigned char given = source.data[at];
    const unsigned char letter = folding != NO_FOLDING ? pg_ascii_tolower(given) : given;
    if (letter == 0) return false;
    const bool is_wildcard = !is_escaped && (letter == '%' || letter == '_');
    if (is_wildcard || !is_comparable(letter, folding)) {
      pattern->is_exact &= is_wildcard && letter == '%';
      pattern->starts_text &= size > 0;
      is_in_part = false;
      continue;
    }
    pattern->part_count += !is_in_part;
    is_in_part = true;
    pattern->letters[size++] = (char)letter;
    pattern->ends[pattern->part_count - 1] = size;
  }
  pattern->ends_text = is_in_part;
  return true;
}
