/* What is left of a value. */
#ifndef PGLZ_POSTGRES_SALVAGE_H
#define PGLZ_POSTGRES_SALVAGE_H

#include "value.h"

typedef struct Salvaged {
  const bytea* bytes;
  /* Each is an int4multirange. */
  Datum unknown;
  Datum suspect;
} Salvaged;

/* The value is open, and its header is sound. */
Salvaged salvage_value(StoredValue* value);

#endif
