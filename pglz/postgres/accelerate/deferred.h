/* The output of FETCH and EXECUTE. */
#ifndef PGLZ_ACCELERATE_DEFERRED_H
#define PGLZ_ACCELERATE_DEFERRED_H

#include "compat.h"

#include <tcop/dest.h>

/* For a statement at the top level: a receiver that stands before `next`, or else `next` itself. It
 * lasts as long as the statement's portal. */
DestReceiver* deferring_receiver(DestReceiver* next);

#endif
