/* Estimates what a column would take with each way to compress it. */
#ifndef PGLZ_POSTGRES_SAMPLE_H
#define PGLZ_POSTGRES_SAMPLE_H

#include "functions/table.h"

typedef enum Way { AS_BALANCED, AS_BEST, AS_LZ4, WAY_COUNT } Way;

/* Of rewriting the whole column in one way. */
typedef struct Outcome {
  double size;
  /* The rows that would change, and the new size of their values. */
  double changed_rows;
  double changed_size;
  double seconds;
} Outcome;

typedef struct Estimate {
  /* These two count values of the sample. The rest is for the whole table. */
  int64 measured;
  int64 damaged;
  double rows;
  double pages;
  double raw_size;
  double size;
  /* Of that, the bytes that are lz4 already, and those that lie in the rows themselves. */
  double size_in_lz4;
  double inline_size;
  Outcome outcomes[WAY_COUNT];
} Estimate;

bool server_has_lz4(void);

/* The caller has connected to SPI. */
Estimate estimate_column(Relation table, const Column* column);

#endif
