target_sources(pglz_objects PRIVATE plain.cpp)

pglz_add_x86_source(routines_ssse3.cpp ssse3)
pglz_add_x86_source(routines_avx2.cpp avx2)
if(PGLZ_NEON_KERNEL)
  target_sources(pglz_objects PRIVATE routines_neon.cpp)
endif()
