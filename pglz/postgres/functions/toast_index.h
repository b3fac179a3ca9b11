/* The server follows a B-tree's links without counting. Where damage has made them a loop, a search
 * takes all memory, or spins and can't be cancelled. */
#ifndef PGLZ_POSTGRES_TOAST_INDEX_H
#define PGLZ_POSTGRES_TOAST_INDEX_H

#include "compat.h"

/* Why the index of this TOAST table must not be searched, or null. It reads each page of the index
 * once. A page that can't be read is no such reason, since a search stops there with an error. */
const char* toast_index_hazard(Oid toast_table);

#endif
