/* For a client, we write a row ourselves, and give the server a row of nulls whose message is then
 * dropped. So its loop still runs once for each row, and its counts stay right. For a file, a
 * program, or a format or encoding that we don't write, the server gets the row decoded. */
#include "output/copy_rows.h"

#include <commands/copy.h>
#include <commands/progress.h>
#include <mb/pg_wchar.h>
#include <utils/backend_progress.h>
#include <utils/backend_status.h>

#include "output/row_writer.h"
#include "output/wire.h"

/* What a column of the slot was before we changed it. */
typedef struct ChangedColumn {
  int index;
  Datum value;
  bool is_null;
  Whole whole;
  CacheHint hint;
} ChangedColumn;

struct CopyRows {
  const CopyStmt* statement;
  MemoryContext memory;
  /* The query may change the setting, but COPY keeps to what it was. */
  int client_encoding;
  CacheUser* user;
  /* Null if the rows are the server's to write. */
  RowWriter* writer;
  bool is_binary;
  LineFormat line;
  bool is_first_row;

  TupleTableSlot* changed_row;
  ChangedColumn* columns;
  int column_count;
  /* How many bytes were sent beyond those that the server has counted. */
  int64 uncounted_size;
};

/* The message for a row of nulls follows ours at once. */
static bool drops_next_row;
static size_t dropped_size;

static bool drop_row_of_nulls(char type, size_t size) {
  const bool drops = drops_next_row && type == COPY_DATA;
  if (drops) dropped_size = size;
  if (drops || !is_within_result(type)) drops_next_row = false;
  return drops;
}

CopyRows* copy_rows_create(const CopyStmt* statement) {
  CopyRows* rows = palloc0(sizeof *rows);
  rows->statement = statement;
  rows->memory = CurrentMemoryContext;
  rows->client_encoding = pg_get_client_encoding();
  rows->is_first_row = true;
  dropped_size = 0;
  return rows;
}

static void prepare_writer(CopyRows* rows, TupleDesc columns, Relation table) {
  CopyFormatOptions options = {0};
  ProcessCopyOptions(NULL, &options, false, rows->statement->options);
  const CompatCopyFormat format = compat_copy_format(&options);
  rows->is_binary = format == COMPAT_COPY_BINARY;
  const int encoding = options.file_encoding >= 0 ? options.file_encoding : rows->client_encoding;
  if (format == COMPAT_COPY_OTHER || (!rows->is_binary && PG_ENCODING_IS_CLIENT_ONLY(encoding))) {
    return;
  }
  rows->line = (LineFormat){{AS_COPY_TEXT, options.delim[0], 0, 0}, options.null_print, encoding};
  if (format == COMPAT_COPY_CSV) {
    rows->line.escaping = (Escaping){AS_CSV, options.delim[0], options.quote[0], options.escape[0]};
  }
  const List* quoted =
      options.force_quote != NIL ? CopyGetAttnums(columns, table, options.force_quote) : NIL;
  rows->writer = row_writer_create(rows->user, rows->column_count);
  for (int i = 0; i < rows->column_count; ++i) {
    Field* field = &rows->writer->fields[i];
    field_prepare(field, columns, rows->columns[i].index, rows->is_binary);
    field->is_always_quoted = options.force_quote_all || list_member_int(quoted, field->index + 1);
  }
}

void copy_rows_start(CopyRows* rows, TupleDesc columns, Relation table, CacheUser* user) {
  MemoryContext callers = MemoryContextSwitchTo(rows->memory);
  const List* numbers = CopyGetAttnums(columns, table, rows->statement->attlist);
  rows->user = user;
  rows->column_count = list_length(numbers);
  rows->columns = palloc0(rows->column_count * sizeof(ChangedColumn));
  for (int i = 0; i < rows->column_count; ++i) {
    rows->columns[i].index = list_nth_int(numbers, i) - 1;
  }
  if (rows->statement->filename == NULL && rows->column_count > 0 && wire_is_available()) {
    prepare_writer(rows, columns, table);
  }
  MemoryContextSwitchTo(callers);
}

static bool send_row(CopyRows* rows, const TupleTableSlot* row) {
  /* The signature, no flags and no extension. It shares a message with the first row. */
  static const char binary_header[19] = "PGCOPY\n\377\r\n";
  StringInfo message = wire_begin_message(COPY_DATA);
  if (message == NULL) return false;
  if (rows->is_binary && rows->is_first_row) {
    append_bytes(message, binary_header, sizeof binary_header);
  }
  if (!(rows->is_binary ? append_counted_row(message, rows->writer, row)
                        : append_line(message, rows->writer, row, &rows->line))) {
    wire_discard_message();
    return false;
  }
  rows->uncounted_size += (int64)wire_message_size();
  wire_end_message();
  wire_set_filter(drop_row_of_nulls);
  drops_next_row = true;
  return true;
}

void copy_rows_prepare(CopyRows* rows, TupleTableSlot* row) {
  if (has_value_worth_writing(row)) {
    const bool is_sent = rows->writer != NULL && send_row(rows, row);
    rows->changed_row = row;
    for (ChangedColumn* column = rows->columns; column < rows->columns + rows->column_count;
         ++column) {
      column->value = row->tts_values[column->index];
      column->is_null = row->tts_isnull[column->index];
      if (is_sent) {
        row->tts_isnull[column->index] = true;
      } else if (!column->is_null &&
                 TupleDescAttr(row->tts_tupleDescriptor, column->index)->attlen == -1) {
        column->whole = whole_if_quicker(rows->user, &column->hint, column->value);
        row->tts_values[column->index] = column->whole.datum;
      }
    }
  }
  rows->is_first_row = false;
}

/* The server has just written its own count of bytes for pg_stat_progress_copy. */
static void correct_progress(CopyRows* rows) {
  rows->uncounted_size -= (int64)dropped_size;
  dropped_size = 0;
  if (MyBEEntry == NULL) return;
  const int64 counted = MyBEEntry->st_progress_param[PROGRESS_COPY_BYTES_PROCESSED];
  pgstat_progress_update_param(PROGRESS_COPY_BYTES_PROCESSED, counted + rows->uncounted_size);
}

void copy_rows_restore(CopyRows* rows) {
  if (rows->uncounted_size != 0) correct_progress(rows);
  TupleTableSlot* row = rows->changed_row;
  if (row == NULL) return;
  rows->changed_row = NULL;
  for (ChangedColumn* column = rows->columns; column < rows->columns + rows->column_count;
       ++column) {
    row->tts_values[column->index] = column->value;
    row->tts_isnull[column->index] = column->is_null;
    whole_release(&column->whole);
  }
}
