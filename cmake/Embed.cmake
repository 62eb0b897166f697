# Run as a script: writes the files in ROOT that FILES lists to OUTPUT, as {name, text} initialisers.
string(REPLACE "," ";" files "${FILES}")
set(table "")
foreach(name IN LISTS files)
  file(READ ${ROOT}/${name} text)
  string(APPEND table "{\"${name}\", R\"shader(${text})shader\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${table}")
