#include "accelerate/dispatch.h"

#include <catalog/pg_type.h>
#include <pgstat.h>

#include "accelerate/allowlist.h"
#include "reads/json_rows.h"
#include "reads/jsonb_contains.h"
#include "reads/jsonb_paths.h"
#include "reads/jsonb_reads.h"
#include "reads/search.h"
#include "reads/text_reads.h"

enum { FIRST = 1, SECOND = 2 };

typedef struct Route {
  PGFunction read;
  Gate gate;
  uint64 arguments;
} Route;

/* Only types that are known by their number, since this runs at the start of every query. */
static uint64 large_typed_arguments(const FmgrInfo* function) {
  const Node* call = function->fn_expr;
  if (call == NULL || !IsA(call, FuncExpr)) return 0;
  uint64 arguments = 0;
  for (int i = 0; i < Min(list_length(((const FuncExpr*)call)->args), MAX_SITE_ARGUMENTS); ++i) {
    const Oid type = get_call_expr_argtype(function->fn_expr, i);
    const bool is_large_type = type == TEXTOID || type == VARCHAROID || type == BYTEAOID ||
                               type == JSONOID || type == JSONBOID || type == XMLOID;
    arguments |= (uint64)is_large_type << i;
  }
  return arguments;
}

static Route route_of(ReadKind kind, const FmgrInfo* function) {
  switch (kind) {
    case READS_FIRST:
      return (Route){call_on_whole, IF_TOASTED, FIRST};
    case READS_SECOND:
      return (Route){call_on_whole, IF_TOASTED, SECOND};
    case READS_BOTH:
      return (Route){call_on_whole, IF_TOASTED, FIRST | SECOND};
    case READS_ANY:
      return (Route){call_on_whole, IF_TOASTED, large_typed_arguments(function)};
    case READS_FIRST_ONCE:
      return (Route){call_on_whole_once, IF_TOASTED, FIRST};
    case TEXT_LENGTH:
    case TEXT_SUBSTR:
    case TEXT_LEFT:
    case TEXT_RIGHT:
    case BYTEA_SUBSTR:
      return (Route){read_text, IF_TOASTED, FIRST};
    case TEXT_LIKE:
    case TEXT_NOT_LIKE:
    case TEXT_ILIKE:
    case TEXT_NOT_ILIKE:
    case TEXT_POSITION:
    case BYTEA_LIKE:
    case BYTEA_NOT_LIKE:
    case BYTEA_POSITION:
      return (Route){search_value, IF_LARGE, FIRST};
    case JSONB_PRINT:
      return (Route){print_jsonb_argument, EVERY_CALL, FIRST};
    case TO_JSON:
      return (Route){convert_to_json, EVERY_CALL, FIRST};
    case JSON_AGGREGATE:
    case JSON_OBJECT_AGGREGATE:
      return (Route){aggregate_json, EVERY_CALL, SECOND};
    case JSON_BUILD_ARRAY:
    case JSON_BUILD_OBJECT:
      return (Route){build_json, EVERY_CALL, SECOND};
    case JSONB_CONTAINS:
    case JSONB_CONTAINED:
      return (Route){read_containment, IF_TOASTED, FIRST | SECOND};
    case JSONB_JSONPATH:
    case JSONB_JSONPATH_EXISTS:
    case JSONB_JSONPATH_ONCE:
      return (Route){read_jsonpath, IF_TOASTED, FIRST};
    case JSONB_KEY_TEXT:
    case JSONB_ELEMENT_TEXT:
    case JSONB_PATH_TEXT:
      return (Route){read_jsonb, IF_LARGE, FIRST};
    default:
      return (Route){read_jsonb, IF_TOASTED, FIRST};
  }
}

static void init_on_route(Site* site, const FmgrInfo* function, ReadKind kind, Route route,
                          CacheUser* user) {
  site->read = route.read;
  site->arguments = route.arguments;
  site_init(site, function, kind, route.gate, user);
}

Site* site_for(const FmgrInfo* function, CacheUser* user) {
  ReadKind kind = READS_FIRST;
  if (!allowed_kind(function, &kind)) return NULL;
  const Route route = route_of(kind, function);
  if (route.arguments == 0 || (route.gate == IF_LARGE && !function->fn_strict)) return NULL;
  Site* site = palloc0(sizeof *site);
  init_on_route(site, function, kind, route, user);
  return site;
}

void site_init_as(Site* site, ReadKind kind, PGFunction original, CacheUser* user) {
  const FmgrInfo function = {
      .fn_addr = original, .fn_stats = TRACK_FUNC_ALL, .fn_mcxt = CurrentMemoryContext};
  init_on_route(site, &function, kind, route_of(kind, &function), user);
}
