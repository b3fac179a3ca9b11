/* The verdict on one field of a table's row: that of verdict.h, and then its type's own shape. */
#ifndef PGLZ_POSTGRES_FIELD_H
#define PGLZ_POSTGRES_FIELD_H

#include "functions/table.h"
#include "verdict.h"

/* Null if the column is dropped, or if any bytes will do for it. */
Column* checked_column(Relation table, AttrNumber number);

/* A shortcut for the small values that fill most rows. False means only that it can't tell. */
bool is_plainly_sound_field(Datum datum, const Column* column, StoredValue* scratch);

/* As judge_value() and judge_open_value(). A field of fixed size isn't opened. */
Verdict judge_field(StoredValue* value, Datum datum, const Column* column);
Verdict judge_open_field(StoredValue* value, const Column* column);

/* The bytes of a field of fixed size, which may lie in `room`. */
const char* fixed_field_bytes(Datum datum, const Column* column, Datum* room);

#endif
