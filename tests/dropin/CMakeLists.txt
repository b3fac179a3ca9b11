# PostgreSQL's codec and the drop-in have the same symbols, so each gets a program of its own.
add_library(dropin_exercise OBJECT exercise.c)
add_executable(dropin_reference $<TARGET_OBJECTS:dropin_exercise>)
target_link_libraries(dropin_reference PRIVATE pglz_reference)

foreach(level postgres fast balanced best)
  set(archive pglz_dropin)
  if(NOT level STREQUAL PGLZ_DROPIN_LEVEL)
    set(archive pglz_dropin_${level})
    pglz_add_dropin(${archive} ${level})
  endif()

  # By its path, so that CMake doesn't add the C++ runtime.
  add_executable(dropin_${level} $<TARGET_OBJECTS:dropin_exercise>)
  add_dependencies(dropin_${level} ${archive})
  target_link_libraries(dropin_${level} PRIVATE $<TARGET_FILE:${archive}>)

  add_test(NAME dropin_${level}
    COMMAND "${CMAKE_COMMAND}" -DLEVEL=${level} "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}"
      -DREFERENCE=$<TARGET_FILE:dropin_reference> -DDROPIN=$<TARGET_FILE:dropin_${level}>
      -P "${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake")
endforeach()
