target_sources(pglz_objects PRIVATE lookup.cpp number.cpp validate.cpp)
