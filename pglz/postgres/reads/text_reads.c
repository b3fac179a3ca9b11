/* Whatever is out of the ordinary, such as damage or a negative length, goes to the server's own
 * function, so that it gives its own answer or error. */
#include "reads/text_reads.h"

#include <common/pg_lzcompress.h>
#include <mb/pg_wchar.h>
#include <utils/memutils.h>

#include "characters.h"

/* The functions that take an entry return 0 to leave the call to the server. No result is 0 but an
 * empty value's length, which the server can find as well. */

static Datum read_length(CachedValue* entry) {
  const size_t raw_size = entry->header.raw_size;
  TextCursor cursor = {.value = entry->value};
  if (!cached_prepare_walk(entry, raw_size) || !text_skip(&cursor, SIZE_MAX)) return 0;
  entry->decoded_size = raw_size;
  return cursor.met_oddity ? 0 : Int32GetDatum((int32)cursor.characters_passed);
}

static Datum read_range(CachedValue* entry, Span span, bool multibyte) {
  const size_t raw_size = entry->header.raw_size;
  span.begin = Min(span.begin, raw_size);
  span.length = Min(span.length, raw_size - span.begin);
  if (!multibyte) {
    if (!cached_prepare_slice(entry, span.begin, span.length)) return 0;
    return PointerGetDatum(value_slice(entry->value, span.begin, span.length));
  }
  if (!cached_prepare_walk(entry, span.begin + span.length)) return 0;
  TextCursor cursor = {.value = entry->value};
  const text* result = text_cut(&cursor, span);
  entry->decoded_size = Max(entry->decoded_size, cursor.offset);
  return cursor.met_oddity ? 0 : PointerGetDatum(result);
}

static Datum read_end(CachedValue* entry, size_t count, bool multibyte) {
  const size_t raw_size = entry->header.raw_size;
  count = Min(count, raw_size);
  if (!multibyte) return read_range(entry, (Span){raw_size - count, count}, false);
  /* The server counts every character first. */
  if (!may_skip_checks() && read_length(entry) == 0) return 0;
  if (!cached_prepare_slice(entry, raw_size - count, count)) return 0;
  TextCursor cursor = {.value = entry->value};
  const text* result = text_take_last(&cursor, count);
  return cursor.met_oddity ? 0 : PointerGetDatum(result);
}

static Datum read_part(FunctionCallInfo fcinfo, Datum datum, Span span, bool multibyte) {
  Site* site = site_of(fcinfo);
  CachedValue* entry = cache_acquire(site->user, &site->hints[0], datum, false);
  Datum result = 0;
  if (entry->is_open && site->kind == TEXT_LENGTH) {
    result = read_length(entry);
  } else if (entry->is_open && site->kind == TEXT_RIGHT) {
    result = read_end(entry, PG_GETARG_INT32(1), multibyte);
  } else if (entry->is_open && (may_skip_checks() || cached_whole(entry) != NULL)) {
    result = read_range(entry, span, multibyte);
  }
  /* The server's decoder may find a size other than the header's, in a damaged value. */
  if (entry->value->header.raw_size != entry->header.raw_size) result = 0;
  cache_release(entry);
  return result != 0 ? result : site->original(fcinfo);
}

/* The first `size` bytes of a pglz value that has more, from the very chunks that the server would
 * fetch and check for them. Null if it would refuse them. */
static struct varlena* decode_start(Datum datum, size_t size) {
  const libpglz_toast_options options = {.byte_order = SERVER_BYTE_ORDER};
  struct varlena* stored = header_of(datum);
  libpglz_toast_header header;
  if (libpglz_toast_inspect(stored, VARSIZE_ANY(stored), &header, &options).status != LIBPGLZ_OK) {
    return NULL;
  }
  if (header.form == LIBPGLZ_FORM_EXTERNAL) {
    const size_t stream_size = pglz_maximum_compressed_size((int32)size, (int32)header.stored_size);
    stored = fetch_stored_start(&header, Min(stream_size + sizeof(uint32), header.stored_size));
    SET_VARSIZE_COMPRESSED(stored, VARSIZE(stored));
    counters[CHUNKS_FETCHED] += chunk_count_for(VARSIZE(stored) - VARHDRSZ);
    counters[CHUNKS_SKIPPED] += chunk_count(&header) - chunk_count_for(VARSIZE(stored) - VARHDRSZ);
  }
  if (VARSIZE(stored) < VARHDRSZ_COMPRESSED || !is_pglz(PointerGetDatum(stored)) ||
      raw_size_of(PointerGetDatum(stored)) <= size) {
    return NULL;
  }
  struct varlena* start = palloc(VARHDRSZ + size);
  const libpglz_result decoded =
      libpglz_decompress_prefix((char*)stored + VARHDRSZ_COMPRESSED,
                                VARSIZE(stored) - VARHDRSZ_COMPRESSED, VARDATA(start), size);
  SET_VARSIZE(start, VARHDRSZ + decoded.size);
  if (stored != header_of(datum)) pfree(stored);
  ++counters[VALUES_DECODED];
  counters[BYTES_DECODED] += decoded.size;
  counters[BYTES_SKIPPED] += header.raw_size - decoded.size;
  return decoded.status == LIBPGLZ_OK ? start : NULL;
}

/* For a slice that takes the server `size` bytes. We decode twice as many in that time, but must
 * fetch no chunk that it wouldn't: that one might be unreadable. */
static bool is_best_read_whole(Datum datum, uint64 size, int reader_count) {
  const bool fetches_all =
      !VARATT_IS_EXTERNAL(header_of(datum)) || is_lz4(datum) || size >= toast_datum_size(datum);
  return fetches_all && 2 * size * reader_count >= raw_size_of(datum);
}

static Datum read_slice(FunctionCallInfo fcinfo, bool multibyte) {
  Site* site = site_of(fcinfo);
  const Datum datum = PG_GETARG_DATUM(0);
  const int32 n = PG_GETARG_INT32(1);
  Span span = {Max(n, 1) - 1, MaxAllocSize};
  if (site->kind == TEXT_LEFT) span = substr_span(1, n);
  if (PG_NARGS() > 2) span = substr_span(n, PG_GETARG_INT32(2));
  /* The server decodes as many bytes as the characters could take. */
  const uint64 servers_size =
      ((uint64)span.begin + span.length) * (multibyte ? pg_database_encoding_max_length() : 1);
  const bool is_short = servers_size <= SHORT_PREFIX;
  if (span.length == 0 || span.begin >= raw_size_of(datum)) return site->original(fcinfo);
  const CachedValue* open = cache_peek(site->user, datum);
  if (open != NULL && open->whole != NULL) return read_part(fcinfo, datum, span, multibyte);
  if ((is_short && open == NULL) || (!multibyte && is_lz4(datum))) return site->original(fcinfo);
  if (may_skip_checks()) return read_part(fcinfo, datum, span, multibyte);

  if (!multibyte && !is_pglz(datum)) return site->original(fcinfo);
  if (is_best_read_whole(datum, servers_size, Max(site->user->reader_count, 1))) {
    return read_part(fcinfo, datum, span, multibyte);
  }
  struct varlena* start = is_pglz(datum)
                              ? decode_start(datum, servers_size)
                              : detoast_attr_slice(header_of(datum), 0, (int32)servers_size);
  if (start == NULL) return site->original(fcinfo);
  const Datum result = read_part(fcinfo, PointerGetDatum(start), span, multibyte);
  pfree(start);
  return result;
}

/* The server has those in a few dozen nanoseconds, so even our choice must cost next to nothing. */
static bool wants_first_characters_in_row(FunctionCallInfo fcinfo) {
  if (VARATT_IS_EXTERNAL(header_of(PG_GETARG_DATUM(0)))) return false;
  if (PG_NARGS() < 3 && site_of(fcinfo)->kind != TEXT_LEFT) return false;
  const int64 end = (int64)PG_GETARG_INT32(1) + (PG_NARGS() > 2 ? PG_GETARG_INT32(2) : 0);
  return end >= 0 && end <= SHORT_PREFIX / MAX_MULTIBYTE_CHAR_LEN;
}

static pg_noinline Datum choose_read(FunctionCallInfo fcinfo) {
  const Site* site = site_of(fcinfo);
  const bool multibyte = site->kind != BYTEA_SUBSTR && is_multibyte();
  if (!is_cacheable(PG_GETARG_DATUM(0)) || (PG_NARGS() > 2 && PG_GETARG_INT32(2) < 0) ||
      (site->kind == TEXT_LENGTH && !multibyte)) {
    return site->original(fcinfo);
  }
  if ((site->kind == TEXT_LEFT || site->kind == TEXT_RIGHT) && PG_GETARG_INT32(1) < 0) {
    return call_on_whole(fcinfo);
  }
  if (site->kind != TEXT_LENGTH && site->kind != TEXT_RIGHT) return read_slice(fcinfo, multibyte);
  /* Of the multibyte encodings, only UTF-8 can be counted from the end. */
  if (site->kind == TEXT_RIGHT &&
      (multibyte ? GetDatabaseEncoding() != PG_UTF8 : !may_skip_checks())) {
    return call_on_whole(fcinfo);
  }
  return read_part(fcinfo, PG_GETARG_DATUM(0), (Span){0}, multibyte);
}

Datum read_text(PG_FUNCTION_ARGS) {
  return wants_first_characters_in_row(fcinfo) ? site_of(fcinfo)->original(fcinfo)
                                               : choose_read(fcinfo);
}
