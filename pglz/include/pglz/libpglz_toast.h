/* The C interface to values as PostgreSQL stores them: datums, TOAST chunks and WAL page images.
 *
 * The rules of libpglz.h apply. A datum is a varlena with its header; the value is what it stands
 * for, without any header. The position of a failure counts from the start of the datum; of an
 * external value's stored bytes, if it lies there; and is the chunk's number for the three chunk
 * statuses. */
#ifndef LIBPGLZ_TOAST_H
#define LIBPGLZ_TOAST_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include "pglz/libpglz.h"

#ifdef __cplusplus
extern "C" {
#endif

/* This many bytes from the start of a datum always suffice for libpglz_toast_inspect(). */
#define LIBPGLZ_TOAST_MAX_HEADER_SIZE 22

/* A datum is at most 2^30 - 1 bytes, of which 4 are its header. */
#define LIBPGLZ_TOAST_MAX_VALUE_SIZE 1073741819

/* Of the server that wrote the value, or will read it. */
typedef enum libpglz_toast_byte_order {
  LIBPGLZ_LITTLE_ENDIAN = 0,
  LIBPGLZ_BIG_ENDIAN = 1
} libpglz_toast_byte_order;

typedef enum libpglz_toast_form {
  LIBPGLZ_FORM_SHORT_PLAIN = 0, /* A 1-byte header, then the value. */
  LIBPGLZ_FORM_PLAIN = 1,       /* A 4-byte header, then the value. */
  LIBPGLZ_FORM_COMPRESSED = 2,  /* An 8-byte header, then a stream. */
  LIBPGLZ_FORM_EXTERNAL = 3     /* A pointer to chunks, which may or may not be compressed. */
} libpglz_toast_form;

typedef enum libpglz_toast_method {
  LIBPGLZ_METHOD_NONE = 0,
  LIBPGLZ_METHOD_PGLZ = 1,
  LIBPGLZ_METHOD_LZ4 = 2,
  LIBPGLZ_METHOD_ZSTD = 3 /* Only of WAL page images. */
} libpglz_toast_method;

typedef struct libpglz_toast_header {
  libpglz_toast_form form;
  libpglz_toast_method method;
  size_t header_size; /* Where the stream or the plain value starts. A pointer is all header. */
  size_t datum_size;  /* The whole datum, header included. */
  size_t stored_size; /* The bytes after the header or, for a pointer, in all the chunks. */
  size_t raw_size;    /* The size of the value. */
  uint64_t value_id;  /* For a pointer: the chunk_id of its chunks, */
  uint32_t table_id;  /* and the OID of their TOAST table. */
} libpglz_toast_header;

/* Takes the chunks that a fetch function finds. */
typedef struct libpglz_toast_chunk_sink libpglz_toast_chunk_sink;

/* Copies what it needs of the chunk with this chunk_seq. Of one that was not asked for, it only
 * notes whether it lies beyond the value's last, which fails a read of the whole.
 * Returns false once the read has failed, so that the rest needn't be fetched. */
LIBPGLZ_API bool libpglz_toast_deliver(libpglz_toast_chunk_sink* sink, size_t number,
                                       const void* chunk, size_t size);

/* All zeros, or a null pointer, gives the defaults. */
typedef struct libpglz_toast_options {
  libpglz_toast_byte_order byte_order;
  /* If not 0, a larger value is LIBPGLZ_TOO_LARGE, before anything is fetched or allocated. */
  size_t max_size;
  /* For external values. Delivers chunks [first, first + count) to `sink`, in any order. It needn't
   * check them. Returns false only if it could not look, which gives LIBPGLZ_SOURCE_FAILED. */
  bool (*fetch)(void* context, const libpglz_toast_header* pointer, size_t first, size_t count,
                libpglz_toast_chunk_sink* sink);
  void* context;
  /* The size of every chunk but a value's last. 0 stands for 1996. */
  size_t chunk_size;
} libpglz_toast_options;

/* ---- Reading ---- */

/* Whether this build decodes the method. Reading one that it doesn't is LIBPGLZ_UNSUPPORTED. */
LIBPGLZ_API bool libpglz_toast_supports(libpglz_toast_method method);

/* Reads the header at the start of `datum`; the rest needn't be there. `size` is the raw size. A
 * raw size beyond what the method can get from the stored size is LIBPGLZ_BAD_HEADER. `header` is
 * meaningful on success and with LIBPGLZ_TOO_LARGE. */
LIBPGLZ_API libpglz_result libpglz_toast_inspect(const void* datum, size_t datum_size,
                                                 libpglz_toast_header* header,
                                                 const libpglz_toast_options* options);

/* Decodes the value, or reports LIBPGLZ_OUTPUT_TOO_SMALL. Bytes after the datum are ignored. After
 * a failure the first `size` bytes of `dst` are the valid prefix. A compressed external value is
 * joined in allocated memory. */
LIBPGLZ_API libpglz_result libpglz_toast_decompress(const void* datum, size_t datum_size, void* dst,
                                                    size_t capacity,
                                                    const libpglz_toast_options* options);

/* Bytes [offset, offset + length), or the last `length` bytes, of the value; fewer if it ends
 * first. Only the chunks that takes are fetched. `read` may be null; its raw size is ignored. */
LIBPGLZ_API libpglz_result libpglz_toast_decompress_slice(const void* datum, size_t datum_size,
                                                          size_t offset, void* dst, size_t length,
                                                          const libpglz_toast_options* options,
                                                          const libpglz_read_options* read);
LIBPGLZ_API libpglz_result libpglz_toast_decompress_suffix(const void* datum, size_t datum_size,
                                                           void* dst, size_t length,
                                                           const libpglz_toast_options* options,
                                                           const libpglz_read_options* read);

/* ---- Reading chunks without their pointer ---- */

/* Takes `stored`, the first `available` of `stored_size` bytes of joined chunks, for a compressed
 * value. Only the pointer knows whether it is one, so this succeeds if its 4-byte header is
 * plausible: it names pglz or lz4, and a raw size above the stored size but at most 88 or 255 times
 * that. */
LIBPGLZ_API libpglz_result libpglz_toast_inspect_stored(const void* stored, size_t available,
                                                        size_t stored_size,
                                                        libpglz_toast_header* header,
                                                        const libpglz_toast_options* options);

/* libpglz_toast_decompress() for all the joined chunks of a compressed value. */
LIBPGLZ_API libpglz_result libpglz_toast_decompress_stored(const void* stored, size_t stored_size,
                                                           void* dst, size_t capacity,
                                                           const libpglz_toast_options* options);

/* ---- An open value ---- */

/* Reads one value at a time: inline or external; pglz, lz4 or plain. It keeps its buffers from one
 * value to the next. One thread at a time may use it.
 *
 * What it was opened on must stay alive and unchanged while it is read, except for the options and
 * source structs, which are copied. A view that it returns is valid until its next call. After a
 * failed open, every read is LIBPGLZ_INVALID_ARGUMENT. */
typedef struct libpglz_toast_reader libpglz_toast_reader;

/* Give both functions, or neither for malloc and free. `allocate` returns memory that is aligned to
 * 8 bytes, or null. A caller that takes back all of that memory needn't destroy the reader. */
LIBPGLZ_API libpglz_result libpglz_toast_reader_create(
    void* (*allocate)(void* context, size_t size), void (*release)(void* context, void* memory),
    void* context, libpglz_toast_reader** reader);

/* `reader` may be null. */
LIBPGLZ_API void libpglz_toast_reader_destroy(libpglz_toast_reader* reader);

/* Lets the caller stop any read, of this value and later ones. */
LIBPGLZ_API void libpglz_toast_reader_set_cancel(libpglz_toast_reader* reader,
                                                 const libpglz_cancel* cancel);

/* A chunk that is delivered twice with the same bytes is harmless unless this is set. A server
 * refuses it. */
LIBPGLZ_API void libpglz_toast_reader_refuse_repeats(libpglz_toast_reader* reader, bool refuse);

/* The ways to open read only the header, and `size` is the raw size. */

/* Opens a datum. The chunks of an external one come from the options' fetch function. */
LIBPGLZ_API libpglz_result libpglz_toast_reader_open(libpglz_toast_reader* reader,
                                                     const libpglz_source* datum,
                                                     const libpglz_toast_options* options);

/* Opens an external datum whose chunks are joined in `stored`. Any other datum is opened as it is.
 * Too few stored bytes are LIBPGLZ_MISSING_CHUNK, for the reads that need them. */
LIBPGLZ_API libpglz_result libpglz_toast_reader_open_joined(libpglz_toast_reader* reader,
                                                            const void* datum, size_t datum_size,
                                                            const libpglz_source* stored,
                                                            const libpglz_toast_options* options);

/* Opens the joined chunks of a compressed value whose pointer is lost. Nothing tells whether the
 * last chunks are there, so no read relies on the stream's end. */
LIBPGLZ_API libpglz_result libpglz_toast_reader_open_stored(libpglz_toast_reader* reader,
                                                            const libpglz_source* stored,
                                                            const libpglz_toast_options* options);

/* The same for a value that is not compressed. */
LIBPGLZ_API libpglz_result libpglz_toast_reader_open_plain(libpglz_toast_reader* reader,
                                                           const libpglz_source* stored,
                                                           const libpglz_toast_options* options);

/* Opens a bare pglz stream. If `raw_size` is LIBPGLZ_UNKNOWN_SIZE, the header has it once the value
 * has been streamed or validated to its end. Until then, its prefix is LIBPGLZ_TOO_LARGE. */
LIBPGLZ_API libpglz_result libpglz_toast_reader_open_stream(libpglz_toast_reader* reader,
                                                            const libpglz_source* stream,
                                                            size_t raw_size);

LIBPGLZ_API libpglz_toast_header libpglz_toast_reader_header(const libpglz_toast_reader* reader);

/* The next three read part of the value, so damage elsewhere may go unnoticed. */

/* Reads up to `length` bytes from `offset` on, with as little fetching and decoding as it can. A
 * read that starts where the last one ended goes on from there. The options' raw size is ignored.
 * After a failure `size` is 0. */
LIBPGLZ_API libpglz_result libpglz_toast_reader_read(libpglz_toast_reader* reader, size_t offset,
                                                     void* dst, size_t length,
                                                     const libpglz_read_options* options);

/* Reads some bytes, and none only at the end, for a caller that offers the value as a file. It
 * keeps `*read_from_start`, which is 0 at first, for each file. Reads that go from the start to the
 * end without a gap then refuse all that libpglz_toast_reader_read_all() does. */
LIBPGLZ_INTERNAL libpglz_result libpglz_toast_reader_read_as_file(libpglz_toast_reader* reader,
                                                                  size_t offset, void* dst,
                                                                  size_t length,
                                                                  size_t* read_from_start);

/* Decodes at least the first `length` bytes, or all if there are fewer. `*bytes` and `size` are all
 * that is decoded so far, also after a failure. It resumes where the last call stopped. */
LIBPGLZ_API libpglz_result libpglz_toast_reader_prefix(libpglz_toast_reader* reader, size_t length,
                                                       const void** bytes);

/* The next four refuse whatever the server refuses. That includes a chunk beyond the last, if the
 * fetch function delivers it with the last. */

/* Decodes the value to `dst`, or reports LIBPGLZ_OUTPUT_TOO_SMALL. After a failure `size` bytes had
 * decoded: see libpglz_shows_only_at_end(). */
LIBPGLZ_API libpglz_result libpglz_toast_reader_read_all(libpglz_toast_reader* reader, void* dst,
                                                         size_t capacity);

/* Completes the prefix, and sets `*datum` to the value as a plain datum with a 4-byte header,
 * aligned to 8 bytes. `size` doesn't count the header. */
LIBPGLZ_API libpglz_result libpglz_toast_reader_detoast(libpglz_toast_reader* reader,
                                                        const void** datum);

/* Sets `*piece` to `size` bytes from `offset` on, at most `limit` (which must not be 0) of them. It
 * decodes from the start, or goes on from the last call, in fixed memory unless lz4 has a very long
 * run. All that decodes is delivered before a failure is. At the end of the value, and after a
 * failure, `*piece` is null and the result is that of libpglz_toast_reader_read_all(). */
LIBPGLZ_API libpglz_result libpglz_toast_reader_stream(libpglz_toast_reader* reader, size_t offset,
                                                       size_t limit, const void** piece);

/* Streams to the end, from wherever the stream has got to. It also reports LIBPGLZ_OVERSHOOT. */
LIBPGLZ_API libpglz_result libpglz_toast_reader_validate(libpglz_toast_reader* reader);

/* ---- Reading what is left of a value that has lost chunks ---- */

typedef enum libpglz_toast_doubt {
  LIBPGLZ_DOUBT_UNKNOWN = 0, /* Lost, or dependent on what is. Zeros stand for these bytes. */
  LIBPGLZ_DOUBT_SUSPECT = 1, /* Decoded from a stream with damage whose place nothing tells. */
  LIBPGLZ_DOUBT_UNPLACED = 2 /* One stretch of the value, whose place in it nothing tells. */
} libpglz_toast_doubt;

/* Either function may be null. Returning false gives LIBPGLZ_CANCELLED. */
typedef struct libpglz_toast_salvage_sink {
  /* Gets all the bytes, in order. */
  bool (*write)(void* context, const void* bytes, size_t size);
  /* Gets the ranges in doubt, in the order of their ends. There can be one for every few bytes. */
  bool (*doubt)(void* context, size_t offset, size_t size, libpglz_toast_doubt doubt);
  void* context;
} libpglz_toast_salvage_sink;

typedef struct libpglz_toast_salvage_report {
  size_t known_size; /* These three add up to the raw size. */
  size_t suspect_size;
  size_t unknown_size;
  size_t unplaced_count; /* The stretches that decode but can't be placed, */
  size_t unplaced_size;  /* and their total size. */
  size_t lost_chunks;
  libpglz_result damage; /* Damage in the chunks that are left, if any showed. */
} libpglz_toast_salvage_report;

/* Gives `value` as many bytes as the raw size, and the ranges that are in doubt. `unplaced`, which
 * may be null, gets the stretches that have no known place, one after another. It succeeds however
 * much is lost, and `size` is the number of known bytes. A chunk is lost if it can't be read. In
 * joined chunks it must keep its place, and the source must fail to read what touches it. */
LIBPGLZ_API libpglz_result libpglz_toast_reader_salvage(libpglz_toast_reader* reader,
                                                        const libpglz_toast_salvage_sink* value,
                                                        const libpglz_toast_salvage_sink* unplaced,
                                                        libpglz_toast_salvage_report* report);

/* ---- Writing ---- */

/* The longest stream that PostgreSQL would keep for a value of this size; 0 if there is none. */
LIBPGLZ_API size_t libpglz_toast_max_stream_size(size_t raw_size);

/* A raw size above LIBPGLZ_TOAST_MAX_VALUE_SIZE is LIBPGLZ_TOO_LARGE. */

/* Writes the 4-byte header of a plain datum. */
LIBPGLZ_API libpglz_result libpglz_toast_write_plain_header(size_t raw_size, void* dst,
                                                            size_t capacity,
                                                            libpglz_toast_byte_order byte_order);

/* Writes the 8-byte header of a pglz datum. A stream longer than libpglz_toast_max_stream_size() is
 * LIBPGLZ_INVALID_ARGUMENT: a server that moved it to chunks could take it for a plain value. */
LIBPGLZ_API libpglz_result
libpglz_toast_write_compressed_header(size_t raw_size, size_t stream_size, void* dst,
                                      size_t capacity, libpglz_toast_byte_order byte_order);

/* All zeros, or a null pointer, gives the defaults. */
typedef struct libpglz_toast_store_options {
  /* Null: PostgreSQL's default strategy, and the defaults otherwise. */
  const libpglz_compress_options* compression;
  libpglz_toast_byte_order byte_order;
  /* The largest row that is left alone, its 24-byte header included. 0 stands for 2032. */
  size_t threshold;
  /* For the pointer, should there be one. A value id beyond 32 bits is LIBPGLZ_INVALID_ARGUMENT. */
  uint64_t value_id;
  uint32_t table_id;
} libpglz_toast_store_options;

/* A capacity that suffices for libpglz_toast_store(). */
LIBPGLZ_API size_t libpglz_toast_store_bound(size_t raw_size);

/* At LIBPGLZ_LEVEL_POSTGRES, writes the datum that PostgreSQL would keep for the value in a
 * one-column table with EXTENDED storage. It describes it in `header`. A pointer is followed by its
 * stored bytes: cut them into chunks of any size. `size` counts both. */
LIBPGLZ_API libpglz_result libpglz_toast_store(const void* value, size_t raw_size, void* dst,
                                               size_t capacity, libpglz_level level,
                                               libpglz_toast_header* header,
                                               const libpglz_toast_store_options* options);

/* ---- WAL page images ---- */

/* The fields of a WAL record's image header. */
typedef struct libpglz_toast_page_image {
  int server_version; /* Such as 14 or 140011. The meaning of `flags` changed with 15. */
  uint8_t flags;      /* bimg_info */
  size_t hole_offset;
  size_t hole_length; /* Only a compressed image with a hole records this. Else it may be 0. */
} libpglz_toast_page_image;

/* What a WAL record says of a block's image. */
typedef struct libpglz_toast_image_header {
  libpglz_toast_page_image fields;
  size_t image_size; /* Of the image in the record. */
  libpglz_toast_method method;
  bool apply; /* Whether recovery restores the page from it. */
} libpglz_toast_image_header;

/* Reads the image header that follows the 4-byte header of each block that has an image. `size` is
 * its own size, 5 or 7. A method that this build lacks is no failure here. */
LIBPGLZ_API libpglz_result libpglz_toast_read_image_header(const void* bytes, size_t size,
                                                           int server_version,
                                                           libpglz_toast_byte_order byte_order,
                                                           libpglz_toast_image_header* header);

/* Restores the page with its hole zeroed. After a failure `size` is 0. Only libzstd allocates. */
LIBPGLZ_API libpglz_result libpglz_toast_restore_page(const void* image, size_t image_size,
                                                      const libpglz_toast_page_image* header,
                                                      void* page, size_t page_size);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
