# Real drivers and posed devices, as README.md describes them.
if(NOT LINUX OR NOT RML_BUILD_CLI)
  return()
endif()

add_custom_target(driver_shims)
function(rml_add_shim name)
  list(TRANSFORM ARGN PREPEND shims/)
  add_library(rml_${name} MODULE ${ARGN})
  target_link_libraries(rml_${name} PRIVATE rml_vulkan_headers ${CMAKE_DL_LIBS})
  set_target_properties(rml_${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/drivers)
  add_dependencies(driver_shims rml_${name})
endfunction()

# The library hides glslang, so these have a copy of the library, and take its place when preloaded.
rml_add_shim(pose intercept.cpp pose_device.cpp pose_kernels.cpp)
rml_add_shim(recorder executable.cpp intercept.cpp recorder.cpp)
set(set_strings _ZN7glslang7TShader10setStringsEPKPKci)
foreach(target IN ITEMS rml_pose rml_recorder)
  target_link_libraries(${target} PRIVATE ${rml_library_code} rml_loader_hook)
  add_dependencies(${target} RadeonML)
  target_compile_definitions(${target} PRIVATE SET_STRINGS="${set_strings}")
  target_link_options(${target} PRIVATE
    LINKER:--wrap=${set_strings},--exclude-libs=ALL,-soname,$<TARGET_SONAME_FILE_NAME:RadeonML>)
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/drivers)
file(CREATE_LINK ${rml_companion_folder} ${PROJECT_BINARY_DIR}/drivers/radeonml SYMBOLIC)
# Lavapipe's package brings libdrm.
find_path(DRM_INCLUDE_DIR xf86drm.h)
if(DRM_INCLUDE_DIR)
  rml_add_shim(i915_stub i915_stub.cpp)
  target_include_directories(rml_i915_stub SYSTEM PRIVATE ${DRM_INCLUDE_DIR} ${DRM_INCLUDE_DIR}/libdrm)
else()
  message(WARNING "Found no headers of libdrm; the tests on Intel's driver cannot run")
endif()

# rml_add_driver_test(NAME slow|full SCRIPT ARGUMENT...). Neither label runs with sanitizers, whose
# libraries must be loaded before any shim.
function(rml_add_driver_test name label script)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/tools;RML_BUILD_DIR=${PROJECT_BINARY_DIR}")
endfunction()

# The quick tier has the U-Net on every card, and every workload on one card of each vendor.
foreach(card IN ITEMS navi31 gfx1150 navi21 renoir a770 b580 iris-xe meteor-lake)
  foreach(workload IN ITEMS unet resnet50 encoder denoise upscale)
    set(label full)
    if(workload STREQUAL "unet" OR card MATCHES "navi31|b580")
      set(label slow)
    endif()
    rml_add_driver_test(drivers_${card}_${workload} ${label} check_kernels.py ${card} ${workload})
  endforeach()
endforeach()

# rml_add_posed_test(NAME slow|full POSE FIXTURE word...) runs a command on a posed device.
function(rml_add_posed_test name label pose fixture)
  rml_add_driver_test(posed_${pose}_${name} ${label} drivers.py run pose:${pose} -- ${ARGN})
  set_tests_properties(posed_${pose}_${name} PROPERTIES FIXTURES_REQUIRED ${fixture})
endfunction()

set(cases ${PROJECT_BINARY_DIR}/tests)
set(on_matrix_units ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/codegen/expect_schedule.py
                    $<TARGET_FILE:rml> matrix --guard-bytes)
foreach(pose IN ITEMS nvidia rdna3 arc xe2 battlemage)
  foreach(kind IN ITEMS products tiles)
    rml_add_posed_test(${kind} full ${pose} float16_${kind} ${on_matrix_units} ${cases}/codegen/float16_${kind})
  endforeach()
  rml_add_posed_test(attention full ${pose} ops_attention
    $<TARGET_FILE:rml> test ${cases}/ops/cases/attention --schedule matrix --guard-bytes)
endforeach()
rml_add_posed_test(products_part slow rdna3 float16_products
  ${on_matrix_units} ${cases}/codegen/float16_products --shard 1/4)
rml_add_posed_test(products_part slow arc float16_products
  ${on_matrix_units} ${cases}/codegen/float16_products --shard 2/4)
rml_add_posed_test(products_part slow battlemage float16_products
  ${on_matrix_units} ${cases}/codegen/float16_products --shard 3/4)

rml_add_driver_test(posed_planted_fault slow planted_fault_test.py)
