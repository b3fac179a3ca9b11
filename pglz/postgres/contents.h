/* What a type asks of a value's bytes, for the value to be dumped and restored. */
#ifndef PGLZ_POSTGRES_CONTENTS_H
#define PGLZ_POSTGRES_CONTENTS_H

#include "value.h"

#include <utils/memutils.h>

#define NOT_KNOWN SIZE_MAX

typedef enum ContentKind {
  /* Types whose structure we don't know. */
  ANY_BYTES,
  BYTEA_CONTENT,
  TEXT_CONTENT,
  JSON_CONTENT,
  XML_CONTENT,
  JSONB_CONTENT
} ContentKind;

typedef struct ContentRule {
  /* Of the value or, if it is an array, of its elements. */
  ContentKind kind;
  /* The limit of varchar(n) or char(n). */
  size_t max_characters;
  /* Invalid unless it is an array. */
  Oid element_type;
  int16 element_size;
  char element_alignment;
} ContentRule;

/* Looks through domains. */
ContentRule content_rule(Oid type, int32 modifier);

typedef struct Flaw {
  /* Null if there is none. */
  const char* description;
  /* In the value, or NOT_KNOWN. For text that stops decoding, where the valid part ends. */
  size_t position;
  /* The server itself can write such a value, so it is no proof of damage. */
  bool is_intact;
} Flaw;

/* Checks as much of the open value as decodes. Text takes fixed memory, and the rest the value's.
 */
Flaw find_flaw(StoredValue* value, const ContentRule* rule);

/* The most that pg_dump can print of a row, and the least that a value of this size takes of it. */
#define MAX_DUMPED_SIZE (MaxAllocSize - 2)
size_t least_dumped_size(const ContentRule* rule, size_t raw_size);

/* A shortcut for the small values that fill most rows. False means only that it can't tell. */
bool is_plainly_sound(Datum datum, const ContentRule* rule);

#endif
