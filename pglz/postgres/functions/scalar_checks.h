/* What the server's functions take for granted of the built-in types that contents.c doesn't know,
 * and that hold no other values. */
#ifndef PGLZ_POSTGRES_SCALAR_CHECKS_H
#define PGLZ_POSTGRES_SCALAR_CHECKS_H

#include "compat.h"

/* `value` is aligned, and has `size` bytes. For a type of variable size those include a plain
 * header. It returns whether the type has such a value. */
typedef bool (*ScalarCheck)(const void* value, size_t size);

/* Null if any bytes will do, or if we don't know the type. */
ScalarCheck scalar_check_of(Oid type);

#endif
