target_sources(pglz_objects PRIVATE
  checksum.cpp field_text.cpp fields.cpp page.cpp tuple.cpp type_names.cpp)
