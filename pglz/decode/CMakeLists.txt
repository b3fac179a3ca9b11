target_sources(pglz_objects PRIVATE
  advance.cpp careful.cpp decompress.cpp stream.cpp validate.cpp window.cpp)
