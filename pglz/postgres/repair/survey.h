/* Looks at a table's files themselves. The server's buffers hide what is wrong with a page that was
 * read earlier, and its errors don't tell a page that is garbage from one that is out of reach. */
#ifndef PGLZ_POSTGRES_SURVEY_H
#define PGLZ_POSTGRES_SURVEY_H

#include "repair/saved.h"

/* Whether the server would refuse any of its files or pages. A page that is being written meanwhile
 * may look so. */
bool has_bad_pages(Relation table);

/* Saves each page that the server would refuse. Raises an error where sound rows may lie behind the
 * fault. The caller has locked everyone else out. */
void save_bad_pages(SavedTable* saved, Relation table);

/* Raises an error unless the page, whose read failed with `fault`, is garbage on disk. */
void require_garbage_page(Relation table, BlockNumber number, const char* fault);

/* The error of a repair that can't prove damage. It undoes the whole call. */
__attribute__((noreturn)) void refuse_repair(Relation table, const char* reason, const char* hint);

#endif
