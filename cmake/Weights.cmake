# The default denoiser's weights, which are Intel's and no part of this repository. They are checked,
# and put where the library looks for them: in radeonml/weights/ beside it.

set(table ${PROJECT_SOURCE_DIR}/models/oidn_weights.txt)
set(rml_weights_folder ${rml_companion_folder}/weights)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(STRINGS ${table} rows REGEX "^[^#]")

set(published ${rows})
list(TRANSFORM published REPLACE "(.*)\\.tza (.*) (.*)" "{\"\\1\", \\2, \"\\3\"},")
list(JOIN published "\n" published)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/filter/oidn_weights.inc CONTENT "@published@" @ONLY)

string(CONCAT remedy
  "Set RML_DENOISER_WEIGHTS to a folder of Open Image Denoise 2.5.1's .tza files. To get one, clone "
  "github.com/RenderKit/oidn-weights with Git LFS, or run\n"
  "  python ${PROJECT_SOURCE_DIR}/tools/extract_weights.py LIBRARY FOLDER\n"
  "on the libOpenImageDenoise_core.so.2.5.1 of conda-forge's openimagedenoise.")
if(NOT RML_DENOISER_WEIGHTS)
  file(REMOVE_RECURSE ${rml_weights_folder})
  file(MAKE_DIRECTORY ${rml_weights_folder})
  message(WARNING "RadeonML will run models, but will have no default denoiser. ${remedy}")
  return()
endif()

file(MAKE_DIRECTORY ${rml_weights_folder})
foreach(row IN LISTS rows)
  separate_arguments(row)
  list(GET row 0 name)
  list(GET row 2 wanted)
  set(file ${RML_DENOISER_WEIGHTS}/${name})
  if(NOT EXISTS ${file})
    message(FATAL_ERROR "${file} is missing. ${remedy}")
  endif()
  file(SHA256 ${file} found)
  if(NOT found STREQUAL wanted)
    message(FATAL_ERROR "${file} does not have Intel's SHA-256. A clone without Git LFS holds only "
                        "pointers to the files. ${remedy}")
  endif()
  file(COPY_FILE ${file} ${rml_weights_folder}/${name} ONLY_IF_DIFFERENT)
endforeach()
file(COPY ${PROJECT_SOURCE_DIR}/models/oidn/ DESTINATION ${rml_weights_folder})
