/* Prints the value of the datum on standard input. It only reads, so it needs no compressor. */
#include <pglz/libpglz_toast.h>
#include <stdio.h>

int main(void) {
  static char datum[8192];
  static char value[65536];
  const size_t size = fread(datum, 1, sizeof datum, stdin);
  const libpglz_result result = libpglz_toast_decompress(datum, size, value, sizeof value, NULL);
  if (result.status != LIBPGLZ_OK) {
    fprintf(stderr, "libpglz %s: %s\n", libpglz_version(), libpglz_describe(result.status));
    return 1;
  }
  return fwrite(value, 1, result.size, stdout) != result.size;
}
