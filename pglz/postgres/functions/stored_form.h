/* For functions that look at how their argument is stored. */
#ifndef PGLZ_POSTGRES_STORED_FORM_H
#define PGLZ_POSTGRES_STORED_FORM_H

#include "contents.h"

void stored_form_install_hook(void);

/* The type of a function's first argument. Raises an error for one that is never compressed. */
Oid stored_argument_type(FunctionCallInfo fcinfo);

/* What that type asks of the argument. */
ContentRule stored_argument_rule(FunctionCallInfo fcinfo);

#endif
