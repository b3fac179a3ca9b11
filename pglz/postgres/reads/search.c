/* These search bytes. That finds what a search for characters would in bytea, in a single-byte
 * encoding and in UTF-8, where no character's bytes occur across others. In the other encodings it
 * finds more, so there it can only rule a text out. */
#include "reads/search.h"

#include <catalog/pg_collation.h>
#include <mb/pg_wchar.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>

#include "characters.h"
#include "pglz/libpglz_text.h"
#include "reads/case_folding.h"
#include "reads/haystack.h"

typedef struct Search {
  /* If not, every call goes to the server. */
  bool knows_collation;
  bool bytes_are_exact;
  Folding folding;
  CaseFolder folder;

  /* The last pattern, which is nearly always the next. */
  size_t source_size;
  char source[MAX_PATTERN_SIZE];
  bool is_parsed;
  LikePattern pattern;
} Search;

typedef enum Answer { NO, YES, ASK_SERVER } Answer;

static bool is_bytea(ReadKind kind) {
  return kind == BYTEA_LIKE || kind == BYTEA_NOT_LIKE || kind == BYTEA_POSITION;
}

static bool is_usable(const Site* site, Oid collation) {
  if (!OidIsValid(collation)) return false;
  if (collation == DEFAULT_COLLATION_OID) return true;
  if (!get_collation_isdeterministic(collation)) return false;
  /* The server's function raises an error if the system has lost the locale. */
  const Datum letter = CStringGetTextDatum("a");
  DirectFunctionCall2Coll(site->original, collation, letter, letter);
  return true;
}

static Search* search_of(FunctionCallInfo fcinfo) {
  Site* site = site_of(fcinfo);
  if (site->state != NULL) return site->state;
  Search* search = MemoryContextAlloc(site->function.fn_mcxt, sizeof *search);
  memset(search, 0, offsetof(Search, source));
  search->is_parsed = false;
  search->knows_collation = is_bytea(site->kind) || is_usable(site, PG_GET_COLLATION());
  search->bytes_are_exact =
      is_bytea(site->kind) || !is_multibyte() || GetDatabaseEncoding() == PG_UTF8;
  if (search->knows_collation && (site->kind == TEXT_ILIKE || site->kind == TEXT_NOT_ILIKE)) {
    search->folding = ascii_folding(PG_GET_COLLATION());
    search->knows_collation = search->folding != NO_FOLDING;
    search->folder = (CaseFolder){PG_GET_COLLATION(), NULL, site->function.fn_mcxt};
  }
  site->state = search;
  return search;
}

static const LikePattern* pattern_of(Search* search, Bytes source, bool is_text) {
  if (source.size != search->source_size || memcmp(source.data, search->source, source.size) != 0) {
    memcpy(search->source, source.data, source.size);
    search->source_size = source.size;
    search->is_parsed = (!is_text || pg_verifymbstr(source.data, (int)source.size, true)) &&
                        parse_like_pattern(source, search->folding, &search->pattern);
  }
  return search->is_parsed ? &search->pattern : NULL;
}

static bool has_at(Haystack* text, size_t place, Bytes part, bool folds) {
  return haystack_reaches(text, place + part.size) &&
         haystack_find(text, place, place + part.size, part, folds) == place;
}

/* The first place of each part leaves the most room for those after it. Sets `decided_by` to how
 * many bytes at the start settle the answer. */
static bool has_parts(Haystack* text, const LikePattern* pattern, bool folds, size_t* decided_by) {
  size_t at = 0;
  for (int i = 0; i < pattern->part_count; ++i) {
    const Bytes part = pattern_part(pattern, i);
    const bool is_first = i == 0 && pattern->starts_text;
    const bool is_last = i == pattern->part_count - 1 && pattern->ends_text;
    *decided_by = is_first && !is_last ? Min(part.size, text->size) : text->size;
    if (at + part.size > text->size) return false;
    if (is_first || is_last) {
      const size_t place = is_last ? text->size - part.size : 0;
      if ((is_first && place != 0) || !has_at(text, place, part, folds)) return false;
      at = place;
    } else if ((at = haystack_find(text, at, text->size, part, folds)) == SIZE_MAX) {
      return false;
    }
    at += part.size;
  }
  /* However the other characters fold, these parts stay. */
  *decided_by = 0;
  return true;
}

static Answer match(Search* search, const LikePattern* pattern, Haystack* text) {
  const bool folds = search->folding != NO_FOLDING;
  size_t decided_by = 0;
  const bool found = has_parts(text, pattern, folds, &decided_by);
  if (found && !(pattern->is_exact && search->bytes_are_exact)) return ASK_SERVER;
  /* The server folds all of the text first, and so meets any damaged character. */
  if (!may_skip_checks()) decided_by = text->size;
  if (folds && !(haystack_reaches(text, Min(decided_by + MAX_MULTIBYTE_CHAR_LEN, text->size)) &&
                 folds_plainly(&search->folder, text->known, decided_by))) {
    return ASK_SERVER;
  }
  if (text->is_damaged) return ASK_SERVER;
  return found ? YES : NO;
}

/* 0 if it isn't there, and -1 to ask the server. */
static int32 position_of(const Search* search, Haystack* text, Bytes word, bool multibyte) {
  const size_t at = haystack_find(text, 0, text->size, word, false);
  if (text->is_damaged) return -1;
  if (at == SIZE_MAX) return 0;
  if (!search->bytes_are_exact) return -1;
  size_t count = at;
  if (multibyte && libpglz_text_skip_utf8(text->known.data, at, &count) != at) return -1;
  return (int32)count + 1;
}

/* On what is decoded of the text, if that is all of it or can be made so. */
static Datum ask_server(FunctionCallInfo fcinfo, Haystack* text) {
  CachedValue* entry = text->whole.entry;
  Datum whole = text->whole.datum;
  if (entry != NULL) {
    whole = cached_whole(entry) != NULL ? PointerGetDatum(entry->whole) : PG_GETARG_DATUM(0);
  }
  return call_with(fcinfo, 0, whole);
}

static Datum find_position(FunctionCallInfo fcinfo, const Search* search, Bytes word) {
  Site* site = site_of(fcinfo);
  Haystack text = haystack_open(site->user, &site->hints[0], PG_GETARG_DATUM(0));
  const int32 position = position_of(search, &text, word, !is_bytea(site->kind) && is_multibyte());
  const Datum result = position >= 0 ? Int32GetDatum(position) : ask_server(fcinfo, &text);
  haystack_close(&text);
  return result;
}

static Datum match_pattern(FunctionCallInfo fcinfo, Search* search, Bytes source) {
  Site* site = site_of(fcinfo);
  const LikePattern* pattern = pattern_of(search, source, !is_bytea(site->kind));
  /* The server's matching of damaged text in those encodings may fail anywhere. */
  if (pattern == NULL || (!search->bytes_are_exact && !may_skip_checks())) {
    return call_on_whole(fcinfo);
  }
  Haystack text = haystack_open(site->user, &site->hints[0], PG_GETARG_DATUM(0));
  const Answer answer = match(search, pattern, &text);
  const bool negates =
      site->kind == TEXT_NOT_LIKE || site->kind == TEXT_NOT_ILIKE || site->kind == BYTEA_NOT_LIKE;
  const Datum result =
      answer != ASK_SERVER ? BoolGetDatum((answer == YES) != negates) : ask_server(fcinfo, &text);
  haystack_close(&text);
  return result;
}

Datum search_value(PG_FUNCTION_ARGS) {
  const Site* site = site_of(fcinfo);
  if (is_toasted(PG_GETARG_DATUM(1))) return call_on_whole(fcinfo);
  const Bytes sought = bytes_of(PG_GETARG_DATUM(1));
  if (sought.size == 0 || sought.size > MAX_PATTERN_SIZE) return call_on_whole(fcinfo);
  const bool is_position = site->kind == TEXT_POSITION || site->kind == BYTEA_POSITION;
  const bool folds = site->kind == TEXT_ILIKE || site->kind == TEXT_NOT_ILIKE;
  /* The server usually settles such a pattern at its first letter. */
  if (!is_position && !folds && sought.data[0] != '%' && !is_costly(PG_GETARG_DATUM(0))) {
    return site->original(fcinfo);
  }
  Search* search = search_of(fcinfo);
  if (!search->knows_collation) return call_on_whole(fcinfo);
  return is_position ? find_position(fcinfo, search, sought)
                     : match_pattern(fcinfo, search, sought);
}
