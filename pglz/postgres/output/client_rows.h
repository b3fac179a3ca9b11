/* The rows of a query, on their way to the client. */
#ifndef PGLZ_OUTPUT_CLIENT_ROWS_H
#define PGLZ_OUTPUT_CLIENT_ROWS_H

#include "output/relay.h"

#include <utils/portal.h>

#include "output/row_writer.h"

/* Start with all zeros. */
typedef struct ClientRows {
  /* First, so that the receiver is this. */
  Relay relay;
  CacheUser* user;
  MemoryContext memory;
  Portal portal;
  /* Made for the first row that gains, and for its columns. */
  RowWriter* writer;
  TupleDesc columns;
} ClientRows;

/* Whether it is the server's own sender of rows, and no other module's. */
bool is_servers_sender(const DestReceiver* receiver);

bool has_varlena_column(TupleDesc columns);

/* A receiver that sends the rows that gain, and passes the others to the portal's `sender`. What it
 * needs is allocated in `memory`. */
DestReceiver* client_rows_receiver(ClientRows* rows, DestReceiver* sender, Portal portal,
                                   CacheUser* user, MemoryContext memory);

#endif
