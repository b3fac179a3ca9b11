/* Marks the symbols that the shared library exports. Everything else is hidden, and so is all
 * of the static library. */
#ifndef LIBPGLZ_EXPORT_H
#define LIBPGLZ_EXPORT_H

#ifdef LIBPGLZ_BUILDING_ARCHIVE
#define LIBPGLZ_API
#else
#define LIBPGLZ_API __attribute__((visibility("default")))
#endif

#endif
