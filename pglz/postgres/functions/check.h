/* Finds the faults of a table. */
#ifndef PGLZ_POSTGRES_CHECK_H
#define PGLZ_POSTGRES_CHECK_H

#include "functions/findings.h"

/* Checks the rows that `member` holds itself. The caller has connected to SPI, and may read all of
 * `root`, which is that table or one of its ancestors. */
void check_member(Findings* findings, Relation root, Relation member);

#endif
