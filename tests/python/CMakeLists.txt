pglz_add_binding_test(python)
if(TEST python AND TARGET pglz_command)
  set_property(TEST python APPEND PROPERTY ENVIRONMENT "PGLZ_COMMAND=$<TARGET_FILE:pglz_command>")
endif()
