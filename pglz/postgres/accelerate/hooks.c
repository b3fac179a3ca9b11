#include "compat.h"

#include "accelerate/hooks.h"

#include <executor/executor.h>
#include <jit/jit.h>
#include <tcop/pquery.h>
#include <tcop/utility.h>

#include "accelerate/large_values.h"
#include "accelerate/plan_walk.h"
#include "accelerate/settings.h"
#include "output/client_rows.h"
#include "output/copy.h"
#include "output/stored_rows.h"

static ExecutorStart_hook_type next_start;
static ExecutorRun_hook_type next_run;
static ProcessUtility_hook_type next_utility;

/* It lives in the query's memory, and holds nothing else outside a run. */
typedef struct AcceleratedQuery {
  /* The executor has no field for a module. So this is found among its memory's callbacks. */
  MemoryContextCallback tag;
  CacheUser user;
  ClientRows output;
} AcceleratedQuery;

static void tag_callback(void* unused) {
  (void)unused;
}

static AcceleratedQuery* find_accelerated(const EState* state) {
  const MemoryContextCallback* callback = state->es_query_cxt->reset_cbs;
  while (callback != NULL && callback->func != tag_callback) callback = callback->next;
  return callback != NULL ? callback->arg : NULL;
}

static AcceleratedQuery* attach(EState* state) {
  AcceleratedQuery* query = MemoryContextAllocZero(state->es_query_cxt, sizeof *query);
  query->tag = (MemoryContextCallback){.func = tag_callback, .arg = query};
  MemoryContextRegisterResetCallback(state->es_query_cxt, &query->tag);
  query->user = cache_new_user();
  return query;
}

/* The server would compile each expression as it prepares it, before we can change it. */
static void start_without_jit(QueryDesc* query, int flags) {
  const int jit_flags = query->plannedstmt->jitFlags;
  query->plannedstmt->jitFlags = PGJIT_NONE;
  PG_TRY();
  next_start(query, flags);
  PG_FINALLY();
  query->plannedstmt->jitFlags = jit_flags;
  PG_END_TRY();
  query->estate->es_jit_flags = jit_flags;
}

static void on_start(QueryDesc* query, int flags) {
  const PlannedStmt* statement = query->plannedstmt;
  const bool uses_jit = (statement->jitFlags & PGJIT_PERFORM) != 0;
  /* JIT can inline a function, but not our site, so it is left alone where we have nothing to add.
   */
  const bool wanted = accelerate_enabled && (flags & EXEC_FLAG_EXPLAIN_ONLY) == 0 &&
                      (!uses_jit || reads_large_values(statement));
  if (wanted && uses_jit) {
    start_without_jit(query, flags);
  } else {
    next_start(query, flags);
  }
  if (!wanted) return;
  CacheUser* user = &attach(query->estate)->user;
  accelerate_plan(query, user, uses_jit);
  if (user->reader_count == 1 && outputs_stored_values(statement)) ++user->reader_count;
}

static DestReceiver* receiver_for(const QueryDesc* query, AcceleratedQuery* accelerated) {
  if (!is_servers_sender(query->dest)) return copy_receiver(query, &accelerated->user);
  if (ActivePortal == NULL || ActivePortal->queryDesc != query ||
      !has_varlena_column(query->tupDesc)) {
    return query->dest;
  }
  return client_rows_receiver(&accelerated->output, query->dest, ActivePortal, &accelerated->user,
                              query->estate->es_query_cxt);
}

static void on_run(COMPAT_RUN_PARAMETERS) {
  AcceleratedQuery* accelerated = find_accelerated(query->estate);
  if (accelerated == NULL) {
    next_run(COMPAT_RUN_ARGUMENTS);
    return;
  }
  DestReceiver* receiver = query->dest;
  query->dest = receiver_for(query, accelerated);
  next_run(COMPAT_RUN_ARGUMENTS);
  query->dest = receiver;
  cache_forget(&accelerated->user);
  /* A cursor's own store is filled for later. */
  if (receiver->mydest == DestTuplestore && ActivePortal != NULL &&
      ActivePortal->strategy != PORTAL_ONE_SELECT) {
    take_over_stored_rows(query->plannedstmt);
  }
}

typedef struct UtilityCall {
  PlannedStmt* statement;
  const char* source;
  bool read_only_tree;
  ProcessUtilityContext context;
  ParamListInfo parameters;
  QueryEnvironment* environment;
  DestReceiver* receiver;
  QueryCompletion* completion;
} UtilityCall;

static void run_utility(void* argument) {
  const UtilityCall* call = argument;
  next_utility(call->statement, call->source, call->read_only_tree, call->context, call->parameters,
               call->environment, call->receiver, call->completion);
}

static void on_utility(PlannedStmt* statement, const char* source, bool read_only_tree,
                       ProcessUtilityContext context, ParamListInfo parameters,
                       QueryEnvironment* environment, DestReceiver* receiver,
                       QueryCompletion* completion) {
  UtilityCall call = {statement,  source,      read_only_tree, context,
                      parameters, environment, receiver,       completion};
  const Node* node = statement->utilityStmt;
  if (accelerate_enabled && IsA(node, CopyStmt)) {
    accelerate_copy((const CopyStmt*)node, source, run_utility, &call);
    return;
  }
  const bool gives_rows = IsA(node, FetchStmt) || IsA(node, ExecuteStmt);
  run_utility(&call);
  if (accelerate_enabled && gives_rows && receiver->mydest == DestTuplestore) {
    take_over_stored_rows(statement);
  }
}

void accelerate_install_hooks(void) {
  define_settings();
  counters_install();
  next_start = ExecutorStart_hook != NULL ? ExecutorStart_hook : standard_ExecutorStart;
  next_run = ExecutorRun_hook != NULL ? ExecutorRun_hook : standard_ExecutorRun;
  next_utility = ProcessUtility_hook != NULL ? ProcessUtility_hook : standard_ProcessUtility;
  ExecutorStart_hook = on_start;
  ExecutorRun_hook = on_run;
  ProcessUtility_hook = on_utility;
}
