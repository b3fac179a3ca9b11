/* The C interface to the pages of a table's file, with no server and no catalog.
 *
 * The rules of libpglz.h apply. A file is a row of equal pages. A page holds numbered items, most
 * of which are tuples; a tuple is one version of a row. Nothing here allocates, and every pointer
 * that is returned points into the caller's page. <pglz/heap.hpp> says more of each function. */
#ifndef LIBPGLZ_HEAP_H
#define LIBPGLZ_HEAP_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include "pglz/libpglz_toast.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LIBPGLZ_HEAP_MAX_PAGE_SIZE 32768
#define LIBPGLZ_HEAP_MAX_COLUMNS 1600

/* How the server that wrote a file was built. */
typedef struct libpglz_heap_format {
  size_t page_size;
  libpglz_toast_byte_order byte_order;
  size_t alignment; /* 8, or 4 on some 32-bit machines. */
} libpglz_heap_format;

/* Finds the format that most pages in `sample` have; `size` counts them. The sample starts at a
 * multiple of LIBPGLZ_HEAP_MAX_PAGE_SIZE in the file, and a megabyte is plenty. */
LIBPGLZ_API libpglz_result libpglz_heap_detect_format(const void* sample, size_t sample_size,
                                                      libpglz_heap_format* format);

/* The size of every chunk but a value's last. 0 if no server has this format. */
LIBPGLZ_API size_t libpglz_heap_chunk_size(const libpglz_heap_format* format);

/* Checks a page's header and those of its tuples. `size` is the number of its items. It may be
 * LIBPGLZ_ZEROED_PAGE, LIBPGLZ_GARBAGE_PAGE, LIBPGLZ_FOREIGN_PAGE or LIBPGLZ_TORN_PAGE. */
LIBPGLZ_API libpglz_result libpglz_heap_check_page(const void* page, size_t size,
                                                   const libpglz_heap_format* format);

/* `page_number` counts from 0 through all the table's files. `size` is the page's size if its
 * checksum is right, and 0 if it has none. */
LIBPGLZ_API libpglz_result libpglz_heap_check_checksum(const void* page, size_t size,
                                                       uint32_t page_number,
                                                       const libpglz_heap_format* format);

typedef enum libpglz_heap_state {
  LIBPGLZ_TUPLE_LIVE = 0,
  LIBPGLZ_TUPLE_DELETED = 1,
  LIBPGLZ_TUPLE_ABORTED = 2,
  LIBPGLZ_TUPLE_PROBABLY_LIVE = 3,    /* Only the commit log knows if its insertion committed, */
  LIBPGLZ_TUPLE_PROBABLY_DELETED = 4, /* or its deletion. */
  /* Only a libpglz_relation gives these, and a deleted tuple is then a row's last version. */
  LIBPGLZ_TUPLE_REPLACED = 5,
  LIBPGLZ_TUPLE_PROBABLY_REPLACED = 6,
  LIBPGLZ_TUPLE_PROBABLY_ABORTED = 7 /* The commit log has no end for its insertion. */
} libpglz_heap_state;

typedef struct libpglz_heap_tuple {
  const void* data; /* All of it, with its header. */
  size_t size;      /* 0 for an item that holds no tuple. */
  libpglz_heap_state state;
  uint32_t xmin;
  uint32_t xmax;
  size_t column_count;
} libpglz_heap_tuple;

/* Items count from 1, as in a ctid. A bad one is LIBPGLZ_DAMAGED_TUPLE. */
LIBPGLZ_API libpglz_result libpglz_heap_read_tuple(const void* page, size_t size, size_t item,
                                                   const libpglz_heap_format* format,
                                                   libpglz_heap_tuple* tuple);

/* A row of a TOAST table. */
typedef struct libpglz_heap_chunk {
  uint64_t value_id;
  size_t number;
  const void* data;
  size_t size;
} libpglz_heap_chunk;

/* LIBPGLZ_COLUMN_MISMATCH if the tuple is not one that a TOAST table could hold. */
LIBPGLZ_API libpglz_result libpglz_heap_read_chunk(const libpglz_heap_tuple* tuple,
                                                   const libpglz_heap_format* format,
                                                   libpglz_heap_chunk* chunk);

typedef enum libpglz_heap_kind {
  LIBPGLZ_KIND_OTHER = 0,
  LIBPGLZ_KIND_BOOLEAN = 1,
  LIBPGLZ_KIND_INTEGER = 2,
  LIBPGLZ_KIND_OBJECT_ID = 3,
  LIBPGLZ_KIND_NUMERIC = 4,
  LIBPGLZ_KIND_TEXT = 5,
  LIBPGLZ_KIND_NAME = 6,
  LIBPGLZ_KIND_UUID = 7,
  LIBPGLZ_KIND_DATE = 8,
  LIBPGLZ_KIND_TIMESTAMP = 9,
  LIBPGLZ_KIND_TIMESTAMPTZ = 10,
  LIBPGLZ_KIND_JSONB = 11,
  LIBPGLZ_KIND_ACCESS_LIST = 12
} libpglz_heap_kind;

typedef struct libpglz_heap_type {
  size_t size;      /* 0 if each field is a datum that tells its own. */
  size_t alignment; /* 1, 2, 4 or 8. */
  libpglz_heap_kind kind;
} libpglz_heap_type;

/* Reads a string such as "bigint, numeric(10,2), text[]"; `size` is the number of types. Give one
 * that isn't built in, and a dropped column, as attlen:attalign, such as "4:i" or "-1:d". */
LIBPGLZ_API libpglz_result libpglz_heap_parse_types(const char* list, libpglz_heap_type* types,
                                                    size_t capacity);

typedef enum libpglz_heap_presence {
  LIBPGLZ_FIELD_PRESENT = 0,
  LIBPGLZ_FIELD_NULL = 1,
  LIBPGLZ_FIELD_MISSING = 2 /* The column was added later, and its value is in the catalog. */
} libpglz_heap_presence;

typedef struct libpglz_heap_field {
  libpglz_heap_presence presence;
  const void* data; /* For a type without a fixed size, the whole datum. */
  size_t size;
} libpglz_heap_field;

/* Sets `count` fields from as many types, which are those of the table's first columns or of all.
 * With LIBPGLZ_COLUMN_MISMATCH, `size` is the column at which that showed, from 0. */
LIBPGLZ_API libpglz_result libpglz_heap_read_fields(const libpglz_heap_tuple* tuple,
                                                    const libpglz_heap_type* types, size_t count,
                                                    const libpglz_heap_format* format,
                                                    libpglz_heap_field* fields);

/* Writes a present field as the server prints it, with no final zero. With
 * LIBPGLZ_OUTPUT_TOO_SMALL, `size` is the room that it needs. */
LIBPGLZ_API libpglz_result libpglz_heap_print_field(const libpglz_heap_field* field,
                                                    const libpglz_heap_type* type,
                                                    const libpglz_heap_format* format, void* dst,
                                                    size_t capacity);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
