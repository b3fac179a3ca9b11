# The server extension. `cmake --install BUILD --component postgres` puts it in the folders of the
# server that PG_CONFIG names; a plain install leaves it out.

find_program(PG_CONFIG pg_config REQUIRED)
foreach(folder includedir-server pkglibdir sharedir)
  execute_process(COMMAND "${PG_CONFIG}" --${folder} COMMAND_ERROR_IS_FATAL ANY
    OUTPUT_VARIABLE pg_${folder} OUTPUT_STRIP_TRAILING_WHITESPACE)
endforeach()
if(NOT EXISTS "${pg_includedir-server}/postgres.h")
  message(FATAL_ERROR "PGLZ_POSTGRES needs the server's headers in ${pg_includedir-server}. "
    "Install postgresql-server-dev, or set PG_CONFIG.")
endif()

add_library(pglz_extension MODULE characters.c chunk_scan.c contents.c guard.c json_syntax.c
  module.c value.c verdict.c)
target_sources(pglz_extension PRIVATE functions/compress.c functions/inspect.c functions/row.c
  functions/slice.c functions/stored_form.c functions/verify.c)
foreach(name allowlist cache cached_value counters dispatch expressions hooks large_values plan_walk settings
    site special_steps steps whole)
  target_sources(pglz_extension PRIVATE accelerate/${name}.c)
endforeach()
foreach(name case_folding haystack json_rows json_writer jsonb_contains jsonb_lookup jsonb_paths
    jsonb_reads like_pattern printing search text_reads)
  target_sources(pglz_extension PRIVATE reads/${name}.c)
endforeach()
foreach(name client_rows copy copy_rows relay row_writer stored_rows wire)
  target_sources(pglz_extension PRIVATE output/${name}.c)
endforeach()
foreach(name advise check chunk_map chunk_search compression field findings heap_page obstacles
    recompress rewrite row_status salvage sample size_limits table toast_index)
  target_sources(pglz_extension PRIVATE functions/${name}.c)
endforeach()
foreach(name foreign_keys old_chunks rebuild repair saved stand_ins survey)
  target_sources(pglz_extension PRIVATE repair/${name}.c)
endforeach()
target_sources(pglz_extension PRIVATE functions/read_rows.c functions/relation_files.c
  functions/scalar_checks.c functions/shape.c functions/toast_file.c)
target_include_directories(pglz_extension PRIVATE .)
set_target_properties(pglz_extension PROPERTIES OUTPUT_NAME pglz PREFIX "" C_STANDARD 11
  UNITY_BUILD OFF)
target_include_directories(pglz_extension SYSTEM PRIVATE "${pg_includedir-server}")
# What the server's headers expect.
target_compile_definitions(pglz_extension PRIVATE _GNU_SOURCE)
target_compile_options(pglz_extension PRIVATE -fno-strict-aliasing -fwrapv)
# The server puts every module's symbols in one namespace, so export only the entry points.
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(pglz_extension PRIVATE "LINKER:--version-script=${exports}" LINKER:--as-needed)
set_target_properties(pglz_extension PROPERTIES LINK_DEPENDS "${exports}")
target_link_libraries(pglz_extension PRIVATE pglz_static)

# A server that was built against an old glibc asks for a header that has since become locale.h.
include(CheckIncludeFile)
check_include_file(xlocale.h PGLZ_HAVE_XLOCALE_H)
if(NOT PGLZ_HAVE_XLOCALE_H)
  file(CONFIGURE OUTPUT compat/xlocale.h CONTENT "#include <locale.h>\n")
  target_include_directories(pglz_extension SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/compat")
endif()

install(TARGETS pglz_extension DESTINATION "${pg_pkglibdir}" COMPONENT postgres EXCLUDE_FROM_ALL)
install(FILES pglz.control sql/pglz--0.1.sql sql/pglz--0.1--0.2.sql sql/pglz--0.2--0.3.sql
  DESTINATION "${pg_sharedir}/extension" COMPONENT postgres EXCLUDE_FROM_ALL)
