/* The C calls that calls.py compares with. It loads these loops through ctypes. */
#include "pglz/libpglz_toast.h"

/* Each returns how many calls succeeded. */

size_t decompress_each(const char* const* streams, const size_t* sizes, size_t count, char* output,
                       size_t raw_size) {
  size_t done = 0;
  for (size_t i = 0; i < count; ++i) {
    done += libpglz_decompress(streams[i], sizes[i], output, raw_size) == LIBPGLZ_OK;
  }
  return done;
}

size_t detoast_each(const char* const* datums, const size_t* sizes, size_t count, char* output,
                    size_t capacity) {
  size_t done = 0;
  for (size_t i = 0; i < count; ++i) {
    done +=
        libpglz_toast_decompress(datums[i], sizes[i], output, capacity, NULL).status == LIBPGLZ_OK;
  }
  return done;
}

size_t compress_each(const char* const* values, const size_t* sizes, size_t count, char* output,
                     size_t capacity) {
  size_t done = 0;
  for (size_t i = 0; i < count; ++i) {
    size_t written = 0;
    done += libpglz_compress(values[i], sizes[i], output, capacity, LIBPGLZ_LEVEL_BALANCED,
                             &written) == LIBPGLZ_OK;
  }
  return done;
}
