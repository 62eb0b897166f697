# Run as a script: unpacks the source release NAME into FOLDER. SOURCE is its entry of sources.cmake.
# An archive is kept in DOWNLOADS under its SHA-256, and PYTHON is the interpreter that has pip.
cmake_minimum_required(VERSION 3.25)

string(REPLACE "," ";" SOURCE "${SOURCE}")
cmake_parse_arguments(source "" "" "MAKERS;DEBIAN;PYPI" ${SOURCE})
set(scratch ${FOLDER}.part)
file(REMOVE_RECURSE ${scratch})
file(MAKE_DIRECTORY ${scratch} ${DOWNLOADS})

# Sets `archive`, unless it is set already or the file cannot be had.
function(try_download url hash)
  if(NOT archive AND NOT EXISTS ${DOWNLOADS}/${hash})
    file(DOWNLOAD ${url} ${scratch}/archive STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 60)
    file(SHA256 ${scratch}/archive found)
    if(NOT found STREQUAL hash)
      set(failures "${failures}\n  ${url}: ${status}, with the SHA-256 ${found}" PARENT_SCOPE)
      return()
    endif()
    file(COPY_FILE ${scratch}/archive ${DOWNLOADS}/${hash})
  endif()
  if(NOT archive)
    set(archive ${DOWNLOADS}/${hash} PARENT_SCOPE)
  endif()
endfunction()

if(source_PYPI)
  list(POP_FRONT source_PYPI release hash)
  set(archive ${DOWNLOADS}/${hash})
  if(NOT EXISTS ${archive})
    file(WRITE ${scratch}/wanted.txt "${release} --hash=sha256:${hash}")
    execute_process(COMMAND ${PYTHON} -m pip --quiet --disable-pip-version-check download --no-deps
                            --no-binary ${NAME} --require-hashes --requirement wanted.txt
                    WORKING_DIRECTORY ${scratch} COMMAND_ERROR_IS_FATAL ANY)
    file(GLOB fetched ${scratch}/*.tar.gz)
    file(COPY_FILE ${fetched} ${archive})
  endif()
else()
  list(POP_FRONT source_MAKERS url hash)
  list(APPEND source_DEBIAN ${hash})
  list(POP_FRONT source_DEBIAN path debians_hash)
  # A Debian system has a mirror at hand, which may be all that a build machine reaches.
  execute_process(COMMAND apt-get indextargets --no-release-info --format "$(REPO_URI)"
                  OUTPUT_VARIABLE repositories ERROR_QUIET)
  if(repositories MATCHES "([^\n]*/debian/)\n")
    try_download(${CMAKE_MATCH_1}pool/main/${path} ${debians_hash})
  endif()
  try_download(${url} ${hash})
  if(NOT archive)
    message(FATAL_ERROR "Could not fetch the source of ${NAME}:${failures}\n"
                        "To build offline, save that file as ${DOWNLOADS}/${hash}.")
  endif()
endif()

file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${scratch}/unpacked TOUCH)
file(GLOB top LIST_DIRECTORIES ON ${scratch}/unpacked/*)
file(REMOVE_RECURSE ${FOLDER})
file(RENAME ${top} ${FOLDER})
file(REMOVE_RECURSE ${scratch})
