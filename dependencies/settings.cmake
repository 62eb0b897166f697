# The variables CMAKE_* that a static library must share with the code that links it.
set(rml_abi_settings TOOLCHAIN_FILE SYSROOT GENERATOR_PLATFORM GENERATOR_TOOLSET C_COMPILER CXX_COMPILER C_FLAGS CXX_FLAGS)
