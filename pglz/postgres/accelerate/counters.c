/* A process counts in its own memory, and adds to its database's totals at the end of each query
 * that has read a large value. The totals tell the sizes of values that a user may not read, so
 * they are shown only to those who may see all statistics. */
#include "accelerate/counters.h"

#include <catalog/pg_authid.h>
#include <funcapi.h>
#include <storage/ipc.h>
#include <storage/lwlock.h>
#include <storage/shmem.h>
#include <storage/spin.h>
#include <utils/inval.h>
#include <utils/syscache.h>
#include <utils/timestamp.h>

enum { MAX_DATABASES = 1024 };

typedef struct DatabaseTotals {
  /* Invalid while the place is free. */
  Oid database;
  pg_atomic_uint64 counts[COUNTER_COUNT];
} DatabaseTotals;

typedef struct SharedTotals {
  /* For `reset_at`, and for changing a place's database. */
  slock_t lock;
  TimestampTz reset_at;
  /* The last is for all that find no other. */
  DatabaseTotals places[MAX_DATABASES + 1];
} SharedTotals;

uint64 counters[COUNTER_COUNT];

/* Null unless the module is in shared_preload_libraries. */
static SharedTotals* shared;
static shmem_startup_hook_type next_startup;

static bool may_see_counters(void) {
  return has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS);
}

/* An error here would break pg_settings, for which older servers call this too. */
const char* counters_as_json(void) {
  static const char* const names[COUNTER_COUNT] = {"values_decoded", "cache_hits",
                                                   "bytes_decoded",  "bytes_skipped",
                                                   "chunks_fetched", "chunks_skipped"};
  if (!may_see_counters()) return "<insufficient privilege>";
  StringInfoData json;
  initStringInfo(&json);
  for (int i = 0; i < COUNTER_COUNT; ++i) {
    appendStringInfo(&json, "%s\"%s\": " UINT64_FORMAT, i == 0 ? "{" : ", ", names[i], counters[i]);
  }
  appendStringInfoChar(&json, '}');
  return json.data;
}

static DatabaseTotals* take_place(void) {
  DatabaseTotals* place = &shared->places[MAX_DATABASES];
  SpinLockAcquire(&shared->lock);
  for (int i = MAX_DATABASES - 1; i >= 0 && place->database != MyDatabaseId; --i) {
    DatabaseTotals* other = &shared->places[i];
    if (other->database == MyDatabaseId || !OidIsValid(other->database)) place = other;
  }
  if (place != &shared->places[MAX_DATABASES]) place->database = MyDatabaseId;
  SpinLockRelease(&shared->lock);
  return place;
}

void counters_publish(void) {
  static uint64 published[COUNTER_COUNT];
  /* A database keeps its place for as long as it exists. */
  static DatabaseTotals* place;
  if (shared == NULL) return;
  if (place == NULL) place = take_place();
  for (int i = 0; i < COUNTER_COUNT; ++i) {
    if (counters[i] == published[i]) continue;
    pg_atomic_fetch_add_u64(&place->counts[i], (int64)(counters[i] - published[i]));
    published[i] = counters[i];
  }
}

static void clear(DatabaseTotals* place) {
  for (int i = 0; i < COUNTER_COUNT; ++i) pg_atomic_write_u64(&place->counts[i], 0);
}

static void start_shared_memory(void) {
  if (next_startup != NULL) next_startup();
  bool found = false;
  LWLockAcquire(AddinShmemInitLock, LW_EXCLUSIVE);
  shared = ShmemInitStruct("pglz", sizeof *shared, &found);
  if (!found) {
    SpinLockInit(&shared->lock);
    shared->reset_at = GetCurrentTimestamp();
    for (size_t place = 0; place < lengthof(shared->places); ++place) {
      shared->places[place].database = InvalidOid;
      for (int i = 0; i < COUNTER_COUNT; ++i)
        pg_atomic_init_u64(&shared->places[place].counts[i], 0);
    }
  }
  LWLockRelease(AddinShmemInitLock);
}

static CompatRequestHook next_request;

static void request_shared_memory(void) {
  if (next_request != NULL) next_request();
  RequestAddinShmemSpace(sizeof(SharedTotals));
}

void counters_install(void) {
  if (!process_shared_preload_libraries_in_progress) return;
  compat_request_shared_memory(request_shared_memory, &next_request);
  next_startup = shmem_startup_hook;
  shmem_startup_hook = start_shared_memory;
}

static void require_shared_memory(void) {
  if (shared != NULL) return;
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("pg_stat_pglz needs pglz in shared_preload_libraries"),
          errhint("SHOW pglz.stats gives the totals of this session."));
}

/* Frees the place of a database that was dropped, and so has no session that could use it. */
static bool is_in_use(DatabaseTotals* place) {
  const Oid database = place->database;
  if (!OidIsValid(database)) return pg_atomic_read_u64(&place->counts[VALUES_DECODED]) != 0;
  AcceptInvalidationMessages();
  if (SearchSysCacheExists1(DATABASEOID, ObjectIdGetDatum(database))) return true;
  SpinLockAcquire(&shared->lock);
  if (place->database == database) {
    clear(place);
    place->database = InvalidOid;
  }
  SpinLockRelease(&shared->lock);
  return false;
}

PG_FUNCTION_INFO_V1(pglz_sql_stat);
Datum pglz_sql_stat(PG_FUNCTION_ARGS) {
  if (SRF_IS_FIRSTCALL()) {
    if (!may_see_counters()) {
      ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
              errmsg("pg_stat_pglz is only for members of pg_read_all_stats"));
    }
    require_shared_memory();
    FuncCallContext* first = SRF_FIRSTCALL_INIT();
    MemoryContext callers = MemoryContextSwitchTo(first->multi_call_memory_ctx);
    get_call_result_type(fcinfo, NULL, &first->tuple_desc);
    BlessTupleDesc(first->tuple_desc);
    first->user_fctx = shared->places;
    MemoryContextSwitchTo(callers);
  }
  FuncCallContext* call = SRF_PERCALL_SETUP();
  DatabaseTotals* place = call->user_fctx;
  const DatabaseTotals* end = shared->places + lengthof(shared->places);
  while (place < end && !is_in_use(place)) ++place;
  if (place == end) SRF_RETURN_DONE(call);
  call->user_fctx = place + 1;

  Datum values[1 + COUNTER_COUNT + 1] = {ObjectIdGetDatum(place->database)};
  bool nulls[lengthof(values)] = {!OidIsValid(place->database)};
  for (int i = 0; i < COUNTER_COUNT; ++i) {
    values[1 + i] = Int64GetDatum((int64)pg_atomic_read_u64(&place->counts[i]));
  }
  SpinLockAcquire(&shared->lock);
  const TimestampTz reset_at = shared->reset_at;
  SpinLockRelease(&shared->lock);
  values[1 + COUNTER_COUNT] = TimestampTzGetDatum(reset_at);
  SRF_RETURN_NEXT(call, HeapTupleGetDatum(heap_form_tuple(call->tuple_desc, values, nulls)));
}

PG_FUNCTION_INFO_V1(pglz_sql_stat_reset);
Datum pglz_sql_stat_reset(PG_FUNCTION_ARGS) {
  (void)fcinfo;
  require_shared_memory();
  for (size_t place = 0; place < lengthof(shared->places); ++place) clear(&shared->places[place]);
  const TimestampTz now = GetCurrentTimestamp();
  SpinLockAcquire(&shared->lock);
  shared->reset_at = now;
  SpinLockRelease(&shared->lock);
  PG_RETURN_VOID();
}
