/* What takes the place of a row's lost values, so that its sound ones can stay in the table. */
#ifndef PGLZ_POSTGRES_STAND_INS_H
#define PGLZ_POSTGRES_STAND_INS_H

#include "functions/table.h"

/* Puts null, an empty value, or the value of its generated column in each field that is `lost`.
 * Returns false, and changes no field, if a restore would accept no such row. */
bool find_stand_ins(Relation table, const bool* lost, Datum* fields, bool* nulls);

#endif
