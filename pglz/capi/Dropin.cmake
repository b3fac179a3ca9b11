# libpglz_dropin.a: the whole library, and PostgreSQL's five pglz symbols.

set(dropin_levels postgres fast balanced best)
set(PGLZ_DROPIN_LEVEL postgres CACHE STRING "The level at which the drop-in compresses")
set_property(CACHE PGLZ_DROPIN_LEVEL PROPERTY STRINGS ${dropin_levels})
if(NOT PGLZ_DROPIN_LEVEL IN_LIST dropin_levels)
  list(JOIN dropin_levels ", " choices)
  message(FATAL_ERROR "PGLZ_DROPIN_LEVEL is '${PGLZ_DROPIN_LEVEL}', and must be one of ${choices}")
endif()

function(pglz_add_dropin target level)
  add_library(${target} STATIC "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/dropin.cpp"
    $<TARGET_OBJECTS:pglz_archive_objects>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../include")
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti)
  target_compile_definitions(${target} PRIVATE PGLZ_DROPIN_LEVEL=${level})
endfunction()

pglz_add_dropin(pglz_dropin ${PGLZ_DROPIN_LEVEL})
set_target_properties(pglz_dropin PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS pglz_dropin)
else()
  set_target_properties(pglz_dropin PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
