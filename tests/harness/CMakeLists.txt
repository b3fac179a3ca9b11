# The faulty harness needs the linker's --wrap.
if(NOT TARGET pglz-harness OR NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  return()
endif()

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_executable(faulty-harness faults.cpp)
target_link_libraries(faulty-harness PRIVATE harness)
target_link_options(faulty-harness PRIVATE
  LINKER:--wrap=pglz_compress,--wrap=pglz_decompress
  LINKER:--wrap=_ZN4pglz10decompressENS_8ByteSpanIKhEENS0_IhEE
  LINKER:--wrap=_ZN4pglz17decompress_suffixERKNS_6SourceENS_8ByteSpanIhEERKNS_11ReadOptionsE)

add_test(NAME harness COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/test_harness.py")
set_tests_properties(harness PROPERTIES ENVIRONMENT "BIN=$<TARGET_FILE_DIR:pglz-harness>")
