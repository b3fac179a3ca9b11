include(CheckCXXCompilerFlag)
include(CheckCXXSourceCompiles)

include("${PROJECT_SOURCE_DIR}/cmake/HeaderLibraries.cmake")

# The sources, which sources.txt lists, use no exceptions and no operator new, so that a C program can
# link them without the C++ runtime.
add_library(pglz_objects OBJECT)
set_target_properties(pglz_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(pglz_objects PRIVATE include .)
target_include_directories(pglz_objects SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_link_libraries(pglz_objects PRIVATE ${pglz_xsimd})
target_compile_options(pglz_objects PRIVATE -fno-exceptions -fno-rtti -fno-semantic-interposition)
target_compile_definitions(pglz_objects PRIVATE
  PGLZ_VERSION_STRING="${PROJECT_VERSION}" _FILE_OFFSET_BITS=64)

# Ask the compiler, not CMAKE_SYSTEM_PROCESSOR, which says x86_64 under -m32 too.
check_cxx_source_compiles("#ifndef __x86_64__\n#error\n#endif\nint main() {}" PGLZ_X86_KERNELS)
check_cxx_source_compiles("#ifndef __AARCH64EL__\n#error\n#endif\nint main() {}" PGLZ_NEON_KERNEL)
target_compile_definitions(pglz_objects PRIVATE
  $<$<BOOL:${PGLZ_X86_KERNELS}>:PGLZ_X86_KERNELS> $<$<BOOL:${PGLZ_NEON_KERNEL}>:PGLZ_NEON_KERNEL>)

# Skylake and its successors can't cache a jump that crosses a 32-byte boundary. Without padding,
# the speed of a hot loop depends on where the linker puts it.
if(PGLZ_X86_KERNELS)
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    set(pad_jumps -mbranches-within-32B-boundaries)
  else()
    set(pad_jumps -Wa,-mbranches-within-32B-boundaries)
  endif()
  check_cxx_compiler_flag(${pad_jumps} PGLZ_CAN_PAD_JUMPS)
  target_compile_options(pglz_objects PRIVATE $<$<BOOL:${PGLZ_CAN_PAD_JUMPS}>:${pad_jumps}>)
endif()

# Adds a source that is compiled for a newer x86 than the rest. It is optimised in every build
# type: an out-of-line copy of a shared inline function could be the one that the linker keeps, and
# would then run on older CPUs too. The test `kernel_symbols` checks that there is none.
function(pglz_add_x86_source file instruction_set)
  if(NOT PGLZ_X86_KERNELS)
    return()
  endif()
  set(flags_ssse3 -mssse3)
  set(flags_avx2 -mavx2 -mbmi -mbmi2 -mpopcnt)
  set(flags_vbmi2 -mavx2 -mbmi -mbmi2 -mpopcnt -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mavx512vbmi2)
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    # On Intel CPUs POPCNT waits for the old value of its destination, which can double the time to
    # find a group. gcc avoids that by default, and clang only when tuning for such a CPU.
    list(APPEND flags_avx2 -mtune=skylake)
    list(APPEND flags_vbmi2 -mtune=skylake)
    # In these releases 64-byte vectors are a feature of their own, which zig turns off.
    if(CMAKE_CXX_COMPILER_VERSION MATCHES "^(18|19|20)\\.")
      list(APPEND flags_vbmi2 -mevex512)
    endif()
  endif()
  target_sources(pglz_objects PRIVATE ${file})
  set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS
    "${flags_${instruction_set}};$<$<NOT:$<CONFIG:Release>>:$<IF:$<CONFIG:>,-O3,-O2>>")
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sources.txt)
file(STRINGS sources.txt sources REGEX "^[a-z]")
foreach(source IN LISTS sources)
  if(source MATCHES "_(ssse3|avx2|vbmi2)\\.cpp$")
    pglz_add_x86_source(${source} ${CMAKE_MATCH_1})
  elseif(PGLZ_NEON_KERNEL OR NOT source MATCHES "_neon\\.cpp$")
    target_sources(pglz_objects PRIVATE ${source})
  endif()
endforeach()

include("${PROJECT_SOURCE_DIR}/cmake/Libraries.cmake")
include("${PROJECT_SOURCE_DIR}/cmake/OptionalLibraries.cmake")
include(capi/Dropin.cmake)
pglz_copy_sources_for_archives()

option(PGLZ_POSTGRES "Build the PostgreSQL extension" OFF)
if(PGLZ_POSTGRES)
  add_subdirectory(postgres)
endif()

option(PGLZ_PYTHON "Build the Python package's native module, as pip does" OFF)
if(PGLZ_PYTHON)
  add_subdirectory(python)
endif()
