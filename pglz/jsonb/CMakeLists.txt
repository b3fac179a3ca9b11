target_sources(pglz_objects PRIVATE lookup.cpp print.cpp validate.cpp)
