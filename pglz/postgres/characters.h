/* Counts and cuts text in multibyte encodings, as the server does: by each character's first byte.
 * Every function returns false or null after a failure of the value. */
#ifndef PGLZ_POSTGRES_CHARACTERS_H
#define PGLZ_POSTGRES_CHARACTERS_H

#include "value.h"

/* A place in a value, between two characters. Start with all zeros but the value. */
typedef struct TextCursor {
  StoredValue* value;
  size_t offset;
  size_t characters_passed;
  /* Whether it has passed a zero byte or a cut character. Only damaged text has those, and servers
   * differ in what they make of them. */
  bool met_oddity;
} TextCursor;

bool is_multibyte(void);

/* Moves past `count` characters, or to the end. There it gives the verdict of a whole read. */
bool text_skip(TextCursor* cursor, size_t count);

/* Characters or bytes, counted from 0. */
typedef struct Span {
  size_t begin;
  size_t length;
} Span;

/* For a slice that ends within this many, setting up a reader costs more than it saves. */
enum { SHORT_PREFIX = 256 };

/* What substr() means by a start and a count, which isn't negative. */
Span substr_span(int32 start, int32 count);

/* These characters, counted from the cursor on. */
text* text_cut(TextCursor* cursor, Span span);

/* The last `count` characters, in UTF-8, which alone can be counted backwards. */
text* text_take_last(TextCursor* cursor, size_t count);

#endif
