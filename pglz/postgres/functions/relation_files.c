#include "functions/relation_files.h"

#include <utils/guc.h>

/* Raises an error unless the result is a success, or a fault of what is in the files. */
static bool files_ok(const RelationFiles* files, libpglz_result result) {
  if (value_ok(files->value, result)) return true;
  if (result.status == LIBPGLZ_SOURCE_FAILED) {
    ereport(ERROR, errcode_for_file_access(),
            errmsg("could not read \"%s\": %m", libpglz_relation_subject(files->relation)),
            errhint("The server reads it, as its own user. A relative path starts in its data "
                    "folder."));
  }
  return false;
}

const char* files_open(RelationFiles* files, const char* path, const char* xact_folder,
                       StoredValue* value) {
  *files = (RelationFiles){.path = path, .value = value};
  value_ok(value,
           libpglz_relation_create(allocate_in, release_in, value->memory, &files->relation));
  const bool ignores_checksums =
      strcmp(GetConfigOption("ignore_checksum_failure", false, false), "on") == 0;
  const libpglz_result opened =
      libpglz_relation_open(files->relation, path, xact_folder, ignores_checksums, &value->cancel);
  if (opened.status == LIBPGLZ_NO_COMMIT_LOG) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("\"%s\" holds no file of the commit log", xact_folder),
            errhint("Give a copy of the folder pg_xact."));
  }
  const bool has_pages = files_ok(files, opened);
  files->format = libpglz_relation_format(files->relation);
  if (!has_pages) return libpglz_describe(opened.status);
  if (opened.size != 0 && (files->format.byte_order != SERVER_BYTE_ORDER ||
                           files->format.alignment != MAXIMUM_ALIGNOF)) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("\"%s\" has another byte order or alignment than this server", path),
            errhint("Use a machine like the one that wrote it, or the command \"pglz export\"."));
  }
  return NULL;
}

bool files_next(RelationFiles* files, FoundTuple* found) {
  for (;;) {
    CHECK_FOR_INTERRUPTS();
    const libpglz_result result =
        libpglz_relation_next(files->relation, &found->block, &found->item, &found->tuple);
    found->fault = NULL;
    if (files_ok(files, result)) return result.size != 0;
    if (result.status == LIBPGLZ_MISSING_SEGMENT) {
      found->fault = "the pages before this one are lost, because a segment is missing or cut";
    } else if (result.status == LIBPGLZ_TRUNCATED_VALUE) {
      found->fault = "the file ends inside this page";
    } else if (result.status != LIBPGLZ_ZEROED_PAGE) {
      found->fault = libpglz_describe(result.status);
    }
    if (found->fault != NULL) return true;
    ++files->zeroed_pages;
  }
}

bool files_read(RelationFiles* files, uint32 block, size_t item, libpglz_heap_tuple* tuple) {
  return files_ok(files, libpglz_relation_read(files->relation, block, item, tuple));
}

void files_report(const RelationFiles* files) {
  if (files->zeroed_pages != 0) {
    ereport(NOTICE,
            errmsg("pages that hold only zeros in \"%s\": %zu", files->path, files->zeroed_pages),
            errdetail("They were never used, or else their rows are lost."));
  }
  if (libpglz_relation_has_changed(files->relation)) {
    ereport(WARNING, errmsg("\"%s\" changed while it was read", files->path),
            errdetail("Rows may be missing, or have an older state."), errhint("Read a copy."));
  }
}
