#include "functions/field.h"

#include <catalog/catalog.h>

#include "functions/shape.h"

Column* checked_column(Relation table, AttrNumber number) {
  const FormData_pg_attribute* attribute = TupleDescAttr(RelationGetDescr(table), number - 1);
  if (attribute->attisdropped) return NULL;
  Column* column = describe_column(attribute);
  /* Catalogs may hold pseudo-types, which have no shape. */
  if (!IsCatalogRelation(table)) {
    column->shape = shape_beyond_contents(attribute->atttypid, attribute->atttypmod);
  }
  return column->shape != NULL || !has_fixed_size(column) ? column : NULL;
}

const char* fixed_field_bytes(Datum datum, const Column* column, Datum* room) {
  if (!column->by_value) return DatumGetPointer(datum);
  store_att_byval(room, datum, column->size);
  return (const char*)room;
}

static const char* shape_fault(Datum plain, const Column* column, StoredValue* scratch) {
  Datum room = 0;
  const void* bytes = fixed_field_bytes(plain, column, &room);
  const char* fault = check_shape(column->shape, &bytes, scratch);
  return fault != altered_bound ? fault : NULL;
}

bool is_plainly_sound_field(Datum datum, const Column* column, StoredValue* scratch) {
  if (!has_fixed_size(column) && !is_plainly_sound(datum, &column->rule)) return false;
  return column->shape == NULL || shape_fault(datum, column, scratch) == NULL;
}

static Verdict judge_shape(Datum plain, const Column* column) {
  StoredValue* scratch = value_create();
  const char* fault = shape_fault(plain, column, scratch);
  value_destroy(scratch);
  return (Verdict){.damage = fault, .position = NOT_KNOWN, .valid_size = NOT_KNOWN};
}

Verdict judge_open_field(StoredValue* value, const Column* column) {
  const Verdict verdict = judge_open_value(value, &column->rule);
  if (verdict.damage != NULL || column->shape == NULL) return verdict;
  const void* plain = NULL;
  if (!value_ok(value, libpglz_toast_reader_detoast(value->reader, &plain))) value_raise(value);
  return judge_shape(PointerGetDatum(plain), column);
}

Verdict judge_field(StoredValue* value, Datum datum, const Column* column) {
  if (has_fixed_size(column)) return judge_shape(datum, column);
  const Verdict verdict = judge_header(value, datum);
  if (verdict.damage != NULL) return verdict;
  value->survives_read_errors = true;
  return judge_open_field(value, column);
}
