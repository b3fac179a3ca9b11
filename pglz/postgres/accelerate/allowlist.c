/* A function belongs here only if it always detoasts all of the argument. That rules out those that
 * tell how a value is stored, such as pg_column_size, and those that can answer from its size or
 * its start, such as octet_length, = and starts_with. */
#include "accelerate/allowlist.h"

#include <utils/fmgrtab.h>
#include <utils/memutils.h>

typedef struct AllowedFunction {
  /* Of the C function, which covers its aliases. A server need not have it. */
  const char* name;
  ReadKind kind;
} AllowedFunction;

static const AllowedFunction allowed[] = {
    /* Parts of a value */
    {"textlen", TEXT_LENGTH},
    {"text_substr", TEXT_SUBSTR},
    {"text_substr_no_len", TEXT_SUBSTR},
    {"text_left", TEXT_LEFT},
    {"text_right", TEXT_RIGHT},
    {"bytea_substr", BYTEA_SUBSTR},
    {"bytea_substr_no_len", BYTEA_SUBSTR},
    {"jsonb_object_field", JSONB_KEY},
    {"jsonb_object_field_text", JSONB_KEY_TEXT},
    {"jsonb_array_element", JSONB_ELEMENT},
    {"jsonb_array_element_text", JSONB_ELEMENT_TEXT},
    {"jsonb_extract_path", JSONB_PATH},
    {"jsonb_extract_path_text", JSONB_PATH_TEXT},
    {"jsonb_exists", JSONB_EXISTS},
    {"jsonb_exists_any", JSONB_EXISTS_ANY},
    {"jsonb_exists_all", JSONB_EXISTS_ALL},
    {"jsonb_contains", JSONB_CONTAINS},
    {"jsonb_contained", JSONB_CONTAINED},
    {"jsonb_path_exists", JSONB_JSONPATH_EXISTS},
    {"jsonb_path_exists_opr", JSONB_JSONPATH_EXISTS},
    {"jsonb_path_exists_tz", JSONB_JSONPATH_EXISTS},
    {"jsonb_path_match", JSONB_JSONPATH},
    {"jsonb_path_match_opr", JSONB_JSONPATH},
    {"jsonb_path_match_tz", JSONB_JSONPATH},
    {"jsonb_path_query_array", JSONB_JSONPATH},
    {"jsonb_path_query_array_tz", JSONB_JSONPATH},
    {"jsonb_path_query_first", JSONB_JSONPATH},
    {"jsonb_path_query_first_tz", JSONB_JSONPATH},
    {"jsonb_path_query", JSONB_JSONPATH_ONCE},
    {"jsonb_path_query_tz", JSONB_JSONPATH_ONCE},

    /* Searching */
    {"textlike", TEXT_LIKE},
    {"textnlike", TEXT_NOT_LIKE},
    {"texticlike", TEXT_ILIKE},
    {"texticnlike", TEXT_NOT_ILIKE},
    {"textpos", TEXT_POSITION},
    {"bytealike", BYTEA_LIKE},
    {"byteanlike", BYTEA_NOT_LIKE},
    {"byteapos", BYTEA_POSITION},

    /* Printing */
    {"jsonb_out", JSONB_PRINT},
    {"to_json", TO_JSON},
    {"row_to_json", TO_JSON},
    {"json_agg_transfn", JSON_AGGREGATE},
    {"json_object_agg_transfn", JSON_OBJECT_AGGREGATE},
    {"json_build_array", JSON_BUILD_ARRAY},
    {"json_build_object", JSON_BUILD_OBJECT},

    /* Any type */
    {"array_agg_transfn", READS_ANY},
    {"string_agg_transfn", READS_ANY},
    {"bytea_string_agg_transfn", READS_ANY},
    {"text_concat", READS_ANY},
    {"text_concat_ws", READS_ANY},
    {"to_jsonb", READS_ANY},
    {"jsonb_build_array", READS_ANY},
    {"jsonb_build_object", READS_ANY},
    {"jsonb_agg_transfn", READS_ANY},
    {"jsonb_object_agg_transfn", READS_ANY},

    /* text */
    {"textregexeq", READS_FIRST},
    {"textregexne", READS_FIRST},
    {"texticregexeq", READS_FIRST},
    {"texticregexne", READS_FIRST},
    {"textregexsubstr", READS_FIRST},
    {"textregexreplace", READS_FIRST},
    {"textregexreplace_noopt", READS_FIRST},
    {"regexp_match", READS_FIRST},
    {"regexp_match_no_flags", READS_FIRST},
    {"regexp_count", READS_FIRST},
    {"regexp_count_no_flags", READS_FIRST},
    {"regexp_count_no_start", READS_FIRST},
    {"regexp_like", READS_FIRST},
    {"regexp_like_no_flags", READS_FIRST},
    {"regexp_split_to_array", READS_FIRST},
    {"regexp_split_to_array_no_flags", READS_FIRST},
    {"replace_text", READS_FIRST},
    {"split_part", READS_FIRST},
    {"text_to_array", READS_FIRST},
    {"text_to_table", READS_FIRST},
    {"translate", READS_FIRST},
    {"text_reverse", READS_FIRST},
    {"lower", READS_FIRST},
    {"upper", READS_FIRST},
    {"initcap", READS_FIRST},
    {"btrim", READS_FIRST},
    {"btrim1", READS_FIRST},
    {"ltrim", READS_FIRST},
    {"ltrim1", READS_FIRST},
    {"rtrim", READS_FIRST},
    {"rtrim1", READS_FIRST},
    {"md5_text", READS_FIRST},
    {"hashtext", READS_FIRST},
    {"pg_convert_to", READS_FIRST},
    {"to_tsvector", READS_FIRST},
    {"textout", READS_FIRST},
    {"to_tsvector_byid", READS_SECOND},
    {"textcat", READS_BOTH},
    {"regexp_matches", READS_FIRST_ONCE},
    {"regexp_matches_no_flags", READS_FIRST_ONCE},
    {"regexp_split_to_table", READS_FIRST_ONCE},
    {"regexp_split_to_table_no_flags", READS_FIRST_ONCE},

    /* bytea */
    {"byteaGetByte", READS_FIRST},
    {"md5_bytea", READS_FIRST},
    {"sha224_bytea", READS_FIRST},
    {"sha256_bytea", READS_FIRST},
    {"sha384_bytea", READS_FIRST},
    {"sha512_bytea", READS_FIRST},
    {"binary_encode", READS_FIRST},
    {"pg_convert_from", READS_FIRST},
    {"byteaout", READS_FIRST},
    {"byteacat", READS_BOTH},

    /* json */
    {"json_object_field", READS_FIRST},
    {"json_object_field_text", READS_FIRST},
    {"json_array_element", READS_FIRST},
    {"json_array_element_text", READS_FIRST},
    {"json_extract_path", READS_FIRST},
    {"json_extract_path_text", READS_FIRST},
    {"json_array_length", READS_FIRST},
    {"json_typeof", READS_FIRST},
    {"json_strip_nulls", READS_FIRST},
    {"json_each", READS_FIRST},
    {"json_each_text", READS_FIRST},
    {"json_array_elements", READS_FIRST},
    {"json_array_elements_text", READS_FIRST},
    {"json_to_record", READS_FIRST},
    {"json_to_recordset", READS_FIRST},
    {"json_out", READS_FIRST},
    {"json_object_keys", READS_FIRST_ONCE},

    /* jsonb */
    {"jsonb_array_length", READS_FIRST},
    {"jsonb_typeof", READS_FIRST},
    {"jsonb_pretty", READS_FIRST},
    {"jsonb_strip_nulls", READS_FIRST},
    {"jsonb_delete", READS_FIRST},
    {"jsonb_delete_idx", READS_FIRST},
    {"jsonb_delete_array", READS_FIRST},
    {"jsonb_delete_path", READS_FIRST},
    {"jsonb_set", READS_FIRST},
    {"jsonb_insert", READS_FIRST},
    {"jsonb_each", READS_FIRST},
    {"jsonb_each_text", READS_FIRST},
    {"jsonb_array_elements", READS_FIRST},
    {"jsonb_array_elements_text", READS_FIRST},
    {"jsonb_to_record", READS_FIRST},
    {"jsonb_to_recordset", READS_FIRST},
    {"jsonb_concat", READS_BOTH},
    {"jsonb_eq", READS_BOTH},
    {"jsonb_ne", READS_BOTH},
    {"jsonb_object_keys", READS_FIRST_ONCE},
};

enum { NOT_LOOKED_UP = -2, NOT_ALLOWED = -1 };

static int8 find_kind(const char* name) {
  for (size_t i = 0; i < lengthof(allowed); ++i) {
    if (strcmp(allowed[i].name, name) == 0) return (int8)allowed[i].kind;
  }
  return NOT_ALLOWED;
}

bool allowed_kind(const FmgrInfo* function, ReadKind* kind) {
  /* For each of the server's built-in functions. */
  static int8* kinds;
  if (function->fn_oid > fmgr_last_builtin_oid) return false;
  const uint16 index = fmgr_builtin_oid_index[function->fn_oid];
  if (index == InvalidOidBuiltinMapping || fmgr_builtins[index].func != function->fn_addr) {
    return false;
  }
  if (kinds == NULL) {
    kinds = MemoryContextAlloc(TopMemoryContext, fmgr_nbuiltins);
    memset(kinds, NOT_LOOKED_UP, fmgr_nbuiltins);
  }
  if (kinds[index] == NOT_LOOKED_UP) kinds[index] = find_kind(fmgr_builtins[index].funcName);
  if (kinds[index] == NOT_ALLOWED) return false;
  *kind = (ReadKind)kinds[index];
  return true;
}
