target_sources(pglz_objects PRIVATE compress.cpp postgres.cpp)
