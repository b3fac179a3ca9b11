#include "output/wire.h"

/* With these, the next header would need OpenSSL's and Kerberos's, for a struct that we only pass
 * on. */
#undef ENABLE_GSS
#undef USE_OPENSSL
#include <libpq/libpq.h>

#include <dlfcn.h>
#include <port/pg_bswap.h>
#include <tcop/tcopprot.h>
#include <utils/memutils.h>

enum {
  /* The type, and a length that counts itself. */
  HEADER_SIZE = 1 + sizeof(uint32),
  /* Rows are collected up to this size, which the CPU's cache and a socket's buffer both hold. */
  BATCH_SIZE = 64 * 1024,
  /* Fewer bytes go through the server's buffer, and share a system call with what is around them.
   */
  MIN_DIRECT_SIZE = 24 * 1024,
  /* A larger buffer is not kept for the next statement. */
  MAX_SPARE_SIZE = 256 * 1024
};

static struct {
  /* Null unless we stand before them. */
  const PQcommMethods* servers;
  PQcommMethods own;
  MessageFilter filter;
  /* Up to `sent` it has gone out, and up to `complete` it has whole messages. */
  StringInfoData buffer;
  int sent;
  int complete;
  /* These belong in the message that is being written, at that place of the buffer. */
  const char* attached;
  size_t attached_size;
  int attached_at;
  /* As in the server, a message that comes in the middle of a write is dropped. */
  bool is_sending;
} wire;

static void give_up_connection(void) {
  ClientConnectionLost = true;
  InterruptPending = true;
}

static void write_to_socket(const char* bytes, size_t size) {
  if (ClientConnectionLost || wire.servers->flush() != 0) return;
  while (size > 0) {
    const ssize_t written = secure_write(MyProcPort, unconstify(char*, bytes), size);
    if (written > 0) {
      bytes += written;
      size -= written;
    } else if (errno != EINTR) {
      ereport(COMMERROR, errcode_for_socket_access(), errmsg("could not send data to client: %m"));
      give_up_connection();
      return;
    }
  }
}

static void pass_to_server(const char* bytes, const char* end) {
  while (bytes < end) {
    uint32 length = 0;
    memcpy(&length, bytes + 1, sizeof length);
    const size_t size = pg_ntoh32(length) - sizeof length;
    wire.servers->putmessage(bytes[0], bytes + HEADER_SIZE, size);
    bytes += HEADER_SIZE + size;
  }
}

/* A message that is being written stays where it is. */
static void send_complete_messages(void) {
  if (wire.sent == wire.complete) return;
  char* bytes = wire.buffer.data + wire.sent;
  const size_t size = wire.complete - wire.sent;
  wire.sent = wire.complete;
  wire.is_sending = true;
  if (size >= MIN_DIRECT_SIZE) {
    write_to_socket(bytes, size);
  } else {
    pass_to_server(bytes, bytes + size);
  }
  wire.is_sending = false;
  if (wire.buffer.len == wire.complete) wire.buffer.len = wire.sent = wire.complete = 0;
}

static void step_aside(void) {
  PqCommMethods = wire.servers;
  wire.servers = NULL;
  wire.filter = NULL;
  wire.buffer.len = wire.sent = wire.complete = 0;
  if (wire.buffer.maxlen > MAX_SPARE_SIZE) {
    pfree(wire.buffer.data);
    wire.buffer = (StringInfoData){0};
  }
}

bool is_within_result(char type) {
  enum { NOTICE_RESPONSE = 'N', NOTIFICATION = 'A', PARAMETER_STATUS = 'S' };
  return type == DATA_ROW || type == COPY_DATA || type == ROW_DESCRIPTION ||
         type == NOTICE_RESPONSE || type == NOTIFICATION || type == PARAMETER_STATUS;
}

static int put_message(char type, const char* contents, size_t size) {
  if (wire.is_sending || (wire.filter != NULL && wire.filter(type, size))) return 0;
  /* The server's small rows join ours, so that they don't break the batch. */
  StringInfo buffer = (type == DATA_ROW || type == COPY_DATA) && size < MIN_DIRECT_SIZE
                          ? wire_begin_message(type)
                          : NULL;
  if (buffer != NULL) {
    appendBinaryStringInfoNT(buffer, contents, (int)size);
    wire_end_message();
    return 0;
  }
  const PQcommMethods* servers = wire.servers;
  send_complete_messages();
  if (!is_within_result(type)) step_aside();
  return servers->putmessage(type, contents, size);
}

static int flush(void) {
  if (wire.is_sending) return 0;
  send_complete_messages();
  return wire.servers->flush();
}

/* After an error. If that came in the middle of a write, the client has half a message. */
static void reset(void) {
  if (wire.is_sending) give_up_connection();
  wire.is_sending = false;
  wire.servers->comm_reset();
}

static const void* program_of(const void* address) {
  Dl_info found;
  return dladdr(address, &found) != 0 ? found.dli_fbase : NULL;
}

bool wire_is_available(void) {
  static const PQcommMethods* socket_methods;
  if (whereToSendOutput != DestRemote || MyProcPort == NULL) return false;
  if (socket_methods == NULL && program_of(PqCommMethods) == program_of(&PqCommMethods)) {
    socket_methods = PqCommMethods;
  }
  return PqCommMethods == socket_methods || PqCommMethods == &wire.own;
}

static void step_in(void) {
  if (wire.servers != NULL) return;
  if (wire.buffer.data == NULL) {
    static MemoryContext memory;
    if (memory == NULL) {
      memory = AllocSetContextCreate(TopMemoryContext, "pglz wire", ALLOCSET_SMALL_SIZES);
    }
    MemoryContext callers = MemoryContextSwitchTo(memory);
    initStringInfo(&wire.buffer);
    MemoryContextSwitchTo(callers);
  }
  wire.servers = PqCommMethods;
  wire.own = *PqCommMethods;
  wire.own.putmessage = put_message;
  wire.own.flush = flush;
  wire.own.comm_reset = reset;
  PqCommMethods = &wire.own;
}

StringInfo wire_begin_message(char type) {
  if (wire.buffer.len != wire.complete || !wire_is_available()) return NULL;
  step_in();
  wire.attached_size = 0;
  const char header[HEADER_SIZE] = {type};
  appendBinaryStringInfoNT(&wire.buffer, header, HEADER_SIZE);
  return &wire.buffer;
}

bool wire_attach(const char* bytes, size_t size) {
  if (size < MAX_SPARE_SIZE || wire.attached_size != 0) return false;
  wire.attached = bytes;
  wire.attached_size = size;
  wire.attached_at = wire.buffer.len;
  return true;
}

size_t wire_message_size(void) {
  return wire.buffer.len - wire.complete - HEADER_SIZE + wire.attached_size;
}

static void send_around_attachment(void) {
  const char* data = wire.buffer.data;
  wire.is_sending = true;
  write_to_socket(data + wire.sent, wire.attached_at - wire.sent);
  write_to_socket(wire.attached, wire.attached_size);
  write_to_socket(data + wire.attached_at, wire.buffer.len - wire.attached_at);
  wire.is_sending = false;
  wire.buffer.len = wire.sent = wire.complete = 0;
}

void wire_end_message(void) {
  const uint32 length = pg_hton32(wire_message_size() + sizeof length);
  memcpy(wire.buffer.data + wire.complete + 1, &length, sizeof length);
  wire.complete = wire.buffer.len;
  if (wire.attached_size != 0) {
    send_around_attachment();
  } else if (wire.complete >= BATCH_SIZE) {
    send_complete_messages();
  }
}

void wire_discard_message(void) {
  wire.buffer.len = wire.complete;
  /* It was too large, and the server is about to need as much. */
  send_complete_messages();
  wire.buffer.len = wire.sent = wire.complete = 0;
  wire.buffer.maxlen = Min(wire.buffer.maxlen, MAX_SPARE_SIZE);
  wire.buffer.data = repalloc(wire.buffer.data, wire.buffer.maxlen);
}

void wire_set_filter(MessageFilter filter) {
  step_in();
  wire.filter = filter;
}
