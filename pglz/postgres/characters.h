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

/* The same, and returns those characters. */
text* text_take(TextCursor* cursor, size_t count);

/* The last `count` characters, in UTF-8, which alone can be counted backwards. */
text* text_take_last(TextCursor* cursor, size_t count);

#endif
