find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_ep_c_api.h REQUIRED
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)

# ONNX Runtime loads it, and hands it the table of its functions. So it links none of those.
set(provider onnxruntime_providers_radeonml)
add_library(${provider} MODULE
  allocator.cpp factory.cpp kernel.cpp memory.cpp model_writer.cpp partition.cpp provider.cpp)
rml_describe(${provider} "RadeonML's execution provider for ONNX Runtime")
target_include_directories(${provider} PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(${provider} SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
target_compile_definitions(${provider} PRIVATE ORT_API_MANUAL_INIT RML_VERSION="${PROJECT_VERSION}")
target_link_libraries(${provider} PRIVATE RadeonML rml::onnx)
target_precompile_headers(${provider} PRIVATE <map> <mutex> <set> <span> <onnxruntime_cxx_api.h>)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # It stays loaded, since an application may keep a tensor of its allocator past its last session.
  target_link_options(${provider} PRIVATE
    LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:--gc-sections LINKER:--as-needed)
  set_target_properties(${provider} PROPERTIES LINK_DEPENDS ${exports})
endif()
