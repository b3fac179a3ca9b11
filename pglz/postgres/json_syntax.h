/* A quick check of JSON text, several times as fast as the server's parser. */
#ifndef PGLZ_POSTGRES_JSON_SYNTAX_H
#define PGLZ_POSTGRES_JSON_SYNTAX_H

#include <stdbool.h>
#include <stddef.h>

/* True only if the server accepts the text as json. False leaves that open: it is also the answer
 * for deep nesting. The text must be valid in the server's encoding. */
bool is_plainly_json(const char* bytes, size_t size);

#endif
