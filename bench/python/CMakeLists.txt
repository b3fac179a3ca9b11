add_library(pglz_c_loop MODULE EXCLUDE_FROM_ALL c_loop.c)
target_link_libraries(pglz_c_loop PRIVATE pglz_static)
