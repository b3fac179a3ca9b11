/* Marks the symbols that the shared library exports. Everything else is hidden, and so is all
 * of the static library. */
#ifndef LIBPGLZ_EXPORT_H
#define LIBPGLZ_EXPORT_H

#ifdef LIBPGLZ_BUILDING_ARCHIVE
#define LIBPGLZ_API
#else
#define LIBPGLZ_API __attribute__((visibility("default")))
#endif

/* Marks what the command, the extension and the bindings share. They link the static library. It is
 * not in the shared one, and may change in any release. */
#define LIBPGLZ_INTERNAL __attribute__((visibility("hidden")))

#endif
