# The one list of back ends that tests run on. CUDA is the stand-in of cuda_sim/, with or without a
# card; `./dev gpu-check` is what tests a card.

# rml_run_on(TEST DEVICE) makes DEVICE the automatic choice of a test. Its kernels are not cached, so
# that the compilers are tested too.
function(rml_run_on test device)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT RML_DEVICE=${device} RML_CACHE_MB=0)
  if(device STREQUAL cuda)
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT CUDA_SIM_BANK_CONFLICTS=error)
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT_MODIFICATION
                 LD_LIBRARY_PATH=path_list_prepend:${PROJECT_BINARY_DIR}/cuda-sim)
  endif()
endfunction()

# rml_add_device_test(NAME [FULL] [GPU_ONLY] [ON_HOST] [ON_SM_75] [CUDA_PART N] [CASES fixture] COMMAND word...)
# runs one command as NAME_vulkan, NAME_cuda and NAME_cpu.
#   FULL       Leaves it out of the quick tier.
#   GPU_ONLY   Leaves out the CPU device, for a test of kernel text or of a GPU's schedules.
#   ON_HOST    Runs it on the interpreter too.
#   ON_SM_75   Runs it also on the oldest card, whose tensor cores have other instructions.
#   CUDA_PART  For `rml test`: the quick tier gives CUDA one case in N.
function(rml_add_device_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "FULL;GPU_ONLY;ON_HOST;ON_SM_75" "CUDA_PART;CASES" COMMAND)
  macro(add_run suffix is_full device)
    add_test(NAME ${name}_${suffix} COMMAND ${arg_COMMAND} ${ARGN})
    set_tests_properties(${name}_${suffix} PROPERTIES FIXTURES_REQUIRED "${arg_CASES}" SKIP_RETURN_CODE 77)
    rml_run_on(${name}_${suffix} ${device})
    if(${is_full} OR arg_FULL)
      set_property(TEST ${name}_${suffix} PROPERTY LABELS full)
    endif()
  endmacro()

  add_run(vulkan FALSE vulkan)
  if(arg_CUDA_PART)
    add_run(cuda_part FALSE cuda --shard 1/${arg_CUDA_PART})
    add_run(cuda TRUE cuda)
  else()
    add_run(cuda FALSE cuda)
  endif()
  if(NOT arg_GPU_ONLY)
    add_run(cpu FALSE cpu)
  endif()
  if(arg_ON_HOST)
    add_run(host FALSE host)
  endif()
  if(arg_ON_SM_75)
    add_run(cuda_sm_75 FALSE cuda)
    set_property(TEST ${name}_cuda_sm_75 APPEND PROPERTY ENVIRONMENT CUDA_SIM_ARCH=75)
  endif()
endfunction()

# rml_add_cpu_test(NAME [CASES fixture] COMMAND word...) runs one command on the CPU device, as
# NAME_cpu_LIMIT for each limit of the instruction set. A processor that lacks one takes its best.
function(rml_add_cpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CASES" COMMAND)
  foreach(simd IN ITEMS sse2 sse4 avx2 avx512 avx512-vnni)
    set(test ${name}_cpu_${simd})
    add_test(NAME ${test} COMMAND ${arg_COMMAND})
    set_tests_properties(${test} PROPERTIES FIXTURES_REQUIRED "${arg_CASES}" ENVIRONMENT RML_CPU_SIMD=${simd})
    rml_run_on(${test} cpu)
    if(simd MATCHES "^(sse2|avx512)$")
      set_property(TEST ${test} PROPERTY LABELS full)
    endif()
  endforeach()
endfunction()
