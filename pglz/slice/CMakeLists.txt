find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(pglz_objects SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")

target_sources(pglz_objects PRIVATE
  block_walk.cpp forward.cpp index_build.cpp index_format.cpp index_read.cpp plan.cpp fetcher.cpp
  resync.cpp skip_read.cpp slice.cpp trace.cpp)
