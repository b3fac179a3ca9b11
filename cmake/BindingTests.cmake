# Runs run.sh of the calling folder as the test NAME, which has the label `bindings`. It compiles the
# library in its own way, so only the plain release build has it.
function(pglz_add_binding_test name)
  if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT CMAKE_CXX_FLAGS AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh")
    set_tests_properties(${name} PROPERTIES LABELS bindings COST 100
      ENVIRONMENT "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};PG_CONFIG=${PG_CONFIG}")
  endif()
endfunction()
