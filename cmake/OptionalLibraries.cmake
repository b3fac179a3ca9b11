# Finds liblz4 and libzstd.

# Defines the option PGLZ_WITH_<NAME>, which is on if lib<name> is found and has `symbol`.
function(pglz_use_if_found name symbol purpose)
  string(TOUPPER ${name} NAME)
  find_path(PGLZ_${NAME}_INCLUDE_DIR ${name}.h)
  find_library(PGLZ_${NAME}_LIBRARY ${name})
  set(folder "${PGLZ_${NAME}_INCLUDE_DIR}")
  set(library "${PGLZ_${NAME}_LIBRARY}")

  # The library that is found may be another machine's, so see whether it links.
  set(works OFF)
  if(folder AND library)
    include(CheckSymbolExists)
    set(CMAKE_REQUIRED_INCLUDES "${folder}")
    set(CMAKE_REQUIRED_LIBRARIES "${library}")
    check_symbol_exists(${symbol} ${name}.h PGLZ_${NAME}_LINKS)
    if(PGLZ_${NAME}_LINKS)
      set(works ON)
    endif()
  endif()

  option(PGLZ_WITH_${NAME} "${purpose}, with lib${name}" ${works})
  if(NOT PGLZ_WITH_${NAME})
    return()
  elseif(NOT works)
    message(FATAL_ERROR
      "PGLZ_WITH_${NAME} is on, but lib${name} was not found. Install lib${name}-dev.")
  endif()
  target_compile_definitions(pglz_objects PRIVATE PGLZ_WITH_${NAME})
  target_include_directories(pglz_objects SYSTEM PRIVATE "${folder}")
  target_link_libraries(pglz_static INTERFACE "$<BUILD_INTERFACE:${library}>")
  target_link_libraries(pglz_shared PRIVATE "${library}")
endfunction()

pglz_use_if_found(lz4 LZ4_decompress_safe_partial "Decode lz4 values and page images")
pglz_use_if_found(zstd ZSTD_decompress "Restore zstd page images")
