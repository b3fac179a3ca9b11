target_sources(pglz_objects PRIVATE encode.cpp)
