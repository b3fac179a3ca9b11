/* Tells where ILIKE's folding, which goes by the collation, comes to no more than that of ASCII.
 * Nothing is assumed of a collation: the server's own lower() is asked. */
#ifndef PGLZ_READS_CASE_FOLDING_H
#define PGLZ_READS_CASE_FOLDING_H

#include "reads/like_pattern.h"

typedef struct CaseFolder {
  Oid collation;
  /* A bit for each character that is known to fold into no ASCII. Null until the first. */
  uint8* plain_characters;
  MemoryContext memory;
} CaseFolder;

/* For a deterministic collation. NO_FOLDING if it doesn't even fold ASCII as usual. */
Folding ascii_folding(Oid collation);

/* Whether the characters that start in the first `size` bytes of `text` are sound, and only those
 * of ASCII fold into ASCII. The Kelvin sign is one that does so too. */
bool folds_plainly(CaseFolder* folder, Bytes text, size_t size);

#endif
