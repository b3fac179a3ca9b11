/* A value that is searched, and decoded only as far as the search goes. */
#ifndef PGLZ_READS_HAYSTACK_H
#define PGLZ_READS_HAYSTACK_H

#include "accelerate/whole.h"
#include "reads/printing.h"

typedef struct Haystack {
  /* The start of the value that is decoded so far. It may move when it grows. */
  Bytes known;
  size_t size;
  /* Once this is set no search finds anything, and the call must be left to the server. */
  bool is_damaged;
  Whole whole;
} Haystack;

Haystack haystack_open(CacheUser* user, CacheHint* hint, Datum datum);
void haystack_close(Haystack* haystack);

/* Whether it has `size` bytes, which are then known. */
bool haystack_reaches(Haystack* haystack, size_t size);

/* The first place of `word` that lies within [from, end), or SIZE_MAX. */
size_t haystack_find(Haystack* haystack, size_t from, size_t end, Bytes word, bool folds);

#endif
