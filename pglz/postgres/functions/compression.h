/* Makes the compressed datums that the server stores as they are. */
#ifndef PGLZ_POSTGRES_COMPRESSION_H
#define PGLZ_POSTGRES_COMPRESSION_H

#include "verdict.h"

/* Raises an error for a name that is no level's. */
libpglz_level level_named(const char* name);

/* Returns `plain` itself where the value is left to the server. */
struct varlena* compress_plain(StoredValue* value, struct varlena* plain, libpglz_level level);

/* Opens `datum` in `value`, and returns a plain datum that lasts until the next read. Null if it is
 * damaged, since compressing it again would hide that for good. */
struct varlena* sound_plain_value(StoredValue* value, Datum datum, const ContentRule* rule);

/* Compresses `plain`, which is the open value. Null unless that takes less room than it does now.
 */
struct varlena* compress_smaller(StoredValue* value, struct varlena* plain, libpglz_level level);

/* Sizes as pg_column_size() counts them, which leaves out the header of a value in chunks. */
size_t stored_size_of(const struct varlena* datum);
size_t size_in_place_of(const struct varlena* old, const struct varlena* replacement);

#endif
