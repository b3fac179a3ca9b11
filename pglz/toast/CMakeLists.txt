target_sources(pglz_objects PRIVATE chunks.cpp growing_buffer.cpp inspect.cpp lz4_block.cpp
  method.cpp open_value.cpp pass.cpp read.cpp reader.cpp store.cpp stored_data.cpp wal.cpp)
target_sources(pglz_objects PRIVATE numeric.cpp salvage.cpp salvage_window.cpp stretch.cpp
  survivors.cpp)

# The library that is found may be another machine's, so see whether it links.
find_path(PGLZ_LZ4_INCLUDE_DIR lz4.h)
find_library(PGLZ_LZ4_LIBRARY lz4)
set(lz4_works OFF)
if(PGLZ_LZ4_INCLUDE_DIR AND PGLZ_LZ4_LIBRARY)
  include(CheckSymbolExists)
  set(CMAKE_REQUIRED_INCLUDES "${PGLZ_LZ4_INCLUDE_DIR}")
  set(CMAKE_REQUIRED_LIBRARIES "${PGLZ_LZ4_LIBRARY}")
  check_symbol_exists(LZ4_decompress_safe_partial lz4.h PGLZ_LZ4_LINKS)
  if(PGLZ_LZ4_LINKS)
    set(lz4_works ON)
  endif()
endif()

option(PGLZ_WITH_LZ4 "Decode lz4 values and page images, with liblz4" ${lz4_works})
if(PGLZ_WITH_LZ4)
  if(NOT lz4_works)
    message(FATAL_ERROR "PGLZ_WITH_LZ4 is on, but liblz4 was not found. Install liblz4-dev.")
  endif()
  target_compile_definitions(pglz_objects PRIVATE PGLZ_WITH_LZ4)
  target_include_directories(pglz_objects SYSTEM PRIVATE "${PGLZ_LZ4_INCLUDE_DIR}")
  target_link_libraries(pglz_static INTERFACE "$<BUILD_INTERFACE:${PGLZ_LZ4_LIBRARY}>")
  target_link_libraries(pglz_shared PRIVATE "${PGLZ_LZ4_LIBRARY}")
endif()
