/* A scan notes each page on which a value has chunks. The notes are sorted into a temporary file,
 * and only the first value id of each of its blocks stays in memory: about a kilobyte for each
 * gigabyte of chunks. */
#include "functions/toast_file.h"

#include <access/detoast.h>
#include <catalog/pg_operator.h>
#include <catalog/pg_type.h>
#include <lib/stringinfo.h>
#include <storage/buffile.h>

typedef struct PageNote {
  uint32 value_id;
  uint32 block;
} PageNote;

enum { NOTES_PER_BLOCK = BLCKSZ / sizeof(PageNote) };

struct ToastFile {
  RelationFiles files;
  libpglz_chunk_set* chunks;

  BufFile* notes;
  size_t block_count;
  /* An array of uint32. */
  StringInfoData first_ids;

  /* The block of notes that was read last. */
  size_t loaded_block;
  size_t loaded_count;
  PageNote loaded[NOTES_PER_BLOCK];
};

static bool read_chunk(const ToastFile* file, const libpglz_heap_tuple* tuple,
                       libpglz_heap_chunk* chunk) {
  return tuple->size != 0 &&
         libpglz_heap_read_chunk(tuple, &file->files.format, chunk).status == LIBPGLZ_OK;
}

/* A note is sorted as one number. Flipping the sign makes that the order of unsigned ones. */
static int64 sort_key(PageNote note) {
  return (int64)((uint64)note.value_id << 32 | note.block) ^ PG_INT64_MIN;
}

static PageNote note_of(int64 key) {
  return (PageNote){(uint32)((uint64)(key ^ PG_INT64_MIN) >> 32), (uint32)key};
}

static void note_pages(ToastFile* file, Tuplesortstate* sort) {
  FoundTuple first_fault = {0};
  size_t faults = 0;
  bool has_other_rows = false;
  PageNote last = {0};
  for (FoundTuple found; files_next(&file->files, &found);) {
    libpglz_heap_chunk chunk;
    if (found.fault != NULL) {
      if (faults++ == 0) first_fault = found;
    } else if (!read_chunk(file, &found.tuple, &chunk)) {
      has_other_rows = true;
    } else if (chunk.value_id != last.value_id || found.block != last.block) {
      last = (PageNote){(uint32)chunk.value_id, found.block};
      tuplesort_putdatum(sort, Int64GetDatum(sort_key(last)), false);
    }
  }
  if (has_other_rows && last.value_id == 0) {
    ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
            errmsg("\"%s\" is not the file of a TOAST table", file->files.path));
  }
  if (faults != 0) {
    ereport(WARNING, errcode(ERRCODE_DATA_CORRUPTED),
            errmsg("pages that can't be read in \"%s\": %zu", file->files.path, faults),
            errdetail("The first is page %u: %s.", first_fault.block, first_fault.fault));
  }
}

static void write_notes(ToastFile* file, Tuplesortstate* sort) {
  PageNote last = {0};
  size_t count = 0;
  for (Datum key; compat_next_sorted(sort, &key);) {
    PageNote note = note_of(DatumGetInt64(key));
    if (note.value_id == last.value_id && note.block == last.block) continue;
    if (count++ % NOTES_PER_BLOCK == 0) {
      CHECK_FOR_INTERRUPTS();
      appendBinaryStringInfo(&file->first_ids, (char*)&note.value_id, sizeof note.value_id);
      ++file->block_count;
    }
    BufFileWrite(file->notes, &note, sizeof note);
    last = note;
  }
}

ToastFile* toast_file_open(const char* path, StoredValue* value) {
  ToastFile* file = palloc0(sizeof *file);
  /* If no page is sound, the scan says so, and the rows still have their other values. */
  files_open(&file->files, path, NULL, value);
  value_ok(value, libpglz_chunk_set_create(allocate_in, release_in, value->memory, &file->chunks));
  initStringInfo(&file->first_ids);
  file->loaded_block = SIZE_MAX;

  Tuplesortstate* sort =
      tuplesort_begin_datum(INT8OID, Int8LessOperator, InvalidOid, false, work_mem, NULL, 0);
  note_pages(file, sort);
  tuplesort_performsort(sort);
  file->notes = BufFileCreateTemp(false);
  write_notes(file, sort);
  tuplesort_end(sort);
  return file;
}

void toast_file_close(ToastFile* file) {
  BufFileClose(file->notes);
  files_report(&file->files);
}

/* How many of `count` sorted items start with an id below `value_id`. */
static size_t count_below(uint32 value_id, const void* items, size_t count, size_t item_size) {
  size_t low = 0;
  while (low < count) {
    const size_t middle = low + (count - low) / 2;
    if (*(const uint32*)((const char*)items + middle * item_size) < value_id) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

static void load_notes(ToastFile* file, size_t block) {
  if (block == file->loaded_block) return;
  if (BufFileSeekBlock(file->notes, (long)block) != 0) {
    ereport(ERROR, errcode_for_file_access(), errmsg("could not seek in a temporary file"));
  }
  file->loaded_count = BufFileRead(file->notes, file->loaded, BLCKSZ) / sizeof(PageNote);
  file->loaded_block = block;
}

/* The copies of one value's chunks. */
typedef struct Gathered {
  uint32 value_id;
  /* Of libpglz_heap_chunk. */
  List* chunks;
  size_t size;
  /* Gathering stops beyond this, which leaves room for each chunk to be there twice. */
  size_t max_size;
} Gathered;

static void gather_from_page(ToastFile* file, uint32 block, Gathered* gathered) {
  libpglz_heap_tuple tuple;
  for (size_t item = 1; files_read(&file->files, block, item, &tuple); ++item) {
    libpglz_heap_chunk chunk;
    if (!read_chunk(file, &tuple, &chunk) || chunk.value_id != gathered->value_id) continue;
    libpglz_heap_chunk* copy = palloc(sizeof chunk + chunk.size);
    *copy = chunk;
    copy->data = memcpy(copy + 1, chunk.data, chunk.size);
    gathered->chunks = lappend(gathered->chunks, copy);
    gathered->size += chunk.size;
    value_ok(file->files.value,
             libpglz_chunk_set_add(file->chunks, copy->number, copy->data, copy->size));
  }
}

static void gather(ToastFile* file, Gathered* gathered) {
  const uint32 id = gathered->value_id;
  const size_t before = count_below(id, file->first_ids.data, file->block_count, sizeof id);
  for (size_t block = Max(before, 1) - 1; block < file->block_count; ++block) {
    load_notes(file, block);
    size_t at = count_below(id, file->loaded, file->loaded_count, sizeof(PageNote));
    for (; at < file->loaded_count; ++at) {
      if (file->loaded[at].value_id != id || gathered->size > gathered->max_size) return;
      CHECK_FOR_INTERRUPTS();
      gather_from_page(file, file->loaded[at].block, gathered);
    }
  }
}

/* The chunks are sound. */
static struct varlena* join(const Gathered* gathered, const libpglz_toast_header* pointer,
                            size_t chunk_size) {
  struct varlena* joined = palloc(VARHDRSZ + pointer->stored_size);
  if (pointer->method == LIBPGLZ_METHOD_NONE) {
    SET_VARSIZE(joined, VARHDRSZ + pointer->stored_size);
  } else {
    SET_VARSIZE_COMPRESSED(joined, VARHDRSZ + pointer->stored_size);
  }
  const ListCell* cell = NULL;
  foreach (cell, gathered->chunks) {
    const libpglz_heap_chunk* chunk = lfirst(cell);
    memcpy((char*)joined + VARHDRSZ + chunk->number * chunk_size, chunk->data, chunk->size);
  }
  return joined;
}

const char* toast_file_fetch(ToastFile* file, const void** stored) {
  StoredValue* value = file->files.value;
  const libpglz_toast_options options = {.byte_order = SERVER_BYTE_ORDER};
  libpglz_toast_header pointer;
  const libpglz_result inspected =
      libpglz_toast_inspect(*stored, TOAST_POINTER_SIZE, &pointer, &options);
  if (inspected.status != LIBPGLZ_OK) return libpglz_describe(inspected.status);

  const size_t chunk_size = libpglz_heap_chunk_size(&file->files.format);
  libpglz_chunk_set_reset(file->chunks, chunk_size, NULL, NULL);
  Gathered gathered = {(uint32)pointer.value_id, NIL, 0, 2 * pointer.stored_size};
  gather(file, &gathered);
  if (gathered.size > gathered.max_size) {
    return psprintf("value %u has far more chunks than its size calls for", gathered.value_id);
  }
  const libpglz_result fault = libpglz_chunk_set_find_fault(file->chunks, pointer.stored_size, 0);
  if (!value_ok(value, fault)) {
    return psprintf("value %u, chunk %zu: %s", gathered.value_id, fault.position,
                    libpglz_describe(fault.status));
  }
  const struct varlena* joined = join(&gathered, &pointer, chunk_size);
  list_free_deep(gathered.chunks);

  libpglz_toast_header header;
  if (libpglz_toast_inspect(joined, VARSIZE(joined), &header, &options).status != LIBPGLZ_OK ||
      header.raw_size != pointer.raw_size || header.method != pointer.method) {
    return psprintf("value %u starts with a header that differs from its pointer",
                    gathered.value_id);
  }
  *stored = joined;
  return NULL;
}
