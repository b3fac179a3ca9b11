#include "contents.h"

#include <access/tupmacs.h>
#include <catalog/pg_type.h>
#include <mb/pg_wchar.h>
#include <miscadmin.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>

#include "guard.h"
#include "json_syntax.h"
#include "pglz/libpglz_jsonb.h"

/* Parsing takes at most some 400 bytes of stack for each level, and a server has at least 100 KB.
 */
enum { ALWAYS_RESTORABLE_DEPTH = 200 };

static const Flaw no_flaw = {NULL, NOT_KNOWN, false};

static ContentKind kind_of(Oid type) {
  if (type == TEXTOID || type == VARCHAROID || type == BPCHAROID) return TEXT_CONTENT;
  if (type == BYTEAOID) return BYTEA_CONTENT;
  if (type == JSONOID) return JSON_CONTENT;
  if (type == XMLOID) return XML_CONTENT;
  return type == JSONBOID ? JSONB_CONTENT : ANY_BYTES;
}

ContentRule content_rule(Oid type, int32 modifier) {
  ContentRule rule = {.max_characters = SIZE_MAX};
  type = getBaseTypeAndTypmod(type, &modifier);
  rule.element_type = get_element_type(type);
  if (OidIsValid(rule.element_type)) {
    bool by_value = false;
    get_typlenbyvalalign(rule.element_type, &rule.element_size, &by_value, &rule.element_alignment);
    type = getBaseTypeAndTypmod(rule.element_type, &modifier);
  }
  /* An array of C strings, which no table can have. */
  if (rule.element_size < -1) rule.element_type = InvalidOid;
  rule.kind = kind_of(type);
  if (rule.kind == TEXT_CONTENT && modifier >= (int32)VARHDRSZ) {
    rule.max_characters = modifier - VARHDRSZ;
  }
  return rule;
}

static bool takes_any_bytes(const ContentRule* rule) {
  return rule->kind == ANY_BYTES || rule->kind == BYTEA_CONTENT;
}

static size_t valid_text_size(const char* bytes, size_t size) {
  return pg_encoding_verifymbstr(GetDatabaseEncoding(), bytes, (int)size);
}

static Flaw invalid_text_at(size_t position) {
  return (Flaw){psprintf("the text is not valid in encoding %s", GetDatabaseEncodingName()),
                position, false};
}

static const Flaw too_long = {"the text is longer than its type allows", NOT_KNOWN, true};
static const Flaw too_large = {"pg_dump can't print the value, as its text would pass 1 GB",
                               NOT_KNOWN, true};

size_t least_dumped_size(const ContentRule* rule, size_t raw_size) {
  if (OidIsValid(rule->element_type) || rule->kind == ANY_BYTES || rule->kind == JSONB_CONTENT) {
    return 0;
  }
  /* COPY doubles the backslash that comes before the hex digits. */
  return rule->kind == BYTEA_CONTENT ? strlen("\\\\x") + 2 * raw_size : raw_size;
}

/* The bytes that COPY writes as two: the backslash, and the controls from backspace to return. */
static size_t count_escapes(const char* bytes, size_t size) {
  size_t count = 0;
  for (size_t i = 0; i < size; ++i)
    count += bytes[i] == '\\' || (bytes[i] >= '\b' && bytes[i] <= '\r');
  return count;
}

static Flaw check_streamed_text(StoredValue* value, const ContentRule* rule) {
  const size_t raw_size = value->header.raw_size;
  /* A character that a piece has cut, and then what follows it. */
  char joined[2 * MAX_MULTIBYTE_CHAR_LEN];
  size_t held = 0;
  size_t characters = 0;
  size_t escapes = 0;
  for (size_t offset = 0; offset < raw_size;) {
    size_t size = 0;
    const char* bytes = value_view(value, offset, held > 0 ? 1 : raw_size, &size);
    if (bytes == NULL) return (Flaw){NULL, offset - held, false};
    offset += size;
    if (held > 0) {
      joined[held] = bytes[0];
      bytes = joined;
      size = held + 1;
    }
    const size_t valid = valid_text_size(bytes, size);
    if (raw_size > rule->max_characters) characters += pg_mbstrlen_with_len(bytes, (int)valid);
    if (raw_size > MAX_DUMPED_SIZE / 2) escapes += count_escapes(bytes, valid);
    held = size - valid;
    if (held >= MAX_MULTIBYTE_CHAR_LEN || (held > 0 && offset == raw_size)) {
      return invalid_text_at(offset - held);
    }
    memmove(joined, bytes + valid, held);
  }
  if (raw_size + escapes > MAX_DUMPED_SIZE) return too_large;
  return characters > rule->max_characters ? too_long : no_flaw;
}

/* The server's own parsers, for what only they can tell. */
typedef struct Parse {
  ContentKind kind;
  const char* bytes;
  size_t size;
} Parse;

static void parse(void* argument) {
  const Parse* job = argument;
  text* datum = cstring_to_text_with_len(job->bytes, (int)job->size);
  if (job->kind == XML_CONTENT) {
    if (!DatumGetBool(DirectFunctionCall1(xml_is_well_formed_content, PointerGetDatum(datum)))) {
      ereport(ERROR, errcode(ERRCODE_INVALID_XML_CONTENT), errmsg("invalid XML content"));
    }
  } else if (job->kind == JSON_CONTENT) {
    DirectFunctionCall1(json_in, CStringGetDatum(text_to_cstring(datum)));
  } else {
    DirectFunctionCall1(jsonb_in, DirectFunctionCall1(jsonb_out, PointerGetDatum(datum)));
  }
}

static Flaw check_by_parsing(ContentKind kind, const char* bytes, size_t size) {
  Parse job = {kind, bytes, size};
  const ErrorData* error = run_guarded(parse, &job);
  if (error == NULL) return no_flaw;
  /* Only bad json can't have been written so: XML can be built that its parser refuses, and any
   * other error is one of the server's limits. */
  const bool is_bad_json =
      kind == JSON_CONTENT && ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_DATA_EXCEPTION;
  return (Flaw){psprintf("a restore would fail: %s", error->message), NOT_KNOWN, !is_bad_json};
}

static bool accept_text(void* refused, const char* bytes, size_t size) {
  *(bool*)refused = valid_text_size(bytes, size) != size;
  return !*(bool*)refused;
}

static Flaw check_jsonb(StoredValue* value, const char* bytes, size_t size) {
  bool bad_text = false;
  libpglz_result result =
      libpglz_jsonb_validate(bytes, size, SERVER_BYTE_ORDER, ALWAYS_RESTORABLE_DEPTH, accept_text,
                             &bad_text, &value->cancel);
  const bool deep = result.status == LIBPGLZ_TOO_LARGE;
  if (deep) {
    result = libpglz_jsonb_validate(bytes, size, SERVER_BYTE_ORDER, LIBPGLZ_UNKNOWN_SIZE,
                                    accept_text, &bad_text, &value->cancel);
  }
  if (value_ok(value, result)) return deep ? check_by_parsing(JSONB_CONTENT, bytes, size) : no_flaw;
  return bad_text ? invalid_text_at(result.position)
                  : (Flaw){libpglz_describe(result.status), result.position, false};
}

static Flaw check_bytes(StoredValue* value, const ContentRule* rule, const char* bytes,
                        size_t size) {
  if (takes_any_bytes(rule)) return no_flaw;
  if (rule->kind == JSONB_CONTENT) return check_jsonb(value, bytes, size);
  const size_t valid = valid_text_size(bytes, size);
  if (valid < size) return invalid_text_at(valid);
  if (rule->kind == JSON_CONTENT && is_plainly_json(bytes, size)) return no_flaw;
  if (rule->kind != TEXT_CONTENT) return check_by_parsing(rule->kind, bytes, size);
  const bool fits = size <= rule->max_characters ||
                    (size_t)pg_mbstrlen_with_len(bytes, (int)size) <= rule->max_characters;
  return fits ? no_flaw : too_long;
}

static Flaw damaged_array_at(size_t offset) {
  return (Flaw){"the array's structure is damaged", offset - VARHDRSZ, false};
}

/* The number of elements, if the header and the bitmap of nulls fit. Else NOT_KNOWN. */
static size_t count_elements(const ArrayType* array, const ContentRule* rule) {
  const size_t size = VARSIZE(array);
  if (size < sizeof *array || ARR_ELEMTYPE(array) != rule->element_type) return NOT_KNOWN;
  const int dimensions = ARR_NDIM(array);
  if (dimensions < 0 || dimensions > MAXDIM || size < ARR_OVERHEAD_NONULLS(dimensions)) {
    return NOT_KNOWN;
  }
  uint64 count = dimensions > 0;
  for (int i = 0; i < dimensions; ++i) {
    const int64 length = ARR_DIMS(array)[i];
    count *= (uint64)length;
    if (length < 0 || count > MaxArraySize || ARR_LBOUND(array)[i] + length > PG_INT32_MAX) {
      return NOT_KNOWN;
    }
  }
  const size_t start = ARR_DATA_OFFSET(array);
  /* An array that was shortened in place keeps the room of its longer bitmap. */
  const bool bitmap_fits =
      !ARR_HASNULL(array) ||
      (start >= ARR_OVERHEAD_WITHNULLS(dimensions, count) && start == MAXALIGN(start));
  return bitmap_fits && start <= size ? count : NOT_KNOWN;
}

static Flaw check_array(StoredValue* value, const ContentRule* rule, const ArrayType* array) {
  const size_t count = count_elements(array, rule);
  if (count == NOT_KNOWN) return damaged_array_at(VARHDRSZ);
  const size_t size = VARSIZE(array);
  const uint8* present = ARR_NULLBITMAP(array);
  size_t offset = ARR_DATA_OFFSET(array);
  Flaw lesser = no_flaw;
  for (size_t i = 0; i < count; ++i) {
    if (present != NULL && (present[i / BITS_PER_BYTE] >> i % BITS_PER_BYTE & 1) == 0) continue;
    CHECK_FOR_INTERRUPTS();
    const char* element = (const char*)array + Min(offset, size);
    const size_t room = size - Min(offset, size);
    size_t length = rule->element_size;
    if (rule->element_size < 0) {
      /* The server writes every element with a plain header. */
      if (room < VARHDRSZ || VARATT_IS_EXTENDED(element)) return damaged_array_at(offset);
      length = VARSIZE(element);
      if (length < VARHDRSZ || length > room) return damaged_array_at(offset);
      Flaw flaw = check_bytes(value, rule, VARDATA(element), length - VARHDRSZ);
      if (flaw.position != NOT_KNOWN) flaw.position += offset;
      if (flaw.description != NULL && !flaw.is_intact) return flaw;
      if (lesser.description == NULL && flaw.description != NULL) lesser = flaw;
    }
    if (length > room) return damaged_array_at(offset);
    offset = att_align_nominal(offset + length, rule->element_alignment);
  }
  return lesser;
}

Flaw find_flaw(StoredValue* value, const ContentRule* rule) {
  const bool is_array = OidIsValid(rule->element_type);
  if (!is_array && takes_any_bytes(rule)) {
    return least_dumped_size(rule, value->header.raw_size) > MAX_DUMPED_SIZE ? too_large : no_flaw;
  }
  if (!is_array && rule->kind == TEXT_CONTENT) return check_streamed_text(value, rule);
  const void* datum = NULL;
  if (!value_ok(value, libpglz_toast_reader_detoast(value->reader, &datum))) return no_flaw;
  if (is_array) return check_array(value, rule, datum);
  return check_bytes(value, rule, (const char*)datum + VARHDRSZ, value->header.raw_size);
}

bool is_plainly_sound(Datum datum, const ContentRule* rule) {
  const char* stored = DatumGetPointer(datum);
  if (VARATT_IS_EXTERNAL(stored) || VARATT_IS_COMPRESSED(stored) ||
      OidIsValid(rule->element_type)) {
    return false;
  }
  const size_t size = VARSIZE_ANY_EXHDR(stored);
  return takes_any_bytes(rule) || (rule->kind == TEXT_CONTENT && size <= rule->max_characters &&
                                   valid_text_size(VARDATA_ANY(stored), size) == size);
}
