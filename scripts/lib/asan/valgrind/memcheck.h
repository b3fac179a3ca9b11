/* Stands in for Valgrind's header in a server that is built with USE_VALGRIND.
 *
 * Such a server says which bytes may be touched: those that palloc was asked for, until they are
 * freed, and a shared buffer while it is pinned. This passes that on to AddressSanitizer, which
 * would otherwise see only palloc's large blocks. */
#ifndef PGLZ_ASAN_MEMCHECK_H
#define PGLZ_ASAN_MEMCHECK_H

#include <sanitizer/asan_interface.h>

#define VALGRIND_MAKE_MEM_NOACCESS(address, size) __asan_poison_memory_region(address, size)
#define VALGRIND_MAKE_MEM_DEFINED(address, size) __asan_unpoison_memory_region(address, size)
#define VALGRIND_MAKE_MEM_UNDEFINED(address, size) __asan_unpoison_memory_region(address, size)
#define VALGRIND_MEMPOOL_ALLOC(pool, address, size) __asan_unpoison_memory_region(address, size)
#define VALGRIND_MEMPOOL_CHANGE(pool, old, address, size) \
  __asan_unpoison_memory_region(address, size)

/* A server with assertions wipes what it frees, and marks it as not to be touched. */
#define VALGRIND_MEMPOOL_FREE(pool, address) ((void)0)
#define VALGRIND_MEMPOOL_TRIM(pool, address, size) ((void)0)
#define VALGRIND_CREATE_MEMPOOL(pool, redzone, zeroed) ((void)0)
#define VALGRIND_DESTROY_MEMPOOL(pool) ((void)0)
#define VALGRIND_CHECK_MEM_IS_DEFINED(address, size) ((void)0)
#define VALGRIND_COUNT_ERRORS 0
#define VALGRIND_PRINTF(...) ((void)0)

#endif
