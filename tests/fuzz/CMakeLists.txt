if(NOT TARGET command_workspace)
  return()
endif()

add_library(fuzz_targets STATIC command_input.cpp decode.cpp jsonb.cpp round_trip.cpp slice.cpp
  stream_recipe.cpp toast.cpp)
target_sources(fuzz_targets PRIVATE heap.cpp jsonb_text.cpp salvage.cpp text.cpp)
target_include_directories(fuzz_targets SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(fuzz_targets PUBLIC test_data command_workspace)

pglz_add_test(fuzz_replay replay.cpp)
target_link_libraries(test_fuzz_replay PRIVATE fuzz_targets)

# scripts/fuzz turns this on, with the compiler flags that it needs.
option(PGLZ_LIBFUZZER "Build pglz-fuzz, with clang's libFuzzer" OFF)
mark_as_advanced(PGLZ_LIBFUZZER)
if(PGLZ_LIBFUZZER)
  add_executable(pglz-fuzz libfuzzer.cpp)
  target_link_libraries(pglz-fuzz PRIVATE fuzz_targets)
  target_link_options(pglz-fuzz PRIVATE -fsanitize=fuzzer)
  # Only the code under test guides the fuzzer.
  foreach(target fuzz_targets test_data command_workspace)
    target_compile_options(${target} PRIVATE -fno-sanitize=fuzzer-no-link)
  endforeach()
endif()
