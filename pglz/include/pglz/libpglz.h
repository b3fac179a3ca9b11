/* The C interface to pglz streams.
 *
 * Streams are untrusted. Callers own every buffer and pad none; input and output must not overlap.
 * A pointer to a buffer may be null if its size is 0, and so may `options`, `cancel`, `consumed`
 * and `written`; no other may. Any number of threads may call any function, but a compressor or a
 * stream decoder serves one thread at a time. Callbacks must return: no longjmp, no exceptions.
 *
 * <pglz/libpglz_toast.h> adds datums, TOAST chunks and WAL page images. */
#ifndef LIBPGLZ_H
#define LIBPGLZ_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pglz/export.h"
#include "pglz/version.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Results ---- */

typedef enum libpglz_status {
  LIBPGLZ_OK = 0,

  /* A damaged stream. */
  LIBPGLZ_TRUNCATED_TAG = 1,       /* The input ends inside a tag. */
  LIBPGLZ_ZERO_OFFSET = 2,         /* A match has offset 0. */
  LIBPGLZ_OFFSET_BEFORE_START = 3, /* A match reaches back before the first output byte. */
  LIBPGLZ_TRUNCATED_STREAM = 4,    /* The input ends before the raw size is reached. */
  LIBPGLZ_TRAILING_INPUT = 5,      /* Input is left over once the raw size is reached. */
  LIBPGLZ_OVERSHOOT = 6,           /* The last match runs past the raw size. */

  /* The call could not be carried out. */
  LIBPGLZ_OUTPUT_TOO_SMALL = 16,
  LIBPGLZ_GAVE_UP = 17, /* One of PostgreSQL's give-up rules applied. */
  LIBPGLZ_INVALID_ARGUMENT = 18,
  LIBPGLZ_OUT_OF_MEMORY = 19,
  LIBPGLZ_CANCELLED = 20,
  LIBPGLZ_SOURCE_FAILED = 21, /* The caller's read function failed. */
  LIBPGLZ_TOO_LARGE = 22,     /* A size exceeds the caller's limit or the format's. */
  LIBPGLZ_UNSUPPORTED = 23,   /* An unknown method, pointer tag or format version. */

  /* Seek indexes. */
  LIBPGLZ_DAMAGED_INDEX = 32,
  LIBPGLZ_INDEX_MISMATCH = 33, /* The index belongs to another stream. */

  /* Stored values. */
  LIBPGLZ_TRUNCATED_VALUE = 48, /* There are fewer bytes than the header announces. */
  LIBPGLZ_BAD_HEADER = 49,      /* A header or pointer contradicts itself. */
  LIBPGLZ_MISSING_CHUNK = 50,
  LIBPGLZ_REPEATED_CHUNK = 51,
  LIBPGLZ_WRONG_CHUNK_SIZE = 52,
  LIBPGLZ_DAMAGED_LZ4 = 53,
  LIBPGLZ_SURPLUS_CHUNK = 54, /* There is a chunk beyond the value's last. */
  LIBPGLZ_DAMAGED_JSONB = 55,

  /* A table's pages. */
  LIBPGLZ_ZEROED_PAGE = 80,
  LIBPGLZ_GARBAGE_PAGE = 81,
  LIBPGLZ_FOREIGN_PAGE = 82,
  LIBPGLZ_TORN_PAGE = 83,
  LIBPGLZ_WRONG_CHECKSUM = 84,
  LIBPGLZ_DAMAGED_TUPLE = 85,
  LIBPGLZ_COLUMN_MISMATCH = 86,

  /* WAL page images. */
  LIBPGLZ_DAMAGED_ZSTD = 88,

  /* A cluster's files. */
  LIBPGLZ_MISSING_SEGMENT = 96,
  LIBPGLZ_NO_COMMIT_LOG = 97
} libpglz_status;

typedef struct libpglz_result {
  libpglz_status status;
  size_t size;     /* How many output bytes are valid. */
  size_t position; /* After a failure, where in the input its cause lies. */
} libpglz_result;

/* Stands for a size that the caller doesn't know. */
#define LIBPGLZ_UNKNOWN_SIZE SIZE_MAX

/* If `requested` is set it is polled during long calls, and stops them by returning true. */
typedef struct libpglz_cancel {
  bool (*requested)(void* context);
  void* context;
} libpglz_cancel;

/* A short English phrase for the status. Never null, never to be freed. */
LIBPGLZ_API const char* libpglz_describe(libpglz_status status);

/* Whether the fault is one that shows only when a stream ends, since its sizes don't add up. The
 * damage may lie anywhere before, so none of the output can be trusted. */
LIBPGLZ_API bool libpglz_shows_only_at_end(libpglz_status status);

/* ---- What is running ---- */

/* The version of the library that is running, such as "0.1.0". */
LIBPGLZ_API const char* libpglz_version(void);

/* The name of a kernel that this CPU can run, slowest first, or null if there is none with this
 * number. The last is the default. They all give the same results. */
LIBPGLZ_API const char* libpglz_kernel_name(size_t number);

/* The name of the kernel in use. */
LIBPGLZ_API const char* libpglz_current_kernel(void);

/* Makes the whole process use this kernel, for tests and benchmarks. A name that
 * libpglz_kernel_name() doesn't give is LIBPGLZ_INVALID_ARGUMENT. */
LIBPGLZ_API libpglz_result libpglz_select_kernel(const char* name);

/* ---- Compression ---- */

typedef enum libpglz_level {
  LIBPGLZ_LEVEL_FAST = 0,
  LIBPGLZ_LEVEL_BALANCED = 1,
  LIBPGLZ_LEVEL_BEST = 2,    /* The smallest stream, under the conditions in docs/compression.md. */
  LIBPGLZ_LEVEL_POSTGRES = 3 /* Byte for byte what PostgreSQL writes. */
} libpglz_level;

/* The layout and meaning of PostgreSQL's PGLZ_Strategy. */
typedef struct libpglz_pg_strategy {
  int32_t min_input_size;
  int32_t max_input_size;
  int32_t min_comp_rate;
  int32_t first_success_by;
  int32_t match_size_good;
  int32_t match_size_drop;
} libpglz_pg_strategy;

/* PostgreSQL's PGLZ_strategy_default and PGLZ_strategy_always. */
LIBPGLZ_API extern const libpglz_pg_strategy* const libpglz_pg_strategy_default;
LIBPGLZ_API extern const libpglz_pg_strategy* const libpglz_pg_strategy_always;

/* PostgreSQL hashes plain chars, so its output differs between x86 and Linux on Arm. */
typedef enum libpglz_char_sign {
  LIBPGLZ_CHAR_PLATFORM = 0,
  LIBPGLZ_CHAR_SIGNED = 1,
  LIBPGLZ_CHAR_UNSIGNED = 2
} libpglz_char_sign;

/* All zeros, or a null pointer, gives the defaults. */
typedef struct libpglz_compress_options {
  const libpglz_pg_strategy* strategy; /* Its give-up rules apply. Null: never give up. */
  size_t restart_interval;             /* If not 0, no match reaches across a multiple of it. */
  libpglz_char_sign char_sign;         /* Which machine LIBPGLZ_LEVEL_POSTGRES imitates. */
  libpglz_cancel cancel;
} libpglz_compress_options;

/* A capacity that suffices for any input of this size; SIZE_MAX if there is none. */
LIBPGLZ_API size_t libpglz_compress_bound(size_t size);

/* Never gives up: with libpglz_compress_bound() bytes of room it always writes a stream, even one
 * longer than its input. With less it succeeds if the stream fits. `*written` is 0 after a failure,
 * and bytes of `dst` beyond it are unspecified. LIBPGLZ_LEVEL_BEST allocates up to 17 MiB; the
 * other levels take up to 56 KB of stack instead. */
LIBPGLZ_API libpglz_status libpglz_compress(const void* src, size_t src_size, void* dst,
                                            size_t capacity, libpglz_level level, size_t* written);

/* A reusable compressor. It lives in the caller's memory, never allocates, and needs no cleanup. */
typedef struct libpglz_compressor libpglz_compressor;

/* The memory needed for inputs of up to `max_input_size` bytes, or LIBPGLZ_UNKNOWN_SIZE. */
LIBPGLZ_API size_t libpglz_compressor_memory_size(libpglz_level level, size_t max_input_size);

/* Sets up a compressor in `memory`, of any alignment, and copies the options. Returns null if the
 * memory is too small for any input. The memory must stay where it is while it is used. */
LIBPGLZ_API libpglz_compressor* libpglz_compressor_init(void* memory, size_t memory_size,
                                                        libpglz_level level,
                                                        const libpglz_compress_options* options);

/* As libpglz_compress(), with the compressor's level and options. Input too large for its memory is
 * LIBPGLZ_OUT_OF_MEMORY, and options that don't go together are LIBPGLZ_INVALID_ARGUMENT. No call
 * affects the next. */
LIBPGLZ_API libpglz_result libpglz_compressor_compress(libpglz_compressor* compressor,
                                                       const void* src, size_t src_size, void* dst,
                                                       size_t capacity);

/* ---- Decoding ---- */

/* Decodes to the `raw_size` bytes at `dst`, and allocates nothing. Succeeds exactly where
 * PostgreSQL's complete mode does. libpglz_validate() tells where a failure lies, and how much of
 * `dst` is valid. */
LIBPGLZ_API libpglz_status libpglz_decompress(const void* src, size_t src_size, void* dst,
                                              size_t raw_size);

/* Decodes until `dst` is full or the stream ends between two items, as PostgreSQL's partial mode
 * does. The first `size` bytes of `dst` are valid, and the rest is unspecified. */
LIBPGLZ_API libpglz_result libpglz_decompress_prefix(const void* src, size_t src_size, void* dst,
                                                     size_t capacity);

/* How many stream bytes always suffice for the first `prefix_size` output bytes. */
LIBPGLZ_API size_t libpglz_prefix_input_bound(size_t prefix_size, size_t src_size);

/* The outcome of libpglz_decompress(), without an output buffer. It also reports
 * LIBPGLZ_OVERSHOOT. With LIBPGLZ_UNKNOWN_SIZE, `size` is what the items add up to. */
LIBPGLZ_API libpglz_result libpglz_validate(const void* src, size_t src_size, size_t raw_size);

/* Decodes a stream that arrives in pieces. It lives in the caller's memory and needs no cleanup. */
typedef struct libpglz_stream_decoder libpglz_stream_decoder;

/* The memory needed, for a value of any size: under 256 KB. */
LIBPGLZ_API size_t libpglz_stream_decoder_memory_size(void);

/* Sets up a decoder in `memory`, of any alignment. Returns null if the memory is too small. With a
 * raw size it accepts what libpglz_decompress() does; with LIBPGLZ_UNKNOWN_SIZE it decodes every
 * item. */
LIBPGLZ_API libpglz_stream_decoder* libpglz_stream_decoder_init(void* memory, size_t memory_size,
                                                                size_t raw_size);

/* Decodes until the input is used up or the output is full. Pass what was not consumed again, and
 * keep calling while the output comes back full. Damage is reported once every byte before it has
 * been delivered. Bytes of `dst` beyond `*written` are unspecified. */
LIBPGLZ_API libpglz_status libpglz_stream_decoder_decode(libpglz_stream_decoder* decoder,
                                                         const void* src, size_t src_size,
                                                         void* dst, size_t capacity,
                                                         size_t* consumed, size_t* written);

/* The verdict if the input ends here; sizes and positions count from the start of the stream.
 * LIBPGLZ_OUTPUT_TOO_SMALL means that output is still pending. */
LIBPGLZ_API libpglz_result libpglz_stream_decoder_finish(const libpglz_stream_decoder* decoder);

/* Starts on another stream, in the same memory. */
LIBPGLZ_API void libpglz_stream_decoder_reset(libpglz_stream_decoder* decoder, size_t raw_size);

/* ---- Slices ---- */

/* Bytes [offset, offset + length), or the last `length` bytes, of all that the stream's items
 * produce; fewer if it ends first, and then the rest of `dst` is untouched. A slice reports the
 * damage that it meets, but doesn't look at the whole stream. A suffix needs the whole stream's
 * true end. `*written` is 0 after a failure. */
LIBPGLZ_API libpglz_status libpglz_decompress_slice(const void* src, size_t src_size, size_t offset,
                                                    void* dst, size_t length, size_t* written);
LIBPGLZ_API libpglz_status libpglz_decompress_suffix(const void* src, size_t src_size, void* dst,
                                                     size_t length, size_t* written);

/* A stream of `size` bytes: at `data`, or if that is null, behind `read`. */
typedef struct libpglz_source {
  const void* data;
  size_t size;
  /* Copies stream bytes [offset, offset + size) to `buffer`; returns false if it can't. */
  bool (*read)(void* context, size_t offset, void* buffer, size_t size);
  void* context;
} libpglz_source;

/* A checked view of a saved seek index. Only libpglz_index_load() sets its fields. */
typedef struct libpglz_index {
  const void* saved;
  size_t saved_size;
  size_t raw_size;
} libpglz_index;

/* All zeros, or a null pointer, gives the defaults. */
typedef struct libpglz_read_options {
  /* The raw size of a whole, exact stream, which lets a slice be sought from the nearer end. 0 or
   * LIBPGLZ_UNKNOWN_SIZE if it isn't known. */
  size_t raw_size;
  /* An index of this stream, or null. */
  const libpglz_index* index;
  /* Working memory, of any alignment. Without it a read may allocate. With too little, or if
   * allocation fails, it is slower and still right. */
  void* scratch;
  size_t scratch_size;
  libpglz_cancel cancel;
} libpglz_read_options;

/* The most scratch memory that a read of this stream can use: under 256 KB plus 2% of it. */
LIBPGLZ_API size_t libpglz_slice_scratch_size(size_t src_size);

/* libpglz_decompress_slice() and libpglz_decompress_suffix(), from any source and with options. */
LIBPGLZ_API libpglz_result libpglz_read_slice(const libpglz_source* source, size_t offset,
                                              void* dst, size_t length,
                                              const libpglz_read_options* options);
LIBPGLZ_API libpglz_result libpglz_read_suffix(const libpglz_source* source, void* dst,
                                               size_t length, const libpglz_read_options* options);

/* A place between two bytes of a value. One beyond either end means that end. */
typedef struct libpglz_place {
  size_t distance;
  bool counted_from_end;
} libpglz_place;

/* Reads the bytes between `begin` and `end`, or the first `capacity` of them; none if `end` comes
 * first. */
LIBPGLZ_API libpglz_result libpglz_read_range(const libpglz_source* source, libpglz_place begin,
                                              libpglz_place end, void* dst, size_t capacity,
                                              const libpglz_read_options* options);

/* ---- Seek indexes ---- */

/* A capacity that suffices for libpglz_build_index(). `spacing` is the number of output bytes
 * between checkpoints: at least 1024, or 0 for the default of 128 KB. */
LIBPGLZ_API size_t libpglz_index_bound(size_t raw_size, size_t spacing);

/* Decodes the stream once and writes its index: `size` bytes, the same on every machine, which may
 * be stored anywhere. A damaged stream gets no index. */
LIBPGLZ_API libpglz_result libpglz_build_index(const libpglz_source* source, void* dst,
                                               size_t capacity, size_t spacing,
                                               const libpglz_cancel* cancel);

/* Checks all of `saved`, and that the stream has the size, start and end of the indexed one.
 * `saved` must stay alive and unchanged while `index` is used, by any number of threads. To use it
 * after a failure is LIBPGLZ_INVALID_ARGUMENT. */
LIBPGLZ_API libpglz_result libpglz_index_load(libpglz_index* index, const void* saved,
                                              size_t saved_size, const libpglz_source* source);

/* The full check: LIBPGLZ_INDEX_MISMATCH unless the whole stream's checksum is the indexed one's.
 */
LIBPGLZ_API libpglz_result libpglz_index_verify(const libpglz_index* index,
                                                const libpglz_source* source,
                                                const libpglz_cancel* cancel);

/* ---- PostgreSQL's signatures and results ---- */

/* `dest` holds `slen + 4` bytes. A null strategy is the default. Returns -1 if it gives up. */
LIBPGLZ_API int32_t libpglz_pg_compress(const char* source, int32_t slen, char* dest,
                                        const libpglz_pg_strategy* strategy);

/* Returns the number of bytes produced, or -1. The rest of `dest` is unspecified. Without
 * `check_complete` it decodes a prefix, for which the start of the stream is enough. */
LIBPGLZ_API int32_t libpglz_pg_decompress(const char* source, int32_t slen, char* dest,
                                          int32_t rawsize, bool check_complete);

/* How many stream bytes always suffice for the first `rawsize` output bytes. */
LIBPGLZ_API int32_t libpglz_pg_maximum_compressed_size(int32_t rawsize,
                                                       int32_t total_compressed_size);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
