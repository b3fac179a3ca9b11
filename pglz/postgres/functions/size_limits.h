/* Finds the values that fit their page or an index entry only as they are stored now. A dump holds
 * plain values, which the restoring server compresses in its own way, or not at all. */
#ifndef PGLZ_POSTGRES_SIZE_LIMITS_H
#define PGLZ_POSTGRES_SIZE_LIMITS_H

#include "functions/findings.h"

/* The limits that the table's rows have to meet. Most tables have none that compression affects. */
List* size_limits(Relation table);

/* Reports each compressed or external value among a row's `fields` that helps it to meet one. */
void check_size_limits(Findings* findings, const List* limits, Place place, const Datum* fields,
                       const bool* nulls);

/* Reports a row whose `columns` are too large for pg_dump together, though none is by itself. */
void check_dumped_size(Findings* findings, const List* columns, Place place, const Datum* fields,
                       const bool* nulls);

#endif
