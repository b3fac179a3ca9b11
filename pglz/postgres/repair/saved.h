/* The table in which a repair saves all that it takes out of use. */
#ifndef PGLZ_POSTGRES_SAVED_H
#define PGLZ_POSTGRES_SAVED_H

#include "functions/findings.h"
#include "functions/salvage.h"

typedef struct SavedTable {
  /* Of the table that the caller named. The new one is named after it, and lies beside it. */
  const char* name;
  Oid schema;
  /* Null until something is saved. */
  Relation table;
} SavedTable;

/* One row of it. What is zero is null. */
typedef struct SavedItem {
  Relation source;
  Place place;
  const char* action;
  const char* detail;
  const char* row_text;
  Salvaged value;
  int32 piece;
} SavedItem;

void save_item(SavedTable* saved, SavedItem item);
void save_page(SavedTable* saved, Relation source, BlockNumber number, const char* page,
               const char* detail);

bytea* as_bytea(const char* bytes, size_t size);

#endif
