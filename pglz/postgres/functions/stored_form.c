/* For `FROM t, pglz_inspect(body)` the planner may add a Memoize node, which detoasts `body` and
 * takes equal values for the same. It never does so for a relation that depends on something
 * volatile. So these functions have a support function, whose call loads this module and names
 * them, and a hook then adds such a dependency to the lateral relations of a query that uses one.
 * It also keeps version 19 from grouping the rows by `body` before the join, to the same effect. */
#include "functions/stored_form.h"

#include <catalog/pg_type.h>
#include <nodes/makefuncs.h>
#include <nodes/nodeFuncs.h>
#include <nodes/supportnodes.h>
#include <optimizer/paths.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>

static set_rel_pathlist_hook_type next_hook;
/* The OIDs of the functions that the planner has asked about. */
static List* functions;

PG_FUNCTION_INFO_V1(pglz_sql_keep_stored_form);
Datum pglz_sql_keep_stored_form(PG_FUNCTION_ARGS) {
  const Node* request = (Node*)PG_GETARG_POINTER(0);
  if (IsA(request, SupportRequestSimplify)) {
    const Oid function = ((const SupportRequestSimplify*)request)->fcall->funcid;
    MemoryContext callers = MemoryContextSwitchTo(TopMemoryContext);
    functions = list_append_unique_oid(functions, function);
    MemoryContextSwitchTo(callers);
  }
  PG_RETURN_POINTER(NULL);
}

static bool calls_one(Node* node, void* unused) {
  if (node == NULL) return false;
  if (IsA(node, FuncExpr) && list_member_oid(functions, ((FuncExpr*)node)->funcid)) return true;
  if (IsA(node, Query)) return query_tree_walker((Query*)node, calls_one, unused, 0);
  return expression_tree_walker(node, calls_one, unused);
}

static void keep_equal_values_apart(PlannerInfo* root, RelOptInfo* relation, Index number,
                                    RangeTblEntry* entry) {
  if (next_hook != NULL) next_hook(root, relation, number, entry);
  const bool is_lateral = !bms_is_empty(relation->lateral_relids);
  if (functions == NIL || !(is_lateral || compat_may_group_early(root)) ||
      !calls_one((Node*)root->parse, NULL)) {
    return;
  }
  compat_forbid_grouping_early(root);
  if (!is_lateral) return;
  /* From here on the list serves only as a Memoize node's keys, so this is never evaluated. */
  FuncExpr* is_volatile = makeFuncExpr(F_CLOCK_TIMESTAMP, TIMESTAMPTZOID, NIL, InvalidOid,
                                       InvalidOid, COERCE_EXPLICIT_CALL);
  relation->lateral_vars = lappend(list_copy(relation->lateral_vars), is_volatile);
}

void stored_form_install_hook(void) {
  next_hook = set_rel_pathlist_hook;
  set_rel_pathlist_hook = keep_equal_values_apart;
}

Oid stored_argument_type(FunctionCallInfo fcinfo) {
  const Oid type = get_fn_expr_argtype(fcinfo->flinfo, 0);
  if (get_typlen(type) != -1) {
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("values of type %s are never compressed", format_type_be(type)));
  }
  return type;
}

/* The argument as it was written: a domain reaches the function relabelled as its base type. */
static const Node* written_argument(FunctionCallInfo fcinfo) {
  const Node* call = fcinfo->flinfo->fn_expr;
  if (!IsA(call, FuncExpr)) return NULL;
  const Node* argument = linitial(((const FuncExpr*)call)->args);
  while (IsA(argument, RelabelType) &&
         ((const RelabelType*)argument)->relabelformat == COERCE_IMPLICIT_CAST) {
    argument = (const Node*)((const RelabelType*)argument)->arg;
  }
  return argument;
}

ContentRule stored_argument_rule(FunctionCallInfo fcinfo) {
  const Oid type = stored_argument_type(fcinfo);
  const Node* argument = written_argument(fcinfo);
  return argument != NULL ? content_rule(exprType(argument), exprTypmod(argument))
                          : content_rule(type, -1);
}
