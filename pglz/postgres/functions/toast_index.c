/* A search moves right along a level, or down by one. So it ends if no level has a loop, and every
 * link leads to the level that it should. Others may split and delete pages meanwhile: both keep
 * that true, and our snapshot keeps a deleted page from being used again. */
#include "functions/toast_index.h"

#include <access/table.h>
#include <catalog/pg_am.h>
#include <utils/memutils.h>

#include "guard.h"

typedef struct Visit {
  /* Which run along a level came by, from 1. */
  uint32 run;
  uint32 level;
} Visit;

typedef struct Walk {
  Oid toast_table;
  Relation index;
  BufferAccessStrategy strategy;
  BlockNumber page_count;
  Visit* visits;
  uint32 runs;
  char hazard[NAMEDATALEN];
} Walk;

typedef struct PageCopy {
  const Walk* walk;
  BlockNumber number;
  PGAlignedBlock bytes;
} PageCopy;

static void copy_page(void* argument) {
  PageCopy* copy = argument;
  const Walk* walk = copy->walk;
  const Buffer buffer =
      ReadBufferExtended(walk->index, MAIN_FORKNUM, copy->number, RBM_NORMAL, walk->strategy);
  LockBuffer(buffer, BUFFER_LOCK_SHARE);
  memcpy(copy->bytes.data, BufferGetPage(buffer), BLCKSZ);
  UnlockReleaseBuffer(buffer);
}

/* False for a page that the server would refuse too. */
static bool read_index_page(PageCopy* copy, BlockNumber number) {
  CHECK_FOR_INTERRUPTS();
  copy->number = number;
  return run_guarded(copy_page, copy) == NULL && !PageIsNew(copy->bytes.data) &&
         PageGetSpecialSize(copy->bytes.data) == MAXALIGN(sizeof(BTPageOpaqueData));
}

/* The index may have grown. */
static bool has_page(Walk* walk, BlockNumber number) {
  if (number < walk->page_count) return true;
  const BlockNumber count = RelationGetNumberOfBlocks(walk->index);
  if (number >= count) return false;
  walk->visits = repalloc_huge(walk->visits, count * sizeof(Visit));
  memset(&walk->visits[walk->page_count], 0, (count - walk->page_count) * sizeof(Visit));
  walk->page_count = count;
  return true;
}

static bool fail_at(Walk* walk, BlockNumber number, const char* fault) {
  snprintf(walk->hazard, sizeof walk->hazard, "page %u %s", number, fault);
  return false;
}

static bool walk_level(Walk* walk, BlockNumber number, uint32 level);

/* NOLINTNEXTLINE(misc-no-recursion): each call is a level further down. */
static bool walk_children(Walk* walk, PageCopy* copy, BTPageOpaque links) {
  Page page = copy->bytes.data;
  for (int item = P_FIRSTDATAKEY(links); item <= (int)PageGetMaxOffsetNumber(page); ++item) {
    const size_t offset = ItemIdGetOffset(PageGetItemId(page, item));
    if (offset != MAXALIGN(offset) || offset + sizeof(IndexTupleData) > BLCKSZ) {
      return fail_at(walk, copy->number, "has an entry in an impossible place");
    }
    const BlockNumber child = BTreeTupleGetDownLink((IndexTuple)(page + offset));
    if (!walk_level(walk, child, links->btpo_level - 1)) return false;
  }
  return true;
}

/* Goes right until it meets a page that has been seen.
 * NOLINTNEXTLINE(misc-no-recursion) */
static bool walk_level(Walk* walk, BlockNumber number, uint32 level) {
  check_stack_depth();
  const Visit visit = {++walk->runs, level};
  PageCopy copy;
  copy.walk = walk;
  do {
    if (!has_page(walk, number)) return fail_at(walk, number, "is linked to, but doesn't exist");
    const Visit earlier = walk->visits[number];
    if (earlier.run == visit.run || (earlier.run != 0 && earlier.level != level)) {
      return fail_at(walk, number, "is part of a loop");
    }
    if (earlier.run != 0) return true;
    walk->visits[number] = visit;
    if (!read_index_page(&copy, number)) return true;
    BTPageOpaque links = (BTPageOpaque)PageGetSpecialPointer(copy.bytes.data);
    if (links->btpo_level != level || P_ISLEAF(links) != (level == 0)) {
      return fail_at(walk, number, "is at the wrong level");
    }
    if (level > 0 && !P_IGNORE(links) && !walk_children(walk, &copy, links)) return false;
    number = links->btpo_next;
  } while (number != P_NONE);
  return true;
}

static void walk_from_roots(Walk* walk) {
  PageCopy first = {.walk = walk};
  if (!has_page(walk, BTREE_METAPAGE) || !read_index_page(&first, BTREE_METAPAGE)) return;
  const BTMetaPageData* meta = BTPageGetMeta(first.bytes.data);
  if (meta->btm_magic == BTREE_MAGIC && meta->btm_root != P_NONE &&
      walk_level(walk, meta->btm_root, meta->btm_level)) {
    walk_level(walk, meta->btm_fastroot, meta->btm_fastlevel);
  }
}

static void walk_index(void* argument) {
  Walk* walk = argument;
  Relation table = table_open(walk->toast_table, AccessShareLock);
  Relation* indexes = NULL;
  int count = 0;
  const int valid = toast_open_indexes(table, AccessShareLock, &indexes, &count);
  walk->index = indexes[valid];
  walk->strategy = GetAccessStrategy(BAS_BULKREAD);
  walk->visits = palloc(sizeof(Visit));
  if (walk->index->rd_rel->relam == BTREE_AM_OID) walk_from_roots(walk);
  toast_close_indexes(indexes, count, AccessShareLock);
  table_close(table, AccessShareLock);
}

const char* toast_index_hazard(Oid toast_table) {
  Walk walk = {.toast_table = toast_table};
  run_guarded(walk_index, &walk);
  return walk.hazard[0] != '\0' ? pstrdup(walk.hazard) : NULL;
}
