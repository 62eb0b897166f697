add_library(rml_cuda_app STATIC driver.c)
target_include_directories(rml_cuda_app INTERFACE ${PROJECT_SOURCE_DIR}/samples)
target_link_libraries(rml_cuda_app PUBLIC rml_cuda_headers ${CMAKE_DL_LIBS})

rml_add_sample(cuda_interop.c rml_cuda_app)
