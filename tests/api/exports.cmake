# Run as a script: fails unless LIBRARY exports rml* symbols and nothing else.
execute_process(COMMAND ${NM} --dynamic --defined-only --format=posix ${LIBRARY}
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" symbols "${listing}")
if(NOT symbols MATCHES "rmlInfer ")
  message(FATAL_ERROR "${LIBRARY} does not export rmlInfer")
endif()
list(FILTER symbols EXCLUDE REGEX "^rml[A-Z]")
if(symbols)
  message(FATAL_ERROR "${LIBRARY} exports more than rml*: ${symbols}")
endif()
