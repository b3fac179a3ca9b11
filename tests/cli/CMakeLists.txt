if(NOT TARGET pglz_command)
  return()
endif()

add_library(command_workspace STATIC workspace.cpp)
target_link_libraries(command_workspace PUBLIC pglz_command_parts test_data)

if(CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# These run the command as a user does.
foreach(name values input files export server pages)
  set(wrapper "")
  if(name MATCHES "^(server|pages)$")
    set(wrapper "${PROJECT_SOURCE_DIR}/scripts/with-postgres")
  endif()
  add_test(NAME command_${name}
    COMMAND ${wrapper} "${Python3_EXECUTABLE}" -B -m unittest test_${name}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(command_${name} PROPERTIES ENVIRONMENT
    "PGLZ_COMMAND=$<TARGET_FILE:pglz_command>;PGLZ_WITH_LZ4=$<BOOL:${PGLZ_WITH_LZ4}>")
endforeach()

pglz_add_test(command_parts parts_test.cpp)
target_link_libraries(test_command_parts PRIVATE pglz_command_parts)
