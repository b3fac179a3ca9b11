/* The ways in which a function is accelerated. */
#ifndef PGLZ_ACCELERATE_READ_KIND_H
#define PGLZ_ACCELERATE_READ_KIND_H

typedef enum ReadKind {
  /* The server's function runs, on a decoded copy of some arguments. */
  READS_FIRST,
  READS_SECOND,
  READS_BOTH,
  /* Of those that are text, bytea or a document, in a function that takes any type. */
  READS_ANY,
  /* For a function that returns a row per call, and reads only in the first call. */
  READS_FIRST_ONCE,

  TEXT_LENGTH,
  TEXT_SUBSTR,
  TEXT_LEFT,
  TEXT_RIGHT,
  BYTEA_SUBSTR,

  TEXT_LIKE,
  TEXT_NOT_LIKE,
  TEXT_ILIKE,
  TEXT_NOT_ILIKE,
  TEXT_POSITION,
  BYTEA_LIKE,
  BYTEA_NOT_LIKE,
  BYTEA_POSITION,

  JSONB_PRINT,
  TO_JSON,
  JSON_AGGREGATE,
  JSON_OBJECT_AGGREGATE,
  JSON_BUILD_ARRAY,
  JSON_BUILD_OBJECT,

  JSONB_CONTAINED,
  JSONB_JSONPATH_ONCE,
  /* From here on, the first argument may come from the look-up before it in a chain. */
  JSONB_KEY,
  JSONB_KEY_TEXT,
  JSONB_ELEMENT,
  JSONB_ELEMENT_TEXT,
  JSONB_PATH,
  JSONB_PATH_TEXT,
  JSONB_EXISTS,
  JSONB_EXISTS_ANY,
  JSONB_EXISTS_ALL,
  JSONB_CONTAINS,
  JSONB_JSONPATH_EXISTS,
  JSONB_JSONPATH
} ReadKind;

#endif
