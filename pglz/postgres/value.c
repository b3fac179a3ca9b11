#include "value.h"

#include <access/detoast.h>
#include <access/heaptoast.h>
#include <miscadmin.h>
#include <utils/lsyscache.h>

#include "guard.h"

void* allocate_in(void* memory, size_t size) {
  return MemoryContextAllocExtended(memory, size, MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
}

void release_in(void* memory, void* allocation) {
  (void)memory;
  pfree(allocation);
}

/* Runs `work`. An error is taken off the server's stack, for value_ok() to raise again. */
static bool run_catching(StoredValue* value, void (*work)(void* argument), void* argument) {
  if (value->caught == NULL) value->caught = catch_error(work, argument);
  return value->caught == NULL;
}

static void process_interrupts(void* unused) {
  (void)unused;
  CHECK_FOR_INTERRUPTS();
}

static bool is_interrupted(void* context) {
  StoredValue* value = context;
  if (value->caught == NULL && !INTERRUPTS_PENDING_CONDITION()) return false;
  return !run_catching(value, process_interrupts, NULL);
}

typedef struct Fetch {
  StoredValue* value;
  size_t first;
  size_t count;
  libpglz_toast_chunk_sink* sink;
  bool unreadable;
} Fetch;

static void fetch_run(void* argument) {
  const Fetch* fetch = argument;
  StoredValue* value = fetch->value;
  if (value->toast_table != value->header.table_id || !OidIsValid(value->toast_table)) {
    if (!has_toast_table(&value->header)) return;
    value->toast_table = value->header.table_id;
  }
  value->chunks_fetched += fetch_chunk_run(&value->header, fetch->first, fetch->count, fetch->sink);
}

static void run_fetch(void* argument) {
  Fetch* fetch = argument;
  StoredValue* value = fetch->value;
  if (!value->survives_read_errors) {
    fetch_run(fetch);
    return;
  }
  ErrorData* error = run_guarded(fetch_run, fetch);
  if (error != NULL) value->read_error = error;
  fetch->unreadable = error != NULL;
}

static bool fetch_chunks(void* context, const libpglz_toast_header* pointer, size_t first,
                         size_t count, libpglz_toast_chunk_sink* sink) {
  (void)pointer;
  Fetch fetch = {context, first, count, sink, false};
  return run_catching(context, run_fetch, &fetch) && !fetch.unreadable;
}

StoredValue* value_create(void) {
  StoredValue* value = palloc0(sizeof *value);
  value->memory = CurrentMemoryContext;
  value->cancel = (libpglz_cancel){is_interrupted, value};
  value_ok(value,
           libpglz_toast_reader_create(allocate_in, release_in, value->memory, &value->reader));
  libpglz_toast_reader_set_cancel(value->reader, &value->cancel);
  libpglz_toast_reader_refuse_repeats(value->reader, true);
  return value;
}

void value_destroy(StoredValue* value) {
  libpglz_toast_reader_destroy(value->reader);
  pfree(value);
}

/* No page holds such a pointer, unless damage to an ordinary one's tag has made it look so. */
static bool points_into_memory(const struct varlena* datum) {
  const bool is_on_page = (uintptr_t)datum - (uintptr_t)BufferBlocks < (size_t)NBuffers * BLCKSZ;
  return (VARATT_IS_EXTERNAL_INDIRECT(datum) || VARATT_IS_EXTERNAL_EXPANDED(datum)) && !is_on_page;
}

bool value_open(StoredValue* value, Datum datum) {
  struct varlena* stored = (struct varlena*)DatumGetPointer(datum);
  if (points_into_memory(stored)) stored = detoast_external_attr(stored);
  /* The server has no size for a pointer with an unknown tag, and the library needs only the tag.
   */
  const bool unknown_tag = VARATT_IS_EXTERNAL(stored) && !VARATT_IS_EXTERNAL_ONDISK(stored);
  const libpglz_source source = {.data = stored,
                                 .size = unknown_tag ? VARHDRSZ_EXTERNAL : VARSIZE_ANY(stored)};
  const libpglz_toast_options options = {.byte_order = SERVER_BYTE_ORDER,
                                         .fetch = fetch_chunks,
                                         .context = value,
                                         .chunk_size = TOAST_MAX_CHUNK_SIZE};
  const libpglz_result opened = libpglz_toast_reader_open(value->reader, &source, &options);
  value->datum = stored;
  value->header = libpglz_toast_reader_header(value->reader);
  value->read_error = NULL;
  value->chunks_fetched = 0;
  return value_ok(value, opened);
}

StoredValue* value_of_argument(Datum datum) {
  StoredValue* value = value_create();
  if (value_open(value, datum)) return value;
  /* The server may have a method that this build lacks. */
  if (libpglz_toast_supports(value->header.method) ||
      !value_open(value, PointerGetDatum(detoast_attr(value->datum)))) {
    value_raise(value);
  }
  return value;
}

size_t nearly_all(const libpglz_toast_header* header) {
  return header->raw_size / 8 * (header->method == LIBPGLZ_METHOD_LZ4 ? 3 : 7);
}

bool is_chunk_status(libpglz_status status) {
  return status == LIBPGLZ_MISSING_CHUNK || status == LIBPGLZ_REPEATED_CHUNK ||
         status == LIBPGLZ_WRONG_CHUNK_SIZE || status == LIBPGLZ_SURPLUS_CHUNK;
}

bool value_note_failure(StoredValue* value, const libpglz_result* result) {
  if (value->caught != NULL) ReThrowError(value->caught);
  if (result->status == LIBPGLZ_OUT_OF_MEMORY) raise_failure(*result, NULL);
  value->failure = *result;
  return false;
}

void raise_failure(libpglz_result failure, const libpglz_toast_header* header) {
  if (failure.status == LIBPGLZ_OUT_OF_MEMORY) {
    ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
  }
  const bool external = header != NULL && header->form == LIBPGLZ_FORM_EXTERNAL;
  const char* table = external ? get_rel_name(header->table_id) : NULL;
  ereport(
      ERROR,
      errcode(failure.status == LIBPGLZ_UNSUPPORTED ? ERRCODE_FEATURE_NOT_SUPPORTED
                                                    : ERRCODE_DATA_CORRUPTED),
      errmsg("could not read stored value at %s %zu: %s",
             is_chunk_status(failure.status) ? "chunk" : "byte", failure.position,
             libpglz_describe(failure.status)),
      table == NULL ? 0 : errdetail("It is TOAST value %u in %s.", (Oid)header->value_id, table));
}

void value_raise(const StoredValue* value) {
  raise_failure(value->failure, &value->header);
}

const char* value_view(StoredValue* value, size_t offset, size_t wanted, size_t* size) {
  const void* bytes = NULL;
  CHECK_FOR_INTERRUPTS();
  wanted = Min(wanted, value->header.raw_size - offset);
  if (!value->keeps_prefix) {
    const libpglz_result piece = libpglz_toast_reader_stream(value->reader, offset, wanted, &bytes);
    *size = piece.size;
    return value_ok(value, piece) ? bytes : NULL;
  }
  /* What comes before damage may be enough. */
  const libpglz_result prefix = libpglz_toast_reader_prefix(value->reader, offset + wanted, &bytes);
  if (!value_ok(value, prefix) && prefix.size <= offset) return NULL;
  *size = prefix.size - offset;
  return (const char*)bytes + offset;
}

bool value_check_end(StoredValue* value) {
  const void* unused = NULL;
  const size_t end = value->header.raw_size;
  if (!is_toasted(PointerGetDatum(value->datum))) return true;
  return value_ok(value, value->keeps_prefix
                             ? libpglz_toast_reader_detoast(value->reader, &unused)
                             : libpglz_toast_reader_stream(value->reader, end, 1, &unused));
}

struct varlena* value_slice(StoredValue* value, size_t offset, size_t length) {
  const size_t raw_size = value->header.raw_size;
  length = Min(length, raw_size - Min(offset, raw_size));
  struct varlena* slice = palloc(VARHDRSZ + length);
  SET_VARSIZE(slice, VARHDRSZ + length);
  const libpglz_result result =
      raw_size == 0
          ? libpglz_toast_reader_read_all(value->reader, NULL, 0)
          : libpglz_toast_reader_read(value->reader, offset, VARDATA(slice), length, NULL);
  return value_ok(value, result) ? slice : NULL;
}
