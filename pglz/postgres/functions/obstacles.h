/* What stands in the way of an UPDATE that is to change nothing but how a value is stored. */
#ifndef PGLZ_POSTGRES_OBSTACLES_H
#define PGLZ_POSTGRES_OBSTACLES_H

#include "functions/table.h"

/* Why no UPDATE may set the column, or null. */
const char* why_not_updatable(Relation table, const char* column);

/* Names a trigger or rule that an UPDATE of the column may fire in this session, or is null. */
const char* fired_by_update(Relation table, const char* column);

#endif
