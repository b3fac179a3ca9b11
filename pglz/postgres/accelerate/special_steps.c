#include "accelerate/special_steps.h"

#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <nodes/subscripting.h>
#include <utils/lsyscache.h>

#include "accelerate/dispatch.h"
#include "accelerate/steps.h"
#include "reads/jsonb_reads.h"

/* A subscript step has no frame, but a state, of which this has a copy. */
typedef struct SubscriptSite {
  SubscriptingRefState state;
  Site site;
} SubscriptSite;

/* The server's function for a jsonb subscript, which it doesn't export. */
static ExecEvalSubroutine server_subscript(void) {
  static ExecEvalSubroutine fetch;
  if (fetch == NULL) {
    SubscriptingRef* reference = makeNode(SubscriptingRef);
    reference->refupperindexpr = list_make1(makeNullConst(TEXTOID, -1, InvalidOid));
    SubscriptingRefState state = {0};
    SubscriptExecSteps steps = {0};
    getSubscriptingRoutines(JSONBOID, NULL)->exec_setup(reference, &state, &steps);
    fetch = steps.sbs_fetch;
  }
  return fetch;
}

static void fetch_subscript(ExprState* state, ExprEvalStep* step, ExprContext* context) {
  const Datum document = *step->resvalue;
  SubscriptSite* own = (SubscriptSite*)step->d.sbsref.state;
  if (!is_toasted(document) || !is_lookup_worthwhile(&own->site, document)) {
    server_subscript()(state, step, context);
    return;
  }
  *step->resvalue = read_jsonb_path(&own->site, document, compat_jsonb_subscripts(&own->state),
                                    own->state.numupper, step->resnull);
}

Site* patch_subscript(ExprEvalStep* step, CacheUser* user) {
  if (step->d.sbsref.subscriptfunc != server_subscript()) return NULL;
  SubscriptSite* own = palloc0(sizeof *own);
  own->state = *step->d.sbsref.state;
  site_init_as(&own->site, JSONB_PATH, NULL, user);
  step->d.sbsref.state = &own->state;
  step->d.sbsref.subscriptfunc = fetch_subscript;
  return &own->site;
}

typedef struct RowSite {
  Site site;
  ExprState* state;
  ExprEvalStep step;
} RowSite;

static bool is_varlena_field(const ExprEvalStep* row, int index) {
  return !row->d.row.elemnulls[index] && TupleDescAttr(row->d.row.tupdesc, index)->attlen == -1;
}

/* Decodes the next toasted field, and holds it while it does the same for the rest. */
static void form_row_decoding(RowSite* own, int index) {
  ExprEvalStep* row = &own->step;
  const int count = row->d.row.tupdesc->natts;
  while (index < count &&
         !(is_varlena_field(row, index) && is_toasted(row->d.row.elemvalues[index]))) {
    ++index;
  }
  if (index == count) {
    ExecEvalRow(own->state, row);
    return;
  }
  check_stack_depth();
  const Datum stored = row->d.row.elemvalues[index];
  Whole whole =
      whole_plain(own->site.user, &own->site.hints[index % lengthof(own->site.hints)], stored);
  row->d.row.elemvalues[index] = whole.datum;
  form_row_decoding(own, index + 1);
  row->d.row.elemvalues[index] = stored;
  whole_release(&whole);
}

/* The server decodes every field of a row that has an external one, and otherwise none. */
static Datum form_row(PG_FUNCTION_ARGS) {
  RowSite* own = (RowSite*)fcinfo->flinfo;
  const ExprEvalStep* row = &own->step;
  const int count = row->d.row.tupdesc->natts;
  int index = 0;
  while (index < count && !(is_varlena_field(row, index) &&
                            VARATT_IS_EXTERNAL_ONDISK(header_of(row->d.row.elemvalues[index])))) {
    ++index;
  }
  form_row_decoding(own, index < count ? 0 : count);
  return *row->resvalue;
}

Site* patch_row(ExprState* state, ExprEvalStep* step, CacheUser* user) {
  bool has_varlena = false;
  for (int i = 0; i < step->d.row.tupdesc->natts; ++i) {
    has_varlena |= TupleDescAttr(step->d.row.tupdesc, i)->attlen == -1;
  }
  if (!has_varlena) return NULL;
  RowSite* own = palloc0(sizeof *own);
  own->state = state;
  own->step = *step;
  site_init_as(&own->site, READS_FIRST, NULL, user);
  own->site.function.fn_addr = form_row;
  replace_by_call(state, step, &own->site.function, 0);
  return &own->site;
}

/* The step that evaluates the path comes after the one for the document, and can change that. */
typedef struct JsonPathSite {
  Site site;
  NullableDatum* document;
} JsonPathSite;

static Datum pass_document_on(PG_FUNCTION_ARGS) {
  return PG_GETARG_DATUM(0);
}

static Datum give_path(PG_FUNCTION_ARGS) {
  const JsonPathSite* own = (JsonPathSite*)fcinfo->flinfo;
  fcinfo->args[0] = *own->document;
  if (!PG_ARGISNULL(0) && is_toasted(PG_GETARG_DATUM(0))) {
    own->document->value = own->site.read(fcinfo);
  }
  return PG_GETARG_DATUM(1);
}

Site* patch_json_path(ExprState* state, ExprEvalStep** step, CacheUser* user) {
  const Datum* path_place = NULL;
  NullableDatum* document = compat_json_expression_inputs(*step, &path_place);
  if (document == NULL) return NULL;
  ExprEvalStep* constant = *step;
  while (constant > state->steps && constant->resvalue != path_place) --constant;
  if (constant->resvalue != path_place || operation_of(state, constant) != EEOP_CONST ||
      constant->d.constval.isnull) {
    return NULL;
  }
  const Datum path = constant->d.constval.value;
  JsonPathSite* own = palloc0(sizeof *own);
  own->document = document;
  site_init_as(&own->site, JSONB_JSONPATH, pass_document_on, user);
  own->site.function.fn_addr = give_path;
  replace_by_call(state, constant, &own->site.function, 2)->args[1].value = path;
  *step = constant;
  return &own->site;
}
