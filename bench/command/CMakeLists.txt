if(TARGET pglz_command_parts)
  add_executable(pglz-bench-output output_buffer.cpp)
  target_link_libraries(pglz-bench-output PRIVATE pglz_command_parts)
endif()
