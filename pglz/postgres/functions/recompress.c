/* pglz_recompress: the transactions, and what the caller is told. No lock lasts from one batch to
 * the next, so each looks at the tables afresh. */
#include "functions/rewrite.h"

#include <access/table.h>
#include <access/xact.h>
#include <utils/builtins.h>
#include <utils/guc.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/snapmgr.h>
#include <utils/timestamp.h>

#include "functions/compression.h"
#include "functions/obstacles.h"

enum { MILLISECONDS_BETWEEN_REPORTS = 10000 };

/* Members are taken in the order of their OIDs, so this tells all that is done. */
typedef struct Position {
  Oid member;
  BlockNumber page;
} Position;

typedef struct Job {
  Oid table;
  Rewrite rewrite;
  bool commits;
  bool fires_triggers;
  Position committed;
  uint64 page_count;
  uint64 pages_of_earlier_members;
  TimestampTz last_report;
  MemoryContext batch_memory;
} Job;

static Position parse_position(const char* text) {
  char* end = NULL;
  Position position = {.member = (Oid)strtoul(text, &end, 10)};
  if (*end == ':') position.page = (BlockNumber)strtoul(end + 1, NULL, 10);
  /* A sign, a space, a number that wraps or anything after it prints differently. */
  if (strcmp(text, psprintf("%u:%u", position.member, position.page)) != 0) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("\"%s\" is not a position that pglz_recompress has reported", text));
  }
  return position;
}

static void tell_how_to_resume(void* argument) {
  const Position* done = &((const Job*)argument)->committed;
  if (!OidIsValid(done->member)) return;
  errcontext("pglz_recompress, which can go on with resume_at => '%u:%u'", done->member,
             done->page);
}

static void refuse_obstacles(const Job* job, Relation table) {
  const char* column = job->rewrite.column;
  const char* reason = why_not_updatable(table, column);
  if (reason != NULL) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("column \"%s\" can't be recompressed: %s", column, reason));
  }
  const char* fired = job->fires_triggers ? NULL : fired_by_update(table, column);
  if (fired != NULL) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("recompressing column \"%s\" would fire %s", column, fired),
            errhint("To fire none in this session, SET session_replication_role = replica as a "
                    "superuser. Or disable it, or pass fire_triggers => true."));
  }
}

static Relation open_root(const Job* job) {
  Relation root = open_table(job->table, ACL_SELECT | ACL_UPDATE, RowExclusiveLock);
  const char* column = job->rewrite.column;
  const AttrNumber number = get_attnum(job->table, column);
  if (number == InvalidAttrNumber) {
    ereport(
        ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
        errmsg("column \"%s\" of \"%s\" does not exist", column, RelationGetRelationName(root)));
  }
  if (number < 0 || compressible_column(root, number) == NULL) {
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("the values of column \"%s\" are never compressed", column));
  }
  if (!has_column_privilege(job->table, number, ACL_SELECT) ||
      !has_column_privilege(job->table, number, ACL_UPDATE)) {
    aclcheck_error_col(ACLCHECK_NO_PRIV, OBJECT_TABLE, RelationGetRelationName(root), column);
  }
  return root;
}

/* A stricter isolation level would fail at the first row that another transaction changes. */
static const char batch_isolation[] = "read committed";

static void start_next_transaction(const Job* job, const char* isolation) {
  if (!job->commits) {
    CommandCounterIncrement();
    return;
  }
  SPI_commit();
  compat_start_transaction();
  set_config_option("transaction_isolation", isolation, PGC_USERSET, PGC_S_SESSION,
                    GUC_ACTION_LOCAL, true, 0, false);
}

/* Returns whether the member has rows left. It may have been dropped or detached meanwhile. */
static bool run_batch(Job* job, Oid member) {
  Rewrite* rewrite = &job->rewrite;
  PushActiveSnapshot(GetTransactionSnapshot());
  MemoryContext callers = MemoryContextSwitchTo(job->batch_memory);
  rewrite->root = open_root(job);
  rewrite->member = try_table_open(member, RowExclusiveLock);
  const AttrNumber column = get_attnum(member, rewrite->column);
  const bool exists =
      rewrite->member != NULL && column > 0 && compressible_column(rewrite->member, column) != NULL;
  if (exists) {
    refuse_obstacles(job, rewrite->root);
    refuse_obstacles(job, rewrite->member);
    rewrite_batch(rewrite);
  }
  if (rewrite->member != NULL) table_close(rewrite->member, NoLock);
  table_close(rewrite->root, NoLock);
  MemoryContextSwitchTo(callers);
  MemoryContextReset(job->batch_memory);
  PopActiveSnapshot();
  return exists && ItemPointerGetBlockNumber(&rewrite->next) < rewrite->end;
}

static char* describe_tally(const Tally* tally) {
  return psprintf("rewrote " UINT64_FORMAT " values, from " UINT64_FORMAT " to " UINT64_FORMAT
                  " bytes",
                  tally->rewritten, tally->old_bytes, tally->new_bytes);
}

static void report_progress(Job* job, Position position) {
  const TimestampTz now = GetCurrentTimestamp();
  if (job->last_report != 0 &&
      !TimestampDifferenceExceeds(job->last_report, now, MILLISECONDS_BETWEEN_REPORTS)) {
    return;
  }
  job->last_report = now;
  const uint64 done = job->pages_of_earlier_members + position.page;
  ereport(NOTICE,
          errmsg("%d%% done: %s", (int)(100 * done / job->page_count),
                 describe_tally(&job->rewrite.tally)),
          job->commits ? errhint("If this is interrupted, go on with resume_at => '%u:%u'.",
                                 position.member, position.page)
                       : 0);
}

static void report_end(const Tally* tally) {
  ereport(NOTICE, errmsg("done: %s", describe_tally(tally)));
  if (tally->damaged > 0) {
    ereport(WARNING, errmsg("skipped " UINT64_FORMAT " damaged values", tally->damaged),
            errhint("pglz_check() lists them."));
  }
  if (tally->busy > 0) {
    ereport(WARNING,
            errmsg("skipped " UINT64_FORMAT " rows that were in use, or that a policy or "
                   "trigger protects",
                   tally->busy),
            errhint("Another run takes those that are free by then."));
  }
}

/* Each member with the page at which it ends now. Our own new rows may come after that. */
static List* plan_members(Job* job) {
  Relation root = open_root(job);
  warn_of_hidden_rows(root);
  table_close(root, NoLock);
  const List* family = table_family(job->table, AccessShareLock);
  List* ends = NIL;
  ListCell* each = NULL;
  foreach (each, family) {
    Relation member = table_open(lfirst_oid(each), NoLock);
    refuse_obstacles(job, member);
    table_close(member, NoLock);
    Position* end = palloc(sizeof *end);
    *end = (Position){lfirst_oid(each), page_count_of(lfirst_oid(each))};
    job->page_count += end->page;
    ends = lappend(ends, end);
  }
  return ends;
}

static void run_member(Job* job, Position end, Position start, bool is_last) {
  const BlockNumber first = end.member == start.member ? start.page : 0;
  ItemPointerSet(&job->rewrite.next, first, FirstOffsetNumber);
  job->rewrite.end = end.page;
  for (bool more = end.member >= start.member && first < end.page; more;) {
    more = run_batch(job, end.member);
    start_next_transaction(job, batch_isolation);
    const Position reached = {end.member, ItemPointerGetBlockNumber(&job->rewrite.next)};
    if (job->commits) job->committed = reached;
    if (more || !is_last) report_progress(job, reached);
  }
  job->pages_of_earlier_members += end.page;
}

PG_FUNCTION_INFO_V1(pglz_sql_recompress);
Datum pglz_sql_recompress(PG_FUNCTION_ARGS) {
  require_argument(fcinfo, 0, "table");
  require_argument(fcinfo, 1, "column");
  require_argument(fcinfo, 2, "level");
  PreventCommandIfReadOnly("pglz_recompress");
  const Node* call = fcinfo->context;
  Job job = {.table = PG_GETARG_OID(0),
             .commits = call != NULL && IsA(call, CallContext) && !((CallContext*)call)->atomic};
  SPI_connect_ext(job.commits ? SPI_OPT_NONATOMIC : 0);
  job.rewrite.column = pstrdup(NameStr(*PG_GETARG_NAME(1)));
  job.batch_memory =
      AllocSetContextCreate(CurrentMemoryContext, "pglz batch", ALLOCSET_DEFAULT_SIZES);

  PushActiveSnapshot(GetTransactionSnapshot());
  job.rewrite.level = level_named(text_to_cstring(PG_GETARG_TEXT_PP(2)));
  /* The catalog of version 0.2 declares fewer arguments. */
  job.fires_triggers = PG_NARGS() > 4 && !PG_ARGISNULL(4) && PG_GETARG_BOOL(4);
  const bool resumes = PG_NARGS() > 3 && !PG_ARGISNULL(3);
  const Position start =
      resumes ? parse_position(text_to_cstring(PG_GETARG_TEXT_PP(3))) : (Position){0};
  const List* ends = plan_members(&job);
  if (resumes && !list_member_oid(table_family(job.table, NoLock), start.member)) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("the position to resume at belongs to another table"));
  }
  PopActiveSnapshot();
  if (!job.commits) {
    ereport(NOTICE, errmsg("inside a transaction, pglz_recompress can't commit its batches"));
  }
  const char* callers_isolation = pstrdup(GetConfigOption("transaction_isolation", false, false));
  start_next_transaction(&job, batch_isolation);

  ErrorContextCallback context = {error_context_stack, tell_how_to_resume, &job};
  error_context_stack = &context;
  ListCell* end = NULL;
  foreach (end, ends) run_member(&job, *(Position*)lfirst(end), start, lnext(ends, end) == NULL);
  error_context_stack = context.previous;
  start_next_transaction(&job, callers_isolation);
  report_end(&job.rewrite.tally);
  SPI_finish();
  PG_RETURN_VOID();
}
