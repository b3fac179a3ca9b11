# Runs the programs REFERENCE and DROPIN. Both must succeed, and print the same only at the LEVEL
# postgres.
execute_process(COMMAND ${EMULATOR} "${REFERENCE}" OUTPUT_VARIABLE theirs COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${EMULATOR} "${DROPIN}" OUTPUT_VARIABLE ours COMMAND_ERROR_IS_FATAL ANY)
if(LEVEL STREQUAL "postgres" AND NOT ours STREQUAL theirs)
  message(FATAL_ERROR "${DROPIN} and ${REFERENCE} print different results")
elseif(NOT LEVEL STREQUAL "postgres" AND ours STREQUAL theirs)
  message(FATAL_ERROR "The level ${LEVEL} had no effect")
endif()
