#include "reads/printing.h"

#include "guard.h"
#include "pglz/libpglz_jsonb.h"
#include "pglz/libpglz_text.h"
#include "value.h"

enum {
  /* Output between two checks for a cancel request: about a millisecond's work. */
  MAX_PRINTED_AT_ONCE = 1024 * 1024,
  /* Room is made for the worst case of one piece, not of the whole text. */
  ESCAPED_PIECE_SIZE = 16 * 1024,
  /* \u001f */
  LONGEST_JSON_ESCAPE = 6
};

typedef struct Printing {
  StringInfo out;
  size_t needed;
  bool has_room;
  ErrorData* caught;
} Printing;

static void expose(StringInfo out, libpglz_text_buffer* buffer) {
  buffer->data = out->data;
  buffer->size = out->len;
  buffer->capacity = Min((size_t)out->maxlen - 1, (size_t)out->len + MAX_PRINTED_AT_ONCE);
}

static void grow_or_raise(void* argument) {
  Printing* printing = argument;
  CHECK_FOR_INTERRUPTS();
  printing->has_room = reserve_text(printing->out, printing->needed);
}

static bool make_room(libpglz_text_buffer* buffer, size_t needed) {
  Printing* printing = buffer->context;
  printing->out->len = (int)buffer->size;
  printing->needed = needed;
  printing->caught = catch_error(grow_or_raise, printing);
  expose(printing->out, buffer);
  return printing->caught == NULL && printing->has_room;
}

bool append_jsonb(StringInfo out, Bytes document) {
  Printing printing = {.out = out};
  libpglz_text_buffer buffer = {.make_room = make_room, .context = &printing};
  expose(out, &buffer);
  libpglz_result result =
      libpglz_jsonb_print_into(document.data, document.size, SERVER_BYTE_ORDER, &buffer);
  if (printing.caught != NULL) ReThrowError(printing.caught);
  if (result.status == LIBPGLZ_OK) {
    out->len = (int)buffer.size;
    return true;
  }
  /* The text is too long. The server is about to print it, and trusts what it is given. */
  if (result.status == LIBPGLZ_CANCELLED) {
    result = libpglz_jsonb_validate(document.data, document.size, SERVER_BYTE_ORDER,
                                    LIBPGLZ_UNKNOWN_SIZE, NULL, NULL, NULL);
  }
  if (result.status != LIBPGLZ_OK) raise_failure(result, NULL);
  return false;
}

static size_t escape_piece(const char* text, size_t size, char* to, const Escaping* escaping) {
  switch (escaping->style) {
    case AS_JSON:
      return libpglz_text_escape_json(text, size, to);
    case AS_COPY_TEXT:
      return libpglz_text_escape_copy(text, size, to, escaping->delimiter);
    case AS_CSV:
      return libpglz_text_escape_csv(text, size, to, escaping->quote, escaping->escape);
    default:
      return libpglz_text_hex(text, size, to);
  }
}

bool append_escaped(StringInfo out, Bytes text, const Escaping* escaping) {
  const size_t growth = escaping->style == AS_JSON ? LONGEST_JSON_ESCAPE : 2;
  for (size_t at = 0; at < text.size; at += ESCAPED_PIECE_SIZE) {
    CHECK_FOR_INTERRUPTS();
    const size_t size = Min(text.size - at, (size_t)ESCAPED_PIECE_SIZE);
    if (!reserve_text(out, size * growth + LIBPGLZ_TEXT_PADDING)) return false;
    out->len += (int)escape_piece(text.data + at, size, out->data + out->len, escaping);
  }
  return true;
}

void start_text(StringInfo out, size_t value_size) {
  /* The quotes and commas of a document take about as much as its entries did, and the printer asks
   * for some room beyond its text. */
  enum { SPARE = 768 };
  out->maxlen = (int)Min(value_size + value_size / 8 + SPARE, MaxAllocSize);
  out->data = palloc(out->maxlen);
  out->len = VARHDRSZ;
  out->cursor = 0;
}

Datum finish_text(StringInfo out) {
  SET_VARSIZE(out->data, out->len);
  return PointerGetDatum(out->data);
}
