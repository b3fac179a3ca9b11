#include "repair/survey.h"

#include <access/xlog.h>
#include <storage/checksum.h>
#include <sys/stat.h>
#include <utils/builtins.h>

#include "functions/heap_page.h"
#include "guard.h"

typedef enum PageState {
  PAGE_SOUND,
  PAGE_WRONG_CHECKSUM,
  PAGE_GARBAGE,
  PAGE_OUT_OF_REACH
} PageState;

typedef struct DiskPage {
  Relation table;
  BlockNumber number;
  const char* error;
  CompatFilePage bytes;
} DiskPage;

static const char file_hint[] =
    "Put the file back, or copy what can be read of it to a good disk. If it is lost for good, "
    "create an empty file in its place. Then call this again.";

void refuse_repair(Relation table, const char* reason, const char* hint) {
  ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
          errmsg("can't repair %s: %s", quoted_name(table), reason),
          errdetail("Nothing was changed."), errhint("%s", hint));
}

static void read_from_file(void* argument) {
  DiskPage* page = argument;
  compat_read_from_file(page->table, page->number, page->bytes.data);
}

static PageState read_disk_page(DiskPage* page, BlockNumber number) {
  CHECK_FOR_INTERRUPTS();
  page->number = number;
  const ErrorData* error = run_guarded(read_from_file, page);
  if (error != NULL) {
    page->error = error->message;
    return PAGE_OUT_OF_REACH;
  }
  /* With the right checksum in place, the server's verdict is on the rest alone. */
  char* bytes = page->bytes.data;
  PageHeader header = (PageHeader)bytes;
  const uint16 stored = header->pd_checksum;
  if (DataChecksumsEnabled() && !PageIsNew(bytes)) {
    header->pd_checksum = pg_checksum_page(bytes, number);
  }
  const PageState state = !compat_page_is_verified(bytes, number) ? PAGE_GARBAGE
                          : header->pd_checksum != stored         ? PAGE_WRONG_CHECKSUM
                                                                  : PAGE_SOUND;
  header->pd_checksum = stored;
  return state;
}

/* The server takes the first segment that is short or missing for the table's end. */
static const char* segment_fault(Relation table, BlockNumber page_count) {
  const char* path = TextDatumGetCString(
      DirectFunctionCall1(pg_relation_filepath, ObjectIdGetDatum(RelationGetRelid(table))));
  const BlockNumber last = page_count / RELSEG_SIZE;
  const char* last_path = last > 0 ? psprintf("%s.%u", path, last) : path;
  struct stat file;
  if (stat(last_path, &file) != 0) return psprintf("file \"%s\" may be missing", last_path);
  if (stat(psprintf("%s.%u", path, last + 1), &file) == 0 && file.st_size > 0) {
    return psprintf(
        "file \"%s\" is short, which hides the files after it; fill it up to %zu bytes "
        "with zeros if the rest is lost",
        last_path, (size_t)RELSEG_SIZE * BLCKSZ);
  }
  return NULL;
}

static const char* count_pages_in_files(Relation table, BlockNumber* count) {
  const char* fault = heap_page_count(table, count);
  return fault != NULL ? fault : segment_fault(table, *count);
}

bool has_bad_pages(Relation table) {
  BlockNumber count = 0;
  if (count_pages_in_files(table, &count) != NULL) return true;
  DiskPage page = {.table = table};
  for (BlockNumber number = 0; number < count; ++number) {
    if (read_disk_page(&page, number) != PAGE_SOUND) return true;
  }
  return false;
}

void save_bad_pages(SavedTable* saved, Relation table) {
  BlockNumber count = 0;
  const char* fault = count_pages_in_files(table, &count);
  if (fault != NULL) refuse_repair(table, fault, file_hint);
  const bool ignores_checksums =
      strcmp(GetConfigOption("ignore_checksum_failure", false, false), "on") == 0;
  DiskPage page = {.table = table};
  for (BlockNumber number = 0; number < count; ++number) {
    const PageState state = read_disk_page(&page, number);
    if (state == PAGE_SOUND) continue;
    if (state == PAGE_OUT_OF_REACH) refuse_repair(table, page.error, file_hint);
    if (state == PAGE_WRONG_CHECKSUM && !ignores_checksums) {
      refuse_repair(table,
                    psprintf("page %u fails its checksum, which doesn't tell the sound rows from "
                             "the wrong ones",
                             number),
                    "To keep every value of such pages that passes the checks, though it may have "
                    "wrong bytes, SET ignore_checksum_failure = on and call this again.");
    }
    save_page(
        saved, table, number, page.bytes.data,
        state == PAGE_GARBAGE ? "the page's header is impossible" : "the page fails its checksum");
  }
}

void require_garbage_page(Relation table, BlockNumber number, const char* fault) {
  DiskPage page = {.table = table};
  if (read_disk_page(&page, number) == PAGE_GARBAGE) return;
  refuse_repair(table, fault,
                "The page is not the same each time it is read. Mend the disk first.");
}
