/* The library's reader of a table's files, with its failures turned into the server's messages. */
#ifndef PGLZ_POSTGRES_RELATION_FILES_H
#define PGLZ_POSTGRES_RELATION_FILES_H

#include "value.h"

#include "pglz/libpglz_recover.h"

typedef struct RelationFiles {
  libpglz_relation* relation;
  const char* path;
  libpglz_heap_format format;
  /* Catches the errors of the library's callbacks. */
  StoredValue* value;
  size_t zeroed_pages;
} RelationFiles;

/* In the memory of `value`. Returns null, or else why no page in the files is a table's. A file
 * that can't be read, or that is from another kind of machine, is an error. */
const char* files_open(RelationFiles* files, const char* path, const char* xact_folder,
                       StoredValue* value);

typedef struct FoundTuple {
  uint32 block;
  size_t item;
  /* Null, or why a page can't be read. There is then no tuple. */
  const char* fault;
  libpglz_heap_tuple tuple;
} FoundTuple;

/* Scans the files. False at their end. */
bool files_next(RelationFiles* files, FoundTuple* found);

/* False if the page has no such item. The tuple's size is 0 if the item is empty. */
bool files_read(RelationFiles* files, uint32 block, size_t item, libpglz_heap_tuple* tuple);

/* After a scan, tells of what may have made it miss tuples. */
void files_report(const RelationFiles* files);

#endif
