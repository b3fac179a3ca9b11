/* A subtransaction would be the usual way, but before version 17 a parallel query can't start one.
 * Work that only reads needs just the part of an abort that the server's background writer also
 * uses to carry on after an error: the locks and buffers, and a resource owner of its own. */
#include "guard.h"

#include <access/xact.h>
#include <miscadmin.h>
#include <storage/condition_variable.h>
#include <storage/lwlock.h>
#include <utils/memutils.h>
#include <utils/resowner.h>
#include <utils/wait_event.h>

static bool may_come_from_data(int code) {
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

ErrorData* catch_error(void (*work)(void* argument), void* argument) {
  MemoryContext memory = CurrentMemoryContext;
  ErrorData* volatile error = NULL;
  PG_TRY();
  work(argument);
  PG_CATCH();
  MemoryContextSwitchTo(memory);
  error = CopyErrorData();
  FlushErrorState();
  PG_END_TRY();
  return error;
}

typedef struct Guarded {
  void (*work)(void* argument);
  void* argument;
  MemoryContext memory;
} Guarded;

static void work_in_own_memory(void* argument) {
  const Guarded* guarded = argument;
  MemoryContext callers = MemoryContextSwitchTo(guarded->memory);
  guarded->work(guarded->argument);
  MemoryContextSwitchTo(callers);
}

ErrorData* run_guarded(void (*work)(void* argument), void* argument) {
  ResourceOwner outer = CurrentResourceOwner;
  ResourceOwner own = ResourceOwnerCreate(outer, "pglz guard");
  CurrentResourceOwner = own;
  Guarded guarded = {
      work, argument,
      AllocSetContextCreate(CurrentMemoryContext, "pglz guard", ALLOCSET_DEFAULT_SIZES)};
  ErrorData* error = catch_error(work_in_own_memory, &guarded);
  if (error != NULL && !may_come_from_data(error->sqlerrcode)) ReThrowError(error);

  const bool succeeded = error == NULL;
  HOLD_INTERRUPTS();
  if (!succeeded) release_after_error();
  ResourceOwnerRelease(own, RESOURCE_RELEASE_BEFORE_LOCKS, succeeded, false);
  ResourceOwnerRelease(own, RESOURCE_RELEASE_LOCKS, succeeded, false);
  ResourceOwnerRelease(own, RESOURCE_RELEASE_AFTER_LOCKS, succeeded, false);
  CurrentResourceOwner = outer;
  ResourceOwnerDelete(own);
  MemoryContextDelete(guarded.memory);
  RESUME_INTERRUPTS();
  return error;
}

ErrorData* run_and_roll_back(void (*work)(void* argument), void* argument, Oid user) {
  MemoryContext callers = CurrentMemoryContext;
  ResourceOwner owner = CurrentResourceOwner;
  Guarded guarded = {work, argument,
                     AllocSetContextCreate(callers, "pglz trial", ALLOCSET_DEFAULT_SIZES)};
  BeginInternalSubTransaction(NULL);
  MemoryContextSwitchTo(callers);
  /* The rollback restores the user. */
  SetUserIdAndSecContext(user, SECURITY_RESTRICTED_OPERATION);
  ErrorData* error = catch_error(work_in_own_memory, &guarded);
  RollbackAndReleaseCurrentSubTransaction();
  MemoryContextSwitchTo(callers);
  CurrentResourceOwner = owner;
  MemoryContextDelete(guarded.memory);
  const int category = error != NULL ? ERRCODE_TO_CATEGORY(error->sqlerrcode) : 0;
  if (category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_INSUFFICIENT_RESOURCES ||
      category == ERRCODE_TRANSACTION_ROLLBACK) {
    ReThrowError(error);
  }
  return error;
}
