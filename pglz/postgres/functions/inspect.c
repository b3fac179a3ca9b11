/* pglz_inspect. */
#include "verdict.h"

#include "functions/row.h"
#include "functions/stored_form.h"

PG_FUNCTION_INFO_V1(pglz_sql_inspect);
Datum pglz_sql_inspect(PG_FUNCTION_ARGS) {
  static const char* const forms[] = {[LIBPGLZ_FORM_SHORT_PLAIN] = "short",
                                      [LIBPGLZ_FORM_PLAIN] = "plain",
                                      [LIBPGLZ_FORM_COMPRESSED] = "compressed",
                                      [LIBPGLZ_FORM_EXTERNAL] = "external"};
  static const char* const methods[] = {
      [LIBPGLZ_METHOD_NONE] = "none", [LIBPGLZ_METHOD_PGLZ] = "pglz", [LIBPGLZ_METHOD_LZ4] = "lz4"};
  stored_argument_type(fcinfo);
  StoredValue* value = value_create();
  const Verdict verdict = judge_header(value, PG_GETARG_DATUM(0));
  const libpglz_toast_header header = value->header;
  value_destroy(value);
  const bool readable = verdict.damage == NULL || verdict.undecodable;
  const bool external = header.form == LIBPGLZ_FORM_EXTERNAL;

  Row row = {0};
  row_add_text(&row, readable ? forms[header.form] : NULL);
  row_add_text(&row, readable ? methods[header.method] : NULL);
  row_add_integer(&row, readable, header.raw_size);
  row_add_integer(&row, readable, external ? header.stored_size : header.datum_size);
  row_add_integer(&row, readable, chunk_count(&header));
  row_add_text(&row, readable ? NULL : verdict.damage);
  return row_finish(&row, fcinfo);
}
