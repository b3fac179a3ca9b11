/* The C interface to getting rows and values back from a table's files and from loose chunks.
 *
 * The rules of libpglz.h apply, and <pglz/recover.hpp> says more of each function. For memory, give
 * both functions, or neither for malloc and free; `allocate` returns memory that is aligned to 8
 * bytes, or null. No object holds anything but that memory between calls, so a caller that takes
 * all of it back needn't destroy them. One thread at a time may use an object. */
#ifndef LIBPGLZ_RECOVER_H
#define LIBPGLZ_RECOVER_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include "pglz/libpglz_heap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "live" or "probably_deleted". Never null, never to be freed. */
LIBPGLZ_API const char* libpglz_state_name(libpglz_heap_state state);

/* False only if it is certain that no query would see the tuple. */
LIBPGLZ_API bool libpglz_may_be_live(libpglz_heap_state state);

/* ---- A table's files ---- */

/* A table's file and the segments that follow it: NAME.1, NAME.2 and so on. It takes about 1 MB.
 * After LIBPGLZ_SOURCE_FAILED, errno has the reason, and libpglz_relation_subject() the file. */
typedef struct libpglz_relation libpglz_relation;

LIBPGLZ_API libpglz_result libpglz_relation_create(void* (*allocate)(void* context, size_t size),
                                                   void (*release)(void* context, void* memory),
                                                   void* context, libpglz_relation** relation);

/* `relation` may be null. */
LIBPGLZ_API void libpglz_relation_destroy(libpglz_relation* relation);

/* Finds the segments and their format, and starts the scan. `xact_folder` is a copy of pg_xact that
 * settles the tuples' states, or null; one without a file of the log is LIBPGLZ_NO_COMMIT_LOG. An
 * empty table is no failure. If no page is a table's, the status is LIBPGLZ_ZEROED_PAGE,
 * LIBPGLZ_FOREIGN_PAGE or LIBPGLZ_GARBAGE_PAGE, and a scan names each page's fault. The functions
 * below may be called only after this one, and not after LIBPGLZ_OUT_OF_MEMORY. */
LIBPGLZ_API libpglz_result libpglz_relation_open(libpglz_relation* relation, const char* path,
                                                 const char* xact_folder, bool ignore_checksums,
                                                 const libpglz_cancel* cancel);

/* The file or folder that the last LIBPGLZ_SOURCE_FAILED or LIBPGLZ_MISSING_SEGMENT is about. */
LIBPGLZ_API const char* libpglz_relation_subject(const libpglz_relation* relation);

LIBPGLZ_API libpglz_heap_format libpglz_relation_format(const libpglz_relation* relation);

/* Whether a segment was written to since it was opened. */
LIBPGLZ_INTERNAL bool libpglz_relation_has_changed(const libpglz_relation* relation);

/* How many items the scan has passed whose tuple the server has cleaned away. */
LIBPGLZ_INTERNAL uint64_t libpglz_relation_emptied_items(const libpglz_relation* relation);

/* Gives the next tuple of a sound page with its ctid and state, or `size` 0 at the end. The tuple's
 * bytes are aligned as in a page, and valid until the next call of this function.
 *
 * The scan goes on after these faults, of which `*block` is the place: LIBPGLZ_ZEROED_PAGE (which
 * may be one that was never used), LIBPGLZ_GARBAGE_PAGE, LIBPGLZ_FOREIGN_PAGE, LIBPGLZ_TORN_PAGE,
 * LIBPGLZ_WRONG_CHECKSUM, LIBPGLZ_TRUNCATED_VALUE for a file that ends inside the page, and
 * LIBPGLZ_MISSING_SEGMENT, which means that pages before this block are lost. */
LIBPGLZ_API libpglz_result libpglz_relation_next(libpglz_relation* relation, uint32_t* block,
                                                 size_t* item, libpglz_heap_tuple* tuple);

/* Gives one tuple after the same checks, or `size` 0 if the item holds none. It doesn't disturb the
 * scan, and reads ahead where blocks are asked for in order. The bytes are valid until the next
 * call of this function. A block or item that isn't there is LIBPGLZ_INVALID_ARGUMENT. */
LIBPGLZ_API libpglz_result libpglz_relation_read(libpglz_relation* relation, uint32_t block,
                                                 size_t item, libpglz_heap_tuple* tuple);

/* ---- A value's chunks ---- */

/* The chunks of one value, in any order, with any holes and repeats. A chunk is sound if it has the
 * size that its number calls for, and all its copies are equal. Any other is lost. */
typedef struct libpglz_chunk_set libpglz_chunk_set;

LIBPGLZ_INTERNAL libpglz_result libpglz_chunk_set_create(
    void* (*allocate)(void* context, size_t size), void (*release)(void* context, void* memory),
    void* context, libpglz_chunk_set** set);

/* `set` may be null. */
LIBPGLZ_INTERNAL void libpglz_chunk_set_destroy(libpglz_chunk_set* set);

/* Empties it for another value. A `chunk_size` of 0 stands for 1996. If `load` is null, use
 * libpglz_chunk_set_add(). Otherwise use libpglz_chunk_set_add_at(), and `load` returns the `size`
 * bytes at `place`, which stay valid until its next call, or null for LIBPGLZ_SOURCE_FAILED. */
LIBPGLZ_INTERNAL void libpglz_chunk_set_reset(libpglz_chunk_set* set, size_t chunk_size,
                                              const void* (*load)(void* context, uint64_t place,
                                                                  size_t size),
                                              void* context);

/* Neither copies the bytes. Each chunk takes 16 bytes of memory. */
LIBPGLZ_INTERNAL libpglz_result libpglz_chunk_set_add(libpglz_chunk_set* set, size_t number,
                                                      const void* chunk, size_t size);
LIBPGLZ_INTERNAL libpglz_result libpglz_chunk_set_add_at(libpglz_chunk_set* set, size_t number,
                                                         size_t size, uint64_t place);

/* Finds the first chunk from `first` on that isn't sound, in a value of `stored_size` bytes. The
 * status is LIBPGLZ_MISSING_CHUNK, LIBPGLZ_REPEATED_CHUNK, LIBPGLZ_WRONG_CHUNK_SIZE, or
 * LIBPGLZ_SURPLUS_CHUNK for one beyond the end. `position` is its number, and `size` its size. It
 * loads only the chunks that are repeated or of the wrong size. */
LIBPGLZ_INTERNAL libpglz_result libpglz_chunk_set_find_fault(libpglz_chunk_set* set,
                                                             size_t stored_size, size_t first);

/* Whether any chunk is there twice, which a server refuses even if the copies are equal. */
LIBPGLZ_INTERNAL bool libpglz_chunk_set_has_repeats(libpglz_chunk_set* set);

/* libpglz_toast_reader_open() with the set's chunks, whose size counts and not the options'. The
 * set and the datum must stay unchanged while the value is read or salvaged. Equal copies of a
 * chunk are harmless unless libpglz_toast_reader_refuse_repeats() is set. */
LIBPGLZ_INTERNAL libpglz_result libpglz_chunk_set_open(libpglz_chunk_set* set,
                                                       libpglz_toast_reader* reader,
                                                       const void* datum, size_t datum_size,
                                                       const libpglz_toast_options* options);

/* libpglz_toast_decompress() in one call, for a datum whose `count` chunks are in memory and in
 * order, with null for one that is lost. A datum that is no pointer needs none. */
LIBPGLZ_API libpglz_result libpglz_detoast(const void* datum, size_t datum_size,
                                           const void* const* chunks, const size_t* chunk_sizes,
                                           size_t count, void* dst, size_t capacity,
                                           const libpglz_toast_options* options);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
