/* The faults that checking a table finds. */
#ifndef PGLZ_POSTGRES_FINDINGS_H
#define PGLZ_POSTGRES_FINDINGS_H

#include "functions/row.h"
#include "functions/table.h"
#include "verdict.h"

typedef enum Fault {
  UNREADABLE_PAGE,
  DAMAGED_ROW,
  DAMAGED_INDEX,
  MISSING_CHUNKS,
  DAMAGED_VALUE,
  /* The data of these may be sound. */
  UNKNOWN_STATUS,
  NOT_RESTORABLE,
  NOT_CHECKED
} Fault;

/* What is zero is unknown, or hidden from the caller. A whole page has item number 0. */
typedef struct Place {
  Oid table;
  bool has_ctid;
  ItemPointerData ctid;
  const Column* column;
  uint64 value_id;
  /* For a row of pg_statistic or pg_rewrite, the table or view that it describes. */
  Oid described;
} Place;

typedef struct Findings {
  /* `missing_chunks` is an array of integers, or 0. */
  void (*take)(void* context, const Place* place, Fault fault, const char* detail,
               Datum missing_chunks);
  void* context;
} Findings;

const char* fault_name(Fault fault);
const char* ctid_text(const Place* place);

/* Adds the ctid, the column's name and the value's id. */
void add_place(Row* row, const Place* place);

/* What belongs in `described`, given a row's fields. */
Oid described_by_row(Oid table, const Datum* fields, const bool* nulls);

void report_finding(Findings* findings, const Place* place, Fault fault, const char* detail,
                    Datum missing_chunks);
void report_verdict(Findings* findings, const Place* place, const Verdict* verdict);

#endif
