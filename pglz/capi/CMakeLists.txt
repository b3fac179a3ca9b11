target_sources(pglz_objects PRIVATE encode.cpp)
target_sources(pglz_objects PRIVATE decode.cpp runtime.cpp slice.cpp)
target_sources(pglz_objects PRIVATE toast.cpp toast_reader.cpp)
include(Dropin.cmake)
