/* Follows pointers into a copy of a TOAST table's files, without that table's index. */
#ifndef PGLZ_POSTGRES_TOAST_FILE_H
#define PGLZ_POSTGRES_TOAST_FILE_H

#include "functions/relation_files.h"

typedef struct ToastFile ToastFile;

/* Scans all of the files, within work_mem. The result is in the current memory context. */
ToastFile* toast_file_open(const char* path, StoredValue* value);

/* Unless the transaction aborts, this must be called. */
void toast_file_close(ToastFile* file);

/* Replaces a pointer by an inline datum with the same stored bytes, in the current memory context.
 * Returns null, or else why it can't. */
const char* toast_file_fetch(ToastFile* file, const void** stored);

#endif
