/* The functions that turn documents, text and rows into JSON text. Each is for a site's calls. */
#ifndef PGLZ_READS_JSON_ROWS_H
#define PGLZ_READS_JSON_ROWS_H

#include "accelerate/site.h"

/* The output function of jsonb, and so its cast to text. */
Datum print_jsonb_argument(PG_FUNCTION_ARGS);

/* to_json and row_to_json */
Datum convert_to_json(PG_FUNCTION_ARGS);

/* The transition functions of json_agg and json_object_agg. */
Datum aggregate_json(PG_FUNCTION_ARGS);

/* json_build_array and json_build_object */
Datum build_json(PG_FUNCTION_ARGS);

#endif
