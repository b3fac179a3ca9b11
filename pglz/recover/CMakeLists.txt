target_sources(pglz_objects PRIVATE
  chunk_set.cpp commit_log.cpp judgement.cpp relation.cpp segments.cpp states.cpp)
target_compile_definitions(pglz_objects PRIVATE _FILE_OFFSET_BITS=64)
