#include "verdict.h"

#include <mb/pg_wchar.h>

enum { LATER_POINTER_TAG = 4 };

const char later_pointer_description[] =
    "the value is a TOAST pointer with tag 4, which only servers after version 19 write";

bool is_later_pointer(const char* datum) {
  return VARATT_IS_EXTERNAL(datum) && (int)VARTAG_EXTERNAL(datum) == LATER_POINTER_TAG;
}

static Verdict sound(const StoredValue* value) {
  return (Verdict){.position = NOT_KNOWN, .valid_size = value->header.raw_size};
}

static Verdict stored_form_failure(const StoredValue* value) {
  const libpglz_result failure = value->failure;
  Verdict verdict = {.damage = libpglz_describe(failure.status),
                     .undecodable = !libpglz_toast_supports(value->header.method),
                     .status = failure.status,
                     .position = failure.position,
                     .valid_size = failure.size};
  if (is_later_pointer((const char*)value->datum)) {
    verdict.damage = later_pointer_description;
    verdict.undecodable = true;
  } else if (failure.status == LIBPGLZ_SOURCE_FAILED && value->read_error != NULL) {
    verdict.damage = psprintf("its chunks can't be read: %s", value->read_error->message);
    verdict.position = verdict.valid_size = NOT_KNOWN;
  } else if (libpglz_shows_only_at_end(failure.status)) {
    verdict.damage = psprintf("%s; the place of the damage is unknown", verdict.damage);
    verdict.position = verdict.valid_size = NOT_KNOWN;
  } else if (is_chunk_status(failure.status)) {
    verdict.valid_size = NOT_KNOWN;
  } else if (failure.status == LIBPGLZ_DAMAGED_LZ4) {
    verdict.valid_size = 0; /* liblz4 doesn't tell a fault that shows only at the end. */
  }
  return verdict;
}

Verdict judge_header(StoredValue* value, Datum datum) {
  if (!value_open(value, datum)) return stored_form_failure(value);
  if (value->header.form != LIBPGLZ_FORM_EXTERNAL || has_toast_table(&value->header)) {
    return sound(value);
  }
  return (Verdict){.damage = psprintf("the pointer names table %u, which is no TOAST table",
                                      value->header.table_id),
                   .status = LIBPGLZ_BAD_HEADER,
                   .position = NOT_KNOWN};
}

/* How many whole characters the first `size` bytes hold. They decode, and are valid text. */
static size_t characters_in(StoredValue* value, size_t size) {
  size_t count = 0;
  for (size_t offset = 0; offset < size;) {
    size_t viewed = 0;
    const char* bytes = value_view(value, offset, size - offset, &viewed);
    if (bytes == NULL) break;
    size_t at = 0;
    for (; at < viewed; ++count) at += pg_encoding_mblen(GetDatabaseEncoding(), bytes + at);
    offset += at;
    count -= offset > size;
  }
  return count;
}

Verdict judge_value(StoredValue* value, Datum datum, const ContentRule* rule) {
  const Verdict verdict = judge_header(value, datum);
  if (verdict.damage != NULL) return verdict;
  value->survives_read_errors = true;
  return judge_open_value(value, rule);
}

Verdict judge_open_value(StoredValue* value, const ContentRule* rule) {
  Verdict verdict = sound(value);
  const bool is_text = rule->kind == TEXT_CONTENT && !OidIsValid(rule->element_type);

  /* Damage to the stored form is the cause of bad contents, so it is the one to report. */
  const Flaw flaw = find_flaw(value, rule);
  if (!value_ok(value, libpglz_toast_reader_validate(value->reader))) {
    verdict = stored_form_failure(value);
    if (verdict.valid_size != NOT_KNOWN)
      verdict.valid_size = Min(verdict.valid_size, flaw.position);
  } else if (flaw.description != NULL) {
    verdict = (Verdict){.damage = flaw.description,
                        .is_intact = flaw.is_intact,
                        .position = flaw.position,
                        .valid_size = is_text ? flaw.position : NOT_KNOWN};
  }
  if (verdict.damage != NULL && is_text && verdict.valid_size != NOT_KNOWN) {
    verdict.valid_size = characters_in(value, verdict.valid_size);
  }
  return verdict;
}
