/* Cuts text in multibyte encodings, where characters have to be counted. */
#ifndef PGLZ_POSTGRES_CHARACTERS_H
#define PGLZ_POSTGRES_CHARACTERS_H

#include "value.h"

/* Up to `count` characters of a pglz value, after the first `skip`. It decodes from the start, and
 * keeps only what it returns. */
text* slice_characters(Value* value, size_t skip, size_t count);

/* The last `count` characters of a value in UTF-8, which alone can be counted backwards. */
text* last_utf8_characters(Value* value, size_t count);

#endif
