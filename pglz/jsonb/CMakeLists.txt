target_sources(pglz_objects PRIVATE lookup.cpp print.cpp validate.cpp)

pglz_add_x86_source(print_ssse3.cpp ssse3)
pglz_add_x86_source(print_avx2.cpp avx2)
if(PGLZ_NEON_KERNEL)
  target_sources(pglz_objects PRIVATE print_neon.cpp)
endif()
