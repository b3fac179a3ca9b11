#include "functions/shape.h"

#include <access/htup_details.h>
#include <access/transam.h>
#include <catalog/pg_enum.h>
#include <catalog/pg_type.h>
#include <storage/lmgr.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/multirangetypes.h>
#include <utils/syscache.h>
#include <utils/typcache.h>

#include "functions/scalar_checks.h"
#include "verdict.h"

/* One check of a plain copy of a value, which it may change. */
typedef struct Visit {
  const Shape* shape;
  char* bytes;
  size_t size;
  StoredValue* value;
  /* Null, or the value to use instead. */
  const void* replacement;
} Visit;

struct Shape {
  /* The base type, for a domain. */
  TypeCacheEntry* type;
  ContentRule contents;
  ScalarCheck scalar;
  /* Null unless the type has parts, or has a scalar check and no fixed size. */
  const char* (*check_copy)(Visit* visit);
  /* Of an array's elements or a range's bounds. */
  const Shape* part;
  RowShape row;
};

const char altered_bound[] = "a bound of the range is a row whose type has been altered since";

static const char* impossible(const Shape* shape) {
  return psprintf("these bytes are no value of type %s", format_type_be(shape->type->type_id));
}

/* Built-in types have the same id in every database, and the others have not. */
static bool adopt_type(Visit* visit, Oid* named, Oid ours) {
  if (*named == ours) return true;
  if (*named < FirstGenbkiObjectId || ours < FirstGenbkiObjectId) return false;
  *named = ours;
  visit->replacement = visit->bytes;
  return true;
}

/* A value that is only too large or too deep for a dump is still one of its type. */
static const char* contents_fault(StoredValue* value, Datum datum, const ContentRule* rule) {
  const Verdict verdict = judge_value(value, datum, rule);
  const bool is_of_type = rule->kind != XML_CONTENT && rule->max_characters == SIZE_MAX;
  return verdict.is_intact && is_of_type ? NULL : verdict.damage;
}

static const char* check_scalar(Visit* visit) {
  return visit->shape->scalar(visit->bytes, visit->size) ? NULL : impossible(visit->shape);
}

static bool takes_any_value(const Shape* shape) {
  return shape->type->typlen > 0 && shape->scalar == NULL && shape->type->typtype != TYPTYPE_ENUM;
}

static const char* check_array(Visit* visit) {
  const Shape* shape = visit->shape;
  const TypeCacheEntry* element = shape->part->type;
  ArrayType* array = (ArrayType*)visit->bytes;
  if (visit->size < sizeof *array ||
      !adopt_type(visit, &array->elemtype, shape->contents.element_type)) {
    return impossible(shape);
  }
  const char* damage = contents_fault(visit->value, PointerGetDatum(array), &shape->contents);
  if (damage != NULL) return damage;
  const Oid type = shape->type->type_id;
  if ((type == INT2VECTOROID || type == OIDVECTOROID) &&
      (ARR_NDIM(array) != 1 || ARR_HASNULL(array))) {
    return impossible(shape);
  }
  if (takes_any_value(shape->part)) return NULL;

  Datum* elements = NULL;
  bool* nulls = NULL;
  int count = 0;
  /* Told that none is passed by value, it gives each element's address. */
  deconstruct_array(array, array->elemtype, element->typlen, false, element->typalign, &elements,
                    &nulls, &count);
  bool replaced = false;
  for (int i = 0; i < count; ++i) {
    if (nulls[i]) continue;
    const void* checked = DatumGetPointer(elements[i]);
    damage = check_shape(shape->part, &checked, visit->value);
    if (damage != NULL) return damage;
    replaced |= PointerGetDatum(checked) != elements[i];
    elements[i] = PointerGetDatum(checked);
  }
  if (replaced) {
    visit->replacement =
        construct_md_array(elements, nulls, ARR_NDIM(array), ARR_DIMS(array), ARR_LBOUND(array),
                           array->elemtype, element->typlen, false, element->typalign);
  }
  return NULL;
}

/* A row is always formed anew. Its header has flags that the server relies on, and newer servers
 * note there which version of its type it has, by a number that each database has its own of. */
static const char* check_row(Visit* visit) {
  const RowShape* row = &visit->shape->row;
  if (visit->size < SizeofHeapTupleHeader) return impossible(visit->shape);
  const libpglz_heap_tuple tuple = {
      .data = visit->bytes,
      .size = visit->size,
      .column_count = HeapTupleHeaderGetNatts((HeapTupleHeader)visit->bytes)};
  Fields fields;
  const char* damage = cut_fields(row, &tuple, &fields);
  for (int i = 0; damage == NULL && i < fields.count; ++i) {
    if (fields.stored[i] == NULL) continue;
    damage = check_shape(row->shapes[i], &fields.stored[i], visit->value);
  }
  if (damage == NULL) visit->replacement = form_row(row, &fields);
  return damage;
}

/* Checks the bound that follows offset `*at` and lies before `end`, and moves past it. */
static const char* check_bound(Visit* visit, size_t* at, size_t end) {
  const Shape* bound = visit->shape->part;
  const bool is_short = bound->type->typlen < 0 && *at < end && VARATT_IS_1B(visit->bytes + *at);
  const size_t start = is_short ? *at : att_align_nominal(*at, bound->type->typalign);
  const char* bytes = visit->bytes + Min(start, end);
  const size_t room = end - Min(start, end);
  size_t size = bound->type->typlen;
  if (is_short) {
    size = VARSIZE_SHORT(bytes);
  } else if (bound->type->typlen < 0) {
    const bool is_padded = start == *at || (*at < end && visit->bytes[*at] == 0);
    size = is_padded && room >= VARHDRSZ && VARATT_IS_4B_U(bytes) ? VARSIZE(bytes) : 0;
    if (size < VARHDRSZ) size = 0;
  }
  if (size == 0 || size > room) return impossible(visit->shape);
  *at = start + size;
  const void* checked = bytes;
  const char* damage = check_shape(bound, &checked, visit->value);
  if (damage != NULL || checked == bytes) return damage;
  if (VARSIZE_ANY_EXHDR(checked) != VARSIZE_ANY_EXHDR(bytes)) {
    return altered_bound;
  }
  memcpy(VARDATA_ANY(bytes), VARDATA(checked), VARSIZE_ANY_EXHDR(bytes));
  visit->replacement = visit->bytes;
  return NULL;
}

static const char* check_bounds(Visit* visit, int flags, size_t* at, size_t end) {
  const int known = RANGE_LB_INC | RANGE_UB_INC | RANGE_LB_INF | RANGE_UB_INF;
  if ((flags & ~known) != 0) return impossible(visit->shape);
  const char* damage = RANGE_HAS_LBOUND(flags) ? check_bound(visit, at, end) : NULL;
  return damage == NULL && RANGE_HAS_UBOUND(flags) ? check_bound(visit, at, end) : damage;
}

/* Its type, the bounds, and a byte of flags. */
static const char* check_range(Visit* visit) {
  size_t at = sizeof(RangeType);
  const size_t end = visit->size - 1;
  if (end < at ||
      !adopt_type(visit, &((RangeType*)visit->bytes)->rangetypid, visit->shape->type->type_id)) {
    return impossible(visit->shape);
  }
  const int flags = (uint8)visit->bytes[end];
  const char* damage = flags == RANGE_EMPTY ? NULL : check_bounds(visit, flags, &at, end);
  return damage == NULL && at != end ? impossible(visit->shape) : damage;
}

/* Its type and a count, a word for each range but the first, each one's flags, and then each one's
 * bounds. A word gives the distance from the range before or, with its top bit, from the first. */
static const char* check_multirange(Visit* visit) {
  const uint32 from_first = UINT32_C(1) << 31;
  MultirangeType* ranges = (MultirangeType*)visit->bytes;
  if (visit->size < sizeof *ranges ||
      !adopt_type(visit, &ranges->multirangetypid, visit->shape->type->type_id)) {
    return impossible(visit->shape);
  }
  const size_t count = ranges->rangeCount;
  if (count == 0) return NULL;
  if (count - 1 >= (visit->size - sizeof *ranges + sizeof(uint32)) / (sizeof(uint32) + 1)) {
    return impossible(visit->shape);
  }
  const uint32* words = (const uint32*)(ranges + 1);
  const uint8* flags = (const uint8*)(words + count - 1);
  const char alignment = visit->shape->part->type->typalign;
  const size_t first = att_align_nominal((const char*)flags + count - visit->bytes, alignment);
  size_t start = first;
  const char* damage = NULL;
  for (size_t i = 0, at = first; i < count && damage == NULL; ++i) {
    if (i > 0) start = ((words[i - 1] & from_first) ? first : start) + (words[i - 1] & ~from_first);
    at = att_align_nominal(at, alignment);
    damage =
        at == start ? check_bounds(visit, flags[i], &at, visit->size) : impossible(visit->shape);
  }
  return damage;
}

static const char* check_label(const Shape* shape, Oid label) {
  const Oid type = GetSysCacheOid1(ENUMOID, Anum_pg_enum_enumtypid, ObjectIdGetDatum(label));
  if (type == shape->type->type_id) return NULL;
  return psprintf("type %s has no label with the id %u in this database",
                  format_type_be(shape->type->type_id), label);
}

const char* check_shape(const Shape* shape, const void** stored, StoredValue* value) {
  CHECK_FOR_INTERRUPTS();
  const TypeCacheEntry* type = shape->type;
  if (type->typtype == TYPTYPE_ENUM) return check_label(shape, *(const Oid*)*stored);
  if (type->typlen > 0) {
    return shape->scalar == NULL || shape->scalar(*stored, type->typlen) ? NULL : impossible(shape);
  }
  if (VARATT_IS_EXTERNAL(*stored) ||
      (type->typstorage == TYPSTORAGE_PLAIN && VARATT_IS_EXTENDED(*stored))) {
    return impossible(shape);
  }
  const Datum datum = PointerGetDatum(*stored);
  if (shape->check_copy == NULL) {
    if (is_plainly_sound(datum, &shape->contents)) return NULL;
    return contents_fault(value, datum, &shape->contents);
  }

  check_stack_depth();
  if (!value_open(value, datum)) return libpglz_describe(value->failure.status);
  const size_t raw_size = value->header.raw_size;
  Visit visit = {shape, palloc(VARHDRSZ + raw_size), VARHDRSZ + raw_size, value, NULL};
  SET_VARSIZE(visit.bytes, visit.size);
  const libpglz_result read =
      libpglz_toast_reader_read_all(value->reader, visit.bytes + VARHDRSZ, raw_size);
  const char* damage =
      value_ok(value, read) ? shape->check_copy(&visit) : libpglz_describe(read.status);
  if (visit.replacement != NULL) *stored = visit.replacement;
  if (visit.replacement != visit.bytes) pfree(visit.bytes);
  return damage;
}

const char* cut_fields(const RowShape* row, const libpglz_heap_tuple* tuple, Fields* fields) {
  const libpglz_heap_format format = {BLCKSZ, SERVER_BYTE_ORDER, MAXIMUM_ALIGNOF};
  const size_t count = row->columns->natts;
  *fields = (Fields){palloc0(count * sizeof(void*)), (int)Min(tuple->column_count, count)};
  if (tuple->column_count > count) {
    return psprintf("the row has %zu columns and its type has %zu, counting dropped ones",
                    tuple->column_count, count);
  }
  const libpglz_result cut = libpglz_heap_read_fields(tuple, row->types, count, &format, row->cut);
  if (cut.status != LIBPGLZ_OK) {
    return psprintf("the row is damaged, or doesn't fit its type at or before column %zu",
                    Min(cut.size + 1, count));
  }
  for (size_t i = 0; i < count; ++i) {
    if (row->cut[i].presence != LIBPGLZ_FIELD_PRESENT || row->shapes[i] == NULL) continue;
    fields->stored[i] = row->cut[i].data;
  }
  return NULL;
}

HeapTupleHeader form_row(const RowShape* row, const Fields* fields) {
  for (int i = 0; i < row->columns->natts; ++i) {
    const FormData_pg_attribute* column = TupleDescAttr(row->columns, i);
    row->nulls[i] = fields->stored[i] == NULL;
    if (!row->nulls[i]) {
      row->values[i] = fetch_att(fields->stored[i], column->attbyval, column->attlen);
    } else if (i >= fields->count) {
      row->values[i] = getmissingattr(row->columns, i + 1, &row->nulls[i]);
    }
  }
  return heap_form_tuple(row->columns, row->values, row->nulls)->t_data;
}

static Shape* shape_of(Oid declared, int32 modifier) {
  check_stack_depth();
  Shape* shape = palloc0(sizeof *shape);
  const Oid type = getBaseTypeAndTypmod(declared, &modifier);
  shape->type = lookup_type_cache(type, 0);
  shape->contents = content_rule(type, modifier);
  shape->scalar = scalar_check_of(type);
  const char kind = shape->type->typtype;
  if (kind == TYPTYPE_PSEUDO) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("values of type %s can't be checked", format_type_be(type)));
  }
  if (OidIsValid(shape->contents.element_type)) {
    shape->check_copy = check_array;
    /* This leaves the rule to check only the array's structure. */
    shape->contents.kind = ANY_BYTES;
    shape->part = shape_of(shape->contents.element_type, modifier);
  } else if (kind == TYPTYPE_COMPOSITE) {
    shape->check_copy = check_row;
    shape->row = row_shape_of(type);
  } else if (kind == TYPTYPE_RANGE) {
    shape->check_copy = check_range;
    shape->part = shape_of(get_range_subtype(type), -1);
  } else if (kind == TYPTYPE_MULTIRANGE) {
    shape->check_copy = check_multirange;
    shape->part = shape_of(get_range_subtype(get_multirange_range(type)), -1);
  } else if (shape->scalar != NULL && shape->type->typlen < 0) {
    shape->check_copy = check_scalar;
  }
  return shape;
}

const Shape* shape_beyond_contents(Oid type, int32 modifier) {
  const Shape* shape = shape_of(type, modifier);
  const Shape* inner = shape->check_copy == check_array ? shape->part : shape;
  const bool has_more =
      inner->scalar != NULL || inner->check_copy != NULL || inner->type->typtype == TYPTYPE_ENUM;
  return has_more ? shape : NULL;
}

RowShape row_shape_of(Oid type) {
  /* The type must stay as it is while its rows are formed. */
  LockRelationOid(get_typ_typrelid(type), AccessShareLock);
  RowShape row = {.columns = lookup_rowtype_tupdesc_copy(type, -1)};
  row.types = palloc0(row.columns->natts * sizeof *row.types);
  row.shapes = palloc0(row.columns->natts * sizeof(Shape*));
  row.cut = palloc(row.columns->natts * sizeof *row.cut);
  row.values = palloc0(row.columns->natts * sizeof *row.values);
  row.nulls = palloc(row.columns->natts * sizeof *row.nulls);
  for (int i = 0; i < row.columns->natts; ++i) {
    const FormData_pg_attribute* column = TupleDescAttr(row.columns, i);
    row.types[i].size = Max(column->attlen, 0);
    row.types[i].alignment = att_align_nominal(1, column->attalign);
    if (!column->attisdropped) row.shapes[i] = shape_of(column->atttypid, column->atttypmod);
  }
  return row;
}
