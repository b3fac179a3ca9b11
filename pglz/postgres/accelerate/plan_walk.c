/* An expression that this misses is still right. It only runs as it would without us, and without
 * JIT. */
#include "accelerate/plan_walk.h"

#include <executor/nodeAgg.h>
#include <nodes/nodeFuncs.h>

#include "accelerate/expressions.h"

typedef struct PlanWalk {
  CacheUser* user;
  bool compile;
} PlanWalk;

static void visit(const PlanWalk* walk, ExprState* state) {
  accelerate_expression(state, walk->user, walk->compile);
}

static void visit_list(const PlanWalk* walk, const List* states) {
  for (int i = 0; i < list_length(states); ++i) visit(walk, list_nth(states, i));
}

static void visit_projection(const PlanWalk* walk, ProjectionInfo* projection) {
  if (projection != NULL) visit(walk, &projection->pi_state);
}

/* `state` is an ExprState or a SetExprState. */
static void visit_set_element(const PlanWalk* walk, Node* state) {
  if (!IsA(state, SetExprState)) {
    visit(walk, (ExprState*)state);
    return;
  }
  SetExprState* call = (SetExprState*)state;
  visit_list(walk, call->args);
  visit(walk, call->elidedFuncState);
  accelerate_set_call(call, walk->user);
}

static void visit_aggregate(const PlanWalk* walk, AggState* node) {
  bool prints = false;
  for (int i = 0; i < node->numtrans; ++i) {
    prints |= accelerate_transition(node->pertrans[i].transfn_fcinfo, walk->user);
  }
  for (int i = 0; i < node->numphases; ++i) {
    const AggStatePerPhaseData* phase = &node->phases[i];
    accelerate_expression(phase->evaltrans, walk->user, walk->compile && !prints);
    if (phase->eqfunctions == NULL) continue;
    for (int column = 0; column < phase->aggnode->numCols; ++column) {
      visit(walk, phase->eqfunctions[column]);
    }
  }
  for (int i = 0; i < node->num_hashes; ++i) {
    const TupleHashTableData* table = node->perhash[i].hashtable;
    if (table == NULL) continue;
    visit(walk, table->tab_eq_func);
    visit(walk, compat_grouping_hash(table));
  }
}

static void visit_window(const PlanWalk* walk, WindowAggState* node) {
  for (int i = 0; i < list_length(node->funcs); ++i) {
    WindowFuncExprState* function = list_nth(node->funcs, i);
    visit_list(walk, function->args);
    visit(walk, function->aggfilter);
  }
  visit(walk, node->partEqfunction);
  visit(walk, node->ordEqfunction);
}

static void visit_own_expressions(const PlanWalk* walk, PlanState* node) {
  switch (nodeTag(node)) {
    case T_HashJoinState:
      visit(walk, ((HashJoinState*)node)->hashclauses);
      visit_list(walk, compat_hash_keys(node));
      visit(walk, ((JoinState*)node)->joinqual);
      break;
    case T_NestLoopState:
    case T_MergeJoinState:
      visit(walk, ((JoinState*)node)->joinqual);
      break;
    case T_HashState:
      visit_list(walk, compat_hash_keys(node));
      break;
    case T_IndexScanState:
      visit(walk, ((IndexScanState*)node)->indexqualorig);
      break;
    case T_BitmapHeapScanState:
      visit(walk, ((BitmapHeapScanState*)node)->bitmapqualorig);
      break;
    case T_ResultState:
      visit(walk, ((ResultState*)node)->resconstantqual);
      break;
    case T_AggState:
      visit_aggregate(walk, (AggState*)node);
      break;
    case T_WindowAggState:
      visit_window(walk, (WindowAggState*)node);
      break;
    case T_GroupState:
      visit(walk, ((GroupState*)node)->eqfunction);
      break;
    case T_UniqueState:
      visit(walk, ((UniqueState*)node)->eqfunction);
      break;
    case T_ProjectSetState:
      for (int i = 0; i < ((ProjectSetState*)node)->nelems; ++i) {
        visit_set_element(walk, ((ProjectSetState*)node)->elems[i]);
      }
      break;
    case T_FunctionScanState:
      visit_set_element(walk, compat_first_scanned_function((FunctionScanState*)node));
      break;
    case T_ModifyTableState:
      for (int i = 0; i < ((ModifyTableState*)node)->mt_nrels; ++i) {
        visit_projection(walk, ((ModifyTableState*)node)->resultRelInfo[i].ri_projectReturning);
      }
      break;
    default:
      break;
  }
}

/* A subplan may be met twice, but a second visit of an expression changes nothing. */
static bool visit_node(PlanState* node, void* context) {
  const PlanWalk* walk = context;
  visit(walk, node->qual);
  visit_projection(walk, node->ps_ProjInfo);
  visit_own_expressions(walk, node);
  for (int i = 0; i < list_length(node->subPlan); ++i) {
    visit(walk, list_nth_node(SubPlanState, node->subPlan, i)->testexpr);
  }
  return planstate_tree_walker(node, visit_node, context);
}

void accelerate_plan(QueryDesc* query, CacheUser* user, bool compile) {
  MemoryContext callers = MemoryContextSwitchTo(query->estate->es_query_cxt);
  PlanWalk walk = {user, compile};
  visit_node(query->planstate, &walk);
  MemoryContextSwitchTo(callers);
}
