/* What the server looks for when it loads the module. */
#include "compat.h"

#include "accelerate/hooks.h"
#include "functions/stored_form.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

void _PG_init(void) {
  accelerate_install_hooks();
  stored_form_install_hook();
}
