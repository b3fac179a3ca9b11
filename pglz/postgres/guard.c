/* A subtransaction would be the usual way, but before version 17 a parallel query can't start one.
 * Work that only reads needs just the part of an abort that the server's background writer also
 * uses to carry on after an error: the locks and buffers, and a resource owner of its own. */
#include "guard.h"

#include <miscadmin.h>
#include <storage/condition_variable.h>
#include <storage/lwlock.h>
#include <utils/resowner.h>
#include <utils/wait_event.h>

static bool blames_data(int code) {
  const int category = ERRCODE_TO_CATEGORY(code);
  return category == ERRCODE_INTERNAL_ERROR || category == ERRCODE_SYSTEM_ERROR ||
         category == ERRCODE_DATA_EXCEPTION || category == ERRCODE_PROGRAM_LIMIT_EXCEEDED;
}

static void release_after_error(void) {
  LWLockReleaseAll();
  pgstat_report_wait_end();
  compat_abort_reads();
  UnlockBuffers();
  ConditionVariableCancelSleep();
}

static ErrorData* try_work(void (*work)(void* argument), void* argument) {
  MemoryContext memory = CurrentMemoryContext;
  ErrorData* volatile error = NULL;
  PG_TRY();
  work(argument);
  PG_CATCH();
  if (!blames_data(geterrcode())) PG_RE_THROW();
  MemoryContextSwitchTo(memory);
  error = CopyErrorData();
  FlushErrorState();
  PG_END_TRY();
  return error;
}

ErrorData* run_guarded(void (*work)(void* argument), void* argument) {
  ResourceOwner outer = CurrentResourceOwner;
  ResourceOwner own = ResourceOwnerCreate(outer, "pglz guard");
  CurrentResourceOwner = own;
  ErrorData* error = try_work(work, argument);

  const bool succeeded = error == NULL;
  HOLD_INTERRUPTS();
  if (!succeeded) release_after_error();
  ResourceOwnerRelease(own, RESOURCE_RELEASE_BEFORE_LOCKS, succeeded, false);
  ResourceOwnerRelease(own, RESOURCE_RELEASE_LOCKS, succeeded, false);
  ResourceOwnerRelease(own, RESOURCE_RELEASE_AFTER_LOCKS, succeeded, false);
  CurrentResourceOwner = outer;
  ResourceOwnerDelete(own);
  RESUME_INTERRUPTS();
  return error;
}
