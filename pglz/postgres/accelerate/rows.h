/* Decodes the values of rows that are on their way out of the server. */
#ifndef PGLZ_ACCELERATE_ROWS_H
#define PGLZ_ACCELERATE_ROWS_H

#include "accelerate/cache.h"

#include <executor/tuptable.h>
#include <tcop/dest.h>

typedef struct RowDecoder RowDecoder;

/* For the given columns, numbered from 1, or for all if there are none. Null if none of them can be
 * toasted. It lives in the cache's memory. */
RowDecoder* row_decoder_create(ValueCache* cache, TupleDesc columns, const List* numbers);

/* Puts decoded values in the slot's array, until row_restore(). They serve only those who read that
 * array, as the server's senders do. */
void row_decode(RowDecoder* decoder, TupleTableSlot* slot);
void row_restore(RowDecoder* decoder);

/* A receiver that passes decoded rows on to `next`. It lasts until the next call. */
DestReceiver* row_decoding_receiver(RowDecoder* decoder, DestReceiver* next);

/* A receiver that stands before another. */
typedef struct Relay {
  DestReceiver receiver;
  DestReceiver* next;
} Relay;

/* It passes on all but the rows, which `receive` gets. */
void relay_init(Relay* relay, DestReceiver* next, bool (*receive)(TupleTableSlot*, DestReceiver*));

#endif
