/* The version of these headers. libpglz_version() gives that of the library that is running. */
#ifndef LIBPGLZ_VERSION_H
#define LIBPGLZ_VERSION_H

#define LIBPGLZ_VERSION_MAJOR 0
#define LIBPGLZ_VERSION_MINOR 3
#define LIBPGLZ_VERSION_PATCH 0

#endif
