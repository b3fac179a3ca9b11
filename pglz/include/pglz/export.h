/* Marks the symbols that the shared library exports. Everything else is hidden. */
#ifndef LIBPGLZ_EXPORT_H
#define LIBPGLZ_EXPORT_H

#define LIBPGLZ_API __attribute__((visibility("default")))

#endif
