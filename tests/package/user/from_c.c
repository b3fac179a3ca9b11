/* Prints the library's version after a round trip. */
#include <pglz/libpglz.h>
#include <pglz/libpglz_toast.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  static const char text[] = "one fish, two fish, one fish, two fish, one fish, two fish";
  char stream[2 * sizeof text];
  char restored[sizeof text];
  size_t size = 0;

  libpglz_status status =
      libpglz_compress(text, sizeof text, stream, sizeof stream, LIBPGLZ_LEVEL_POSTGRES, &size);
  if (status == LIBPGLZ_OK) status = libpglz_decompress(stream, size, restored, sizeof restored);
  if (status != LIBPGLZ_OK || size >= sizeof text || memcmp(text, restored, sizeof text) != 0) {
    fprintf(stderr, "the round trip failed: %s\n", libpglz_describe(status));
    return 1;
  }
  char headers[32];
  snprintf(headers, sizeof headers, "%d.%d.%d", LIBPGLZ_VERSION_MAJOR, LIBPGLZ_VERSION_MINOR,
           LIBPGLZ_VERSION_PATCH);
  puts(headers);
  return strcmp(headers, libpglz_version()) != 0 || !libpglz_toast_supports(LIBPGLZ_METHOD_PGLZ);
}
