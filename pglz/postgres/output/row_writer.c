#include "output/row_writer.h"

#include <catalog/pg_type.h>
#include <mb/pg_wchar.h>
#include <port/pg_bswap.h>
#include <utils/bytea.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>

#include "output/wire.h"
#include "pglz/libpglz_text.h"

bool has_value_worth_writing(TupleTableSlot* row) {
  slot_getallattrs(row);
  for (int i = 0; i < row->tts_nvalid; ++i) {
    const FormData_pg_attribute* column = TupleDescAttr(row->tts_tupleDescriptor, i);
    if (column->attlen == -1 && !row->tts_isnull[i] &&
        (column->atttypid == JSONBOID || is_large(row->tts_values[i]))) {
      return true;
    }
  }
  return false;
}

RowWriter* row_writer_create(CacheUser* user, int field_count) {
  RowWriter* writer = palloc0(sizeof *writer + field_count * sizeof(Field));
  writer->user = user;
  writer->row_memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz row", ALLOCSET_DEFAULT_SIZES);
  initStringInfo(&writer->scratch);
  writer->field_count = field_count;
  return writer;
}

void field_prepare(Field* field, TupleDesc columns, int index, bool is_binary) {
  const FormData_pg_attribute* column = TupleDescAttr(columns, index);
  Oid function = InvalidOid;
  (is_binary ? getTypeBinaryOutputInfo : getTypeOutputInfo)(column->atttypid, &function,
                                                            &field->is_varlena);
  fmgr_info(function, &field->function);
  field->index = index;
  field->is_binary = is_binary;
  if (function == F_JSONB_OUT || function == F_JSONB_SEND) {
    field->kind = FIELD_JSONB;
  } else if (function == F_BYTEAOUT || function == F_BYTEASEND) {
    field->kind = FIELD_BYTEA;
  } else if (function == F_TEXTOUT || function == F_TEXTSEND || function == F_VARCHAROUT ||
             function == F_VARCHARSEND || function == F_BPCHAROUT || function == F_BPCHARSEND ||
             function == F_JSON_OUT || function == F_JSON_SEND) {
    field->kind = FIELD_TEXT;
  }
}

/* A field's bytes, before they are converted to the client's encoding. */
typedef struct Rendering {
  Whole whole;
  Bytes bytes;
  /* Whether they were appended to the buffer that was offered. */
  bool is_in_place;
  /* If not, they are converted already or need no conversion. */
  bool is_text;
} Rendering;

static bool print_into(StringInfo room, const Field* field, Rendering* rendering) {
  const Bytes value = bytes_of(rendering->whole.datum);
  const int start = room->len;
  const bool fits = field->kind == FIELD_JSONB
                        ? append_jsonb(room, value)
                        : append_bytes(room, "\\x", 2) &&
                              append_escaped(room, value, &(Escaping){.style = AS_HEX});
  rendering->bytes = (Bytes){room->data + start, room->len - start};
  rendering->is_in_place = true;
  /* The text may be about to be copied, and three at once is one more than the server has. */
  whole_release(&rendering->whole);
  return fits;
}

/* The caller releases the rendering's whole value. */
static bool render(RowWriter* writer, Field* field, Datum value, StringInfo room,
                   Rendering* rendering) {
  *rendering = (Rendering){.whole.datum = value, .is_text = true};
  const bool is_hex = field->kind == FIELD_BYTEA && !field->is_binary;
  if (field->kind == FIELD_BY_SERVER || (is_hex && bytea_output != BYTEA_OUTPUT_HEX)) {
    if (field->is_varlena) rendering->whole = whole_if_quicker(writer->user, &field->hint, value);
    rendering->is_text = !field->is_binary;
    if (field->is_binary) {
      const bytea* sent = SendFunctionCall(&field->function, rendering->whole.datum);
      rendering->bytes = bytes_of(PointerGetDatum(sent));
    } else {
      const char* text = OutputFunctionCall(&field->function, rendering->whole.datum);
      rendering->bytes = (Bytes){text, strlen(text)};
    }
    return true;
  }
  rendering->whole = whole_plain(writer->user, &field->hint, value);
  if (field->kind == FIELD_JSONB || is_hex) return print_into(room, field, rendering);
  rendering->bytes = bytes_of(rendering->whole.datum);
  rendering->is_text = field->kind == FIELD_TEXT;
  /* An output function gives a C string, so damaged text ends at a zero byte. */
  if (!field->is_binary)
    rendering->bytes.size = strnlen(rendering->bytes.data, rendering->bytes.size);
  return true;
}

static Bytes in_encoding(Bytes text, int encoding) {
  const char* converted = pg_server_to_any(text.data, (int)text.size, encoding);
  return converted == text.data ? text : (Bytes){converted, strlen(converted)};
}

static bool append_counted_field(StringInfo out, RowWriter* writer, Field* field, Datum value) {
  enum { JSONB_FORMAT_VERSION = 1 };
  const int count_at = out->len;
  uint32 count = 0;
  if (!append_bytes(out, &count, sizeof count) ||
      (field->kind == FIELD_JSONB && field->is_binary && !append_byte(out, JSONB_FORMAT_VERSION))) {
    return false;
  }
  const int start = out->len;
  Rendering rendering;
  size_t attached_size = 0;
  bool fits = render(writer, field, value, out, &rendering);
  if (fits) {
    const Bytes bytes = rendering.is_text ? in_encoding(rendering.bytes, pg_get_client_encoding())
                                          : rendering.bytes;
    const bool is_rendered = bytes.data == rendering.bytes.data;
    /* Only a value that lies plain in the row outlasts this function. */
    if (field->is_varlena && !is_toasted(value) && bytes.data == bytes_of(value).data &&
        wire_attach(bytes.data, bytes.size)) {
      attached_size = bytes.size;
    } else if (!rendering.is_in_place || !is_rendered) {
      out->len = start;
      fits = append_bytes(out, bytes.data, bytes.size);
    }
  }
  whole_release(&rendering.whole);
  count = pg_hton32(out->len - count_at - sizeof count + attached_size);
  memcpy(out->data + count_at, &count, sizeof count);
  return fits;
}

static bool is_text(Bytes bytes, const char* text) {
  return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

/* A reader would otherwise take it for a null, for the end of the data, or for several fields. */
static bool needs_quotes(Bytes given, Bytes converted, const LineFormat* format, bool is_alone) {
  const uint8_t special[] = {format->escaping.delimiter, format->escaping.quote, '\n', '\r'};
  return is_text(given, format->null_text) || (is_alone && is_text(converted, "\\.")) ||
         libpglz_text_find_any(converted.data, converted.size, special) != SIZE_MAX;
}

static bool append_line_field(StringInfo out, RowWriter* writer, Field* field, Datum value,
                              const LineFormat* format) {
  Rendering rendering;
  writer->scratch.len = 0;
  bool fits = render(writer, field, value, &writer->scratch, &rendering);
  if (fits) {
    const Escaping* escaping = &format->escaping;
    const Bytes text = in_encoding(rendering.bytes, format->encoding);
    if (escaping->style != AS_CSV) {
      fits = append_escaped(out, text, escaping);
    } else if (field->is_always_quoted ||
               needs_quotes(rendering.bytes, text, format, writer->field_count == 1)) {
      fits = append_byte(out, escaping->quote) && append_escaped(out, text, escaping) &&
             append_byte(out, escaping->quote);
    } else {
      fits = append_bytes(out, text.data, text.size);
    }
  }
  whole_release(&rendering.whole);
  return fits;
}

static bool end_row(RowWriter* writer, MemoryContext callers, bool fits) {
  MemoryContextSwitchTo(callers);
  MemoryContextReset(writer->row_memory);
  return fits;
}

bool append_counted_row(StringInfo out, RowWriter* writer, const TupleTableSlot* row) {
  const uint16 count = pg_hton16(writer->field_count);
  const int32 null_size = -1;
  MemoryContext callers = MemoryContextSwitchTo(writer->row_memory);
  bool fits = append_bytes(out, &count, sizeof count);
  for (Field* field = writer->fields; fits && field < writer->fields + writer->field_count;
       ++field) {
    fits = row->tts_isnull[field->index]
               ? append_bytes(out, &null_size, sizeof null_size)
               : append_counted_field(out, writer, field, row->tts_values[field->index]);
  }
  return end_row(writer, callers, fits && wire_message_size() < MaxAllocSize);
}

bool append_line(StringInfo out, RowWriter* writer, const TupleTableSlot* row,
                 const LineFormat* format) {
  MemoryContext callers = MemoryContextSwitchTo(writer->row_memory);
  bool fits = true;
  for (int i = 0; fits && i < writer->field_count; ++i) {
    Field* field = &writer->fields[i];
    if (row->tts_isnull[field->index]) {
      const Bytes null_text =
          in_encoding((Bytes){format->null_text, strlen(format->null_text)}, format->encoding);
      fits = append_bytes(out, null_text.data, null_text.size);
    } else {
      fits = append_line_field(out, writer, field, row->tts_values[field->index], format);
    }
    fits =
        fits && append_byte(out, i + 1 < writer->field_count ? format->escaping.delimiter : '\n');
  }
  return end_row(writer, callers, fits);
}
