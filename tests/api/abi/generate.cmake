# Run as a script: turns the tables beside it into declarations, in OUTPUT, that compile only if the
# headers agree with them.

function(read_table name rows_variable)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name}.tsv table)
  string(REPLACE ";" "," table "${table}")
  string(REGEX MATCHALL "[^\n]+" rows "${table}")
  list(POP_FRONT rows)
  if(NOT rows)
    message(FATAL_ERROR "${name}.tsv has no row to check")
  endif()
  set(${rows_variable} "${rows}" PARENT_SCOPE)
endfunction()

set(cell "([^\t]*)")
set(text "")

read_table(enums rows)
foreach(row IN LISTS rows)
  string(REGEX REPLACE "^${cell}\t${cell}\t${cell}$" "ENUMERATOR(\\1, \\2, \\3)\n" line "${row}")
  string(APPEND text "${line}")
endforeach()

read_table(structs rows)
foreach(row IN LISTS rows)
  string(REGEX REPLACE "^${cell}\t${cell}\t${cell}\t([^[\t]*)${cell}\t${cell}$"
                       "FIELD(\\1, \\2, \\3, \\4, \\5, \\6)\n" line "${row}")
  string(APPEND text "${line}")
endforeach()

read_table(functions rows)
foreach(row IN LISTS rows)
  string(REGEX REPLACE "[a-z_]+: " "" row "${row}")
  string(REGEX REPLACE "\t$" "\tvoid" row "${row}")
  string(REGEX REPLACE "^${cell}\t${cell}\t${cell}\t${cell}$" "FUNCTION(\\3, \\2, (\\4))\n" line
                       "${row}")
  string(APPEND text "${line}")
endforeach()

file(WRITE ${OUTPUT} "${text}")
