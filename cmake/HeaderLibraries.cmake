# Finds xsimd and xxHash. A parent project's choice comes first, then the copies that scripts/bundle
# puts in third_party, and then what is installed.

set(bundled "${PROJECT_SOURCE_DIR}/third_party")

if(TARGET xsimd)
  set(pglz_xsimd xsimd)
elseif(EXISTS "${bundled}/xsimd")
  set(pglz_xsimd pglz_bundled_xsimd)
  add_library(${pglz_xsimd} INTERFACE)
  target_include_directories(${pglz_xsimd} SYSTEM INTERFACE "${bundled}/xsimd/include")
else()
  set(pglz_xsimd xsimd)
  find_package(xsimd REQUIRED)
endif()
# xsimd's version file rejects every other major version, so compare by hand.
if(xsimd_VERSION AND xsimd_VERSION VERSION_LESS 8.1)
  message(FATAL_ERROR "pglz needs xsimd 8.1 or later; found ${xsimd_VERSION}")
endif()

if(NOT XXHASH_INCLUDE_DIR AND EXISTS "${bundled}/xxhash")
  set(XXHASH_INCLUDE_DIR "${bundled}/xxhash/include")
endif()
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
