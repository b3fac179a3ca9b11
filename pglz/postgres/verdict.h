/* Whether a value can be dumped and restored. Damage is a result here, and not an error. */
#ifndef PGLZ_POSTGRES_VERDICT_H
#define PGLZ_POSTGRES_VERDICT_H

#include "contents.h"
#include "value.h"

typedef struct Verdict {
  /* Null for a sound value. */
  const char* damage;
  /* This build lacks its method or its kind of pointer, so it is neither good nor bad. */
  bool undecodable;
  /* Its bytes may be just as they were written, though a dump or a restore would fail. */
  bool is_intact;
  /* The failure of the stored form: LIBPGLZ_OK if only the contents are bad. */
  libpglz_status status;
  /* These may be NOT_KNOWN. docs/postgresql.md defines them, as damage_at and valid_size. */
  size_t position;
  size_t valid_size;
} Verdict;

static inline bool is_damaged(const Verdict* verdict) {
  return verdict->damage != NULL && !verdict->undecodable && !verdict->is_intact;
}

/* Whether these two bytes start the kind of pointer that comes after version 19, and what it is. */
bool is_later_pointer(const char* datum);
extern const char later_pointer_description[];

/* Both open `datum` in `value`, and allocate in the current memory context. */
Verdict judge_header(StoredValue* value, Datum datum);
Verdict judge_value(StoredValue* value, Datum datum, const ContentRule* rule);

/* What judge_value() does once the header has passed. It leaves `survives_read_errors` as it is. */
Verdict judge_open_value(StoredValue* value, const ContentRule* rule);

#endif
