# What `cmake --install` leaves. Nothing in it names the prefix, so the folder can be moved.

# rml_find_libraries_from(TARGET FOLDER): installed in FOLDER, it finds RadeonML in the prefix, and
# other libraries where the build found them.
function(rml_find_libraries_from target folder)
  file(RELATIVE_PATH to_libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  # That leaves out folders in the checkout, which is where ./dev keeps the libraries.
  foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
    cmake_path(IS_PREFIX PROJECT_SOURCE_DIR ${prefix} is_in_checkout)
    if(is_in_checkout)
      set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${prefix}/lib)
    endif()
  endforeach()
endfunction()

# The same on every distribution, unless a packager says otherwise.
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries go, in the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS RadeonML EXPORT RadeonML
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${CMAKE_INSTALL_INCLUDEDIR}/rml)
# In the checkout, rml/ only forwards. Here it is whole, for programs that copy that folder alone.
foreach(folder IN ITEMS ${CMAKE_INSTALL_INCLUDEDIR} ${CMAKE_INSTALL_INCLUDEDIR}/rml)
  install(DIRECTORY include/ DESTINATION ${folder} PATTERN rml EXCLUDE)
endforeach()
if(RML_BUILD_CLI)
  rml_find_libraries_from(rml ${CMAKE_INSTALL_FULL_BINDIR})
  install(TARGETS rml)
endif()

# The drop-in lies apart from the system's libraries, where it would replace Intel's for every program.
set(library_folder ${CMAKE_INSTALL_LIBDIR})
set(drop_in_folder ${CMAKE_INSTALL_LIBDIR}/radeonml-oidn)
if(WIN32)
  set(library_folder ${CMAKE_INSTALL_BINDIR})
  set(drop_in_folder ${CMAKE_INSTALL_BINDIR})
endif()
install(DIRECTORY ${rml_weights_folder} DESTINATION ${library_folder}/radeonml)
if(RML_BUILD_ORT)
  rml_find_libraries_from(onnxruntime_providers_radeonml ${CMAKE_INSTALL_FULL_LIBDIR})
  install(TARGETS onnxruntime_providers_radeonml DESTINATION ${library_folder})
endif()
if(RML_BUILD_OIDN)
  foreach(target IN ITEMS OpenImageDenoise oidnDenoise)
    if(TARGET ${target})
      set_property(TARGET ${target} PROPERTY INSTALL_RPATH $ORIGIN)
      rml_find_libraries_from(${target} ${CMAKE_INSTALL_FULL_LIBDIR}/radeonml-oidn)
      install(TARGETS ${target} LIBRARY DESTINATION ${drop_in_folder} RUNTIME DESTINATION ${drop_in_folder})
    endif()
  endforeach()
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/RadeonML)
install(EXPORT RadeonML NAMESPACE RadeonML:: FILE RadeonMLConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(RadeonMLConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/RadeonMLConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/RadeonML.pc.in RadeonML.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/RadeonML.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Laid out as in the checkout, so that the links between them hold.
install(DIRECTORY ${rml_prefix}/licences DESTINATION ${CMAKE_INSTALL_DATADIR}/RadeonML)
install(FILES CHANGELOG.md LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/RadeonML)
install(DIRECTORY docs models samples DESTINATION ${CMAKE_INSTALL_DATADIR}/RadeonML
        PATTERN __pycache__ EXCLUDE)
