/* A restore checks each foreign key, and fails at a row whose referenced row is lost. */
#ifndef PGLZ_POSTGRES_FOREIGN_KEYS_H
#define PGLZ_POSTGRES_FOREIGN_KEYS_H

#include "compat.h"

/* Warns of each foreign key that refers to one of the tables, and no longer holds. */
void warn_of_dangling_keys(const List* tables);

#endif
