target_sources(pglz_objects PRIVATE
  batch.cpp careful.cpp decompress.cpp kernel_portable.cpp scan.cpp stream.cpp
  tables.cpp validate.cpp window.cpp)

pglz_add_x86_source(kernel_ssse3.cpp ssse3)
pglz_add_x86_source(kernel_avx2.cpp avx2)
pglz_add_x86_source(kernel_vbmi2.cpp vbmi2)
if(PGLZ_NEON_KERNEL)
  target_sources(pglz_objects PRIVATE kernel_neon.cpp)
endif()
