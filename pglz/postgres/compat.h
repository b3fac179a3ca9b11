/* All that differs between the supported servers. Include it before any other header. */
#ifndef PGLZ_POSTGRES_COMPAT_H
#define PGLZ_POSTGRES_COMPAT_H

#include <postgres.h>

#if PG_VERSION_NUM < 140000 || PG_VERSION_NUM >= 200000
#error "The pglz extension supports PostgreSQL 14 to 19. Set PG_CONFIG to one of those."
#endif

#include <access/multixact.h>
#include <access/nbtree.h>
#include <access/toast_internals.h>
#include <catalog/pg_namespace.h>
#include <commands/copy.h>
#include <datatype/timestamp.h>
#include <executor/execExpr.h>
#include <executor/spi.h>
#include <fmgr.h>
#include <miscadmin.h>
#include <nodes/pathnodes.h>
#include <storage/bufmgr.h>
#include <storage/smgr.h>
#include <utils/acl.h>
#include <utils/guc.h>
#include <utils/rangetypes.h>
#include <utils/snapmgr.h>
#include <utils/tuplesort.h>
#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif
#if PG_VERSION_NUM >= 180000
#include <storage/aio_subsys.h>
#endif
#if PG_VERSION_NUM >= 190000
#include <commands/repack.h>
#else
#include <commands/cluster.h>
#endif

#if PG_VERSION_NUM < 180000
extern bool ignore_checksum_failure;
#endif

/* The snapshot for reading chunks. It may lie in `room`. */
static inline Snapshot compat_toast_snapshot(SnapshotData* room) {
#if PG_VERSION_NUM >= 180000
  (void)room;
  return get_toast_snapshot();
#else
  init_toast_snapshot(room);
  return room;
#endif
}

/* After an error, ends the reads that releasing its resource owner would not. */
static inline void compat_abort_reads(void) {
#if PG_VERSION_NUM >= 180000
  pgaio_error_cleanup();
#elif PG_VERSION_NUM < 160000
  AbortBufferIO();
#endif
}

static inline void compat_reserve_settings(const char* prefix) {
#if PG_VERSION_NUM >= 150000
  MarkGUCPrefixReserved(prefix);
#else
  EmitWarningsOnPlaceholders(prefix);
#endif
}

typedef void (*CompatRequestHook)(void);

/* While shared_preload_libraries are loaded. `request` must call `*next` if that isn't null. */
static inline void compat_request_shared_memory(CompatRequestHook request,
                                                CompatRequestHook* next) {
#if PG_VERSION_NUM >= 150000
  *next = shmem_request_hook;
  shmem_request_hook = request;
#else
  *next = NULL;
  request();
#endif
}

/* Of ExecutorRun. */
#if PG_VERSION_NUM >= 180000
#define COMPAT_RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count
#define COMPAT_RUN_ARGUMENTS query, direction, count
#else
#define COMPAT_RUN_PARAMETERS QueryDesc *query, ScanDirection direction, uint64 count, bool once
#define COMPAT_RUN_ARGUMENTS query, direction, count, once
#endif

static inline bool compat_is_function_step(ExprEvalOp operation) {
#if PG_VERSION_NUM >= 180000
  if (operation == EEOP_FUNCEXPR_STRICT_1 || operation == EEOP_FUNCEXPR_STRICT_2) return true;
#endif
  return operation == EEOP_FUNCEXPR || operation == EEOP_FUNCEXPR_STRICT;
}

static inline bool compat_is_json_expression_step(ExprEvalOp operation) {
#if PG_VERSION_NUM >= 170000
  return operation == EEOP_JSONEXPR_PATH;
#else
  (void)operation;
  return false;
#endif
}

/* Where such a step finds its document and its path. Null unless the path is a constant. */
static inline NullableDatum* compat_json_expression_inputs(const ExprEvalStep* step,
                                                           const Datum** path) {
#if PG_VERSION_NUM >= 170000
  JsonExprState* state = step->d.jsonexpr.jsestate;
  *path = &state->pathspec.value;
  return IsA(state->jsexpr->path_spec, Const) ? &state->formatted_expr : NULL;
#else
  (void)step;
  *path = NULL;
  return NULL;
#endif
}

typedef enum CompatCopyFormat {
  COMPAT_COPY_TEXT,
  COMPAT_COPY_CSV,
  COMPAT_COPY_BINARY,
  COMPAT_COPY_OTHER
} CompatCopyFormat;

static inline CompatCopyFormat compat_copy_format(const CopyFormatOptions* options) {
#if PG_VERSION_NUM >= 190000
  if (options->format == COPY_FORMAT_BINARY) return COMPAT_COPY_BINARY;
  if (options->format == COPY_FORMAT_CSV) return COMPAT_COPY_CSV;
  return options->format == COPY_FORMAT_TEXT ? COMPAT_COPY_TEXT : COMPAT_COPY_OTHER;
#else
  if (options->binary) return COMPAT_COPY_BINARY;
  return options->csv_mode ? COMPAT_COPY_CSV : COMPAT_COPY_TEXT;
#endif
}

/* The expressions that a hash join, or its hash node, hashes. */
static inline List* compat_hash_keys(const PlanState* node) {
#if PG_VERSION_NUM >= 180000
  return list_make1(IsA(node, HashState) ? ((const HashState*)node)->hash_expr
                                         : ((const HashJoinState*)node)->hj_OuterHash);
#else
  return IsA(node, HashState) ? ((const HashState*)node)->hashkeys
                              : ((const HashJoinState*)node)->hj_OuterHashKeys;
#endif
}

/* Null where the server uses no expression for it. */
static inline ExprState* compat_grouping_hash(const TupleHashTableData* table) {
#if PG_VERSION_NUM >= 180000
  return table->tab_hash_expr;
#else
  (void)table;
  return NULL;
#endif
}

/* The next three read the first fields of structs that no header declares. They are the same in
 * every supported version: check them for a new one. */

/* FunctionScanPerFuncState, of nodeFunctionscan.c, starts with the function's SetExprState. */
static inline Node* compat_first_scanned_function(const FunctionScanState* scan) {
  return *(Node* const*)scan->funcstates;
}

/* The subscripts as text datums, from the JsonbSubWorkspace of jsonbsubs.c. */
static inline const Datum* compat_jsonb_subscripts(const SubscriptingRefState* state) {
  typedef struct {
    bool expects_array;
    Oid* types;
    Datum* subscripts;
  } Workspace;
  return ((const Workspace*)state->workspace)->subscripts;
}

/* The text so far, with which the JsonAggState of json.c starts. */
static inline StringInfo compat_aggregated_json(Datum state) {
  return *(StringInfo*)DatumGetPointer(state);
}

static inline RangeType* compat_serialize_range(TypeCacheEntry* type, RangeBound* lower,
                                                RangeBound* upper) {
#if PG_VERSION_NUM >= 160000
  return range_serialize(type, lower, upper, false, NULL);
#else
  return range_serialize(type, lower, upper, false);
#endif
}

/* For a sort of datums that are never null. False after the last. */
static inline bool compat_next_sorted(Tuplesortstate* sort, Datum* datum) {
  bool is_null = false;
#if PG_VERSION_NUM >= 160000
  return tuplesort_getdatum(sort, true, false, datum, &is_null, NULL);
#else
  return tuplesort_getdatum(sort, true, datum, &is_null, NULL);
#endif
}

static inline bool compat_can_print_interval(const Interval* interval) {
  const int64 hours = interval->time / USECS_PER_HOUR;
  return (hours >= PG_INT32_MIN && hours <= PG_INT32_MAX) || PG_VERSION_NUM >= 150000;
}

/* After SPI_commit(), which in later versions does this itself. */
static inline void compat_start_transaction(void) {
#if PG_VERSION_NUM < 150000
  SPI_start_transaction();
#endif
}

/* Eager aggregation groups one side of a join before it is joined. */
static inline bool compat_may_group_early(const PlannerInfo* root) {
#if PG_VERSION_NUM >= 190000
  return root->agg_clause_list != NIL;
#else
  (void)root;
  return false;
#endif
}

/* Before any join is planned. The planner looks at this list again for each. */
static inline void compat_forbid_grouping_early(PlannerInfo* root) {
#if PG_VERSION_NUM >= 190000
  root->agg_clause_list = NIL;
#else
  (void)root;
#endif
}

static inline size_t compat_max_btree_entry(void) {
#if PG_VERSION_NUM >= 180000
  return BTMaxItemSize;
#else
  PageHeaderData page = {.pd_pagesize_version = BLCKSZ};
  return BTMaxItemSize((Page)&page);
#endif
}

static inline TransactionId compat_oldest_transaction(void) {
#if PG_VERSION_NUM >= 170000
  return TransamVariables->oldestXid;
#else
  return ShmemVariableCache->oldestXid;
#endif
}

/* For a descriptor that was filled in column by column. */
static inline TupleDesc compat_finish_columns(TupleDesc columns) {
#if PG_VERSION_NUM >= 190000
  TupleDescFinalize(columns);
#endif
  return columns;
}

#if PG_VERSION_NUM >= 160000
typedef PGIOAlignedBlock CompatFilePage;
#else
typedef PGAlignedBlock CompatFilePage;
#endif

static inline void compat_read_from_file(Relation table, BlockNumber number, char* page) {
  smgrread(RelationGetSmgr(table), MAIN_FORKNUM, number, page);
}

static inline bool compat_page_is_verified(char* page, BlockNumber number) {
#if PG_VERSION_NUM >= 180000
  return PageIsVerified(page, number, 0, NULL);
#else
  return PageIsVerifiedExtended(page, number, 0);
#endif
}

/* An empty table of the same shape, whose files compat_swap_heaps() gives to the old one. */
static inline Oid compat_make_new_heap(Relation old) {
  return make_new_heap(RelationGetRelid(old), old->rd_rel->reltablespace,
#if PG_VERSION_NUM >= 150000
                       old->rd_rel->relam,
#endif
                       old->rd_rel->relpersistence, AccessExclusiveLock);
}

/* It also builds the indexes again, and checks those that are constraints. */
static inline void compat_swap_heaps(Oid old, Oid copy, char persistence) {
  finish_heap_swap(old, copy, false, false, true, true,
#if PG_VERSION_NUM >= 190000
                   true,
#endif
                   RecentXmin, ReadNextMultiXactId(), persistence);
}

static inline bool compat_may_use_schema(Oid schema) {
#if PG_VERSION_NUM >= 160000
  return object_aclcheck(NamespaceRelationId, schema, GetUserId(), ACL_USAGE) == ACLCHECK_OK;
#else
  return pg_namespace_aclcheck(schema, GetUserId(), ACL_USAGE) == ACLCHECK_OK;
#endif
}

#endif
