find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
target_include_directories(pglz_objects SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")

target_sources(pglz_objects PRIVATE
  forward.cpp index_build.cpp index_format.cpp index_read.cpp reader.cpp slice.cpp)
