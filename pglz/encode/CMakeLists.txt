target_sources(pglz_objects PRIVATE
  best.cpp compress.cpp greedy.cpp longest_match.cpp postgres.cpp sorted_window.cpp
  stream_writer.cpp window_search.cpp)
pglz_add_x86_source(${CMAKE_CURRENT_SOURCE_DIR}/greedy_avx2.cpp avx2)
