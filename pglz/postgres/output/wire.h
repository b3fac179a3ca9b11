/* Sends rows to the client from a buffer in which they are written in place.
 *
 * The server copies a row into a buffer of 8 KB, and makes a system call each time that is full.
 * Ours goes to the socket as it is, and in larger pieces. From the first use until the statement's
 * last message, we stand between the server and its socket, so that all messages keep their order.
 */
#ifndef PGLZ_OUTPUT_WIRE_H
#define PGLZ_OUTPUT_WIRE_H

#include "compat.h"

#include <lib/stringinfo.h>

/* The protocol's names for the messages that matter here. */
enum { ROW_DESCRIPTION = 'T', DATA_ROW = 'D', COPY_DATA = 'd' };

/* False if there is no client, or if another module stands before the socket. */
bool wire_is_available(void);

/* The buffer, to which the caller appends the message's contents. Null if the wire isn't available,
 * or if a message is being written already. */
StringInfo wire_begin_message(char type);

/* Adds bytes to the message without copying them. They must last until it ends. False if they are
 * too few for that to pay, or if the message has such bytes already. */
bool wire_attach(const char* bytes, size_t size);

/* Of the contents so far. */
size_t wire_message_size(void);

void wire_end_message(void);
void wire_discard_message(void);

/* Whether more rows of the statement may follow a message of this type. */
bool is_within_result(char type);

/* Sees each message of the server's first, up to the statement's last, and returns true to drop it.
 * It may send messages itself, and then sees those too. */
typedef bool (*MessageFilter)(char type, size_t size);

/* The wire must be available. */
void wire_set_filter(MessageFilter filter);

#endif
