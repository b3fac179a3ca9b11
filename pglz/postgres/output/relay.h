/* A receiver of rows that stands before another. */
#ifndef PGLZ_OUTPUT_RELAY_H
#define PGLZ_OUTPUT_RELAY_H

#include "compat.h"

#include <tcop/dest.h>

typedef struct Relay {
  DestReceiver receiver;
  DestReceiver* next;
} Relay;

/* It passes on all but the rows, which `receive` gets. */
DestReceiver* relay_init(Relay* relay, DestReceiver* next,
                         bool (*receive)(TupleTableSlot*, DestReceiver*));

#endif
