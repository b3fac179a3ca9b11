/* A pattern of LIKE or ILIKE, as the literal parts that a text must have, in their order. */
#ifndef PGLZ_READS_LIKE_PATTERN_H
#define PGLZ_READS_LIKE_PATTERN_H

#include "reads/printing.h"

/* A longer one is left to the server, whose stack may be too small for it. */
enum { MAX_PATTERN_SIZE = 512 };

typedef struct LikePattern {
  /* Whether the first part must start the text, and the last must end it. */
  bool starts_text;
  bool ends_text;
  /* If not, a text that has the parts still needn't match. */
  bool is_exact;
  int part_count;
  /* Part i is `letters` from ends[i - 1] to ends[i]. None is empty. */
  uint16 ends[MAX_PATTERN_SIZE / 2 + 1];
  char letters[MAX_PATTERN_SIZE];
} LikePattern;

typedef enum Folding {
  NO_FOLDING,
  /* The parts are in lower case, and hold only ASCII. */
  FOLDS_ASCII,
  /* Nor do they hold the letter i, which Turkish folds in its own way. */
  FOLDS_ASCII_BUT_I
} Folding;

/* False if it is too long, or ends in its escape, which is an error only if matching gets there. */
bool parse_like_pattern(Bytes source, Folding folding, LikePattern* pattern);

static inline Bytes pattern_part(const LikePattern* pattern, int index) {
  const size_t begin = index > 0 ? pattern->ends[index - 1] : 0;
  return (Bytes){pattern->letters + begin, pattern->ends[index] - begin};
}

#endif
