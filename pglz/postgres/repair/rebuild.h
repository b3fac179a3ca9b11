/* Copies what is sound of a table to new files. */
#ifndef PGLZ_POSTGRES_REBUILD_H
#define PGLZ_POSTGRES_REBUILD_H

#include "repair/saved.h"

/* Takes the table open and locked against all others, and closes it. */
void rebuild_table(SavedTable* saved, Relation table);

__attribute__((noreturn)) void refuse_unknown_status(Relation table, const Place* place,
                                                     const char* detail);

#endif
