#include "compat.h"

#include "accelerate/hooks.h"

#include <executor/executor.h>
#include <jit/jit.h>
#include <tcop/pquery.h>
#include <tcop/utility.h>

#include "accelerate/copy.h"
#include "accelerate/deferred.h"
#include "accelerate/large_values.h"
#include "accelerate/plan_walk.h"
#include "accelerate/rows.h"
#include "accelerate/settings.h"

static ExecutorStart_hook_type next_start;
static ExecutorRun_hook_type next_run;
static ProcessUtility_hook_type next_utility;

/* It lives in the query's memory, and holds nothing else outside a run. */
typedef struct AcceleratedQuery {
  /* The executor has no field for a module. So this is found among its memory's callbacks. */
  MemoryContextCallback tag;
  ValueCache cache;
  RowDecoder* output;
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
  query->cache.memory = state->es_query_cxt;
  query->cache.tables = state->es_relations;
  query->cache.table_count = (int)state->es_range_table_size;
  query->cache.range_table = state->es_range_table;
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
  ValueCache* cache = &attach(query->estate)->cache;
  accelerate_plan(query, cache, uses_jit);
  if (cache->reader_count == 1 && outputs_stored_values(statement)) ++cache->reader_count;
}

/* Other receivers keep their rows, which must then stay as they are stored. */
static bool sends_rows_out(const DestReceiver* receiver) {
  return receiver->mydest == DestRemote || receiver->mydest == DestRemoteExecute ||
         receiver->mydest == DestCopyOut;
}

/* Those of a function may be values that a view or a policy has passed to it. */
static bool has_function_arguments(const QueryDesc* query) {
  return query->params != NULL && query->params->numParams > 0 &&
         (ActivePortal == NULL || ActivePortal->portalParams != query->params ||
          query->dest->mydest == DestSPI);
}

static void on_run(COMPAT_RUN_PARAMETERS) {
  AcceleratedQuery* accelerated = find_accelerated(query->estate);
  if (accelerated == NULL) {
    next_run(COMPAT_RUN_ARGUMENTS);
    return;
  }
  if (has_function_arguments(query)) accelerated->cache.counters = &hidden_counters;
  DestReceiver* receiver = query->dest;
  if (sends_rows_out(receiver)) {
    if (accelerated->output == NULL) {
      accelerated->output = row_decoder_create(&accelerated->cache, query->tupDesc, NIL);
    }
    if (accelerated->output != NULL) {
      query->dest = row_decoding_receiver(accelerated->output, receiver);
    }
  }
  cache_start_run(&accelerated->cache);
  next_run(COMPAT_RUN_ARGUMENTS);
  cache_end_run(&accelerated->cache);
  query->dest = receiver;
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
    accelerate_copy((const CopyStmt*)node, run_utility, &call);
    return;
  }
  if (accelerate_enabled && context == PROCESS_UTILITY_TOPLEVEL &&
      (IsA(node, FetchStmt) || IsA(node, ExecuteStmt))) {
    call.receiver = deferring_receiver(receiver);
  }
  run_utility(&call);
}

void accelerate_install_hooks(void) {
  define_settings();
  next_start = ExecutorStart_hook != NULL ? ExecutorStart_hook : standard_ExecutorStart;
  next_run = ExecutorRun_hook != NULL ? ExecutorRun_hook : standard_ExecutorRun;
  next_utility = ProcessUtility_hook != NULL ? ProcessUtility_hook : standard_ProcessUtility;
  ExecutorStart_hook = on_start;
  ExecutorRun_hook = on_run;
  ProcessUtility_hook = on_utility;
}
