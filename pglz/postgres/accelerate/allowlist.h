/* The built-in functions that are accelerated, and how. */
#ifndef PGLZ_ACCELERATE_ALLOWLIST_H
#define PGLZ_ACCELERATE_ALLOWLIST_H

#include "compat.h"

typedef enum ReadKind {
  /* The server's function runs, on a decoded copy of some arguments. */
  READS_FIRST,
  READS_SECOND,
  READS_BOTH,
  /* The same for a function that returns a row per call, and reads only in the first call. */
  READS_FIRST_ONCE,

  /* We compute the result. */
  TEXT_LENGTH,
  TEXT_SUBSTR,
  TEXT_LEFT,
  TEXT_RIGHT,
  BYTEA_SUBSTR,

  JSONB_KEY,
  JSONB_KEY_TEXT,
  JSONB_ELEMENT,
  JSONB_ELEMENT_TEXT,
  JSONB_PATH,
  JSONB_PATH_TEXT,
  JSONB_EXISTS
} ReadKind;

static inline bool is_jsonb_lookup(ReadKind kind) {
  return kind >= JSONB_KEY;
}

/* False for a function that is left alone. */
bool allowed_kind(const FmgrInfo* function, ReadKind* kind);

#endif
