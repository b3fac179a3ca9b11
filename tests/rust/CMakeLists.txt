pglz_add_binding_test(rust)
