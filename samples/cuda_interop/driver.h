// CUDA's driver, opened at run time so that the sample builds on a machine without one.
#pragma once

#include <cuda.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DRIVER_FUNCTIONS(X) \
  X(CtxSetCurrent)          \
  X(DevicePrimaryCtxRetain) \
  X(GraphDestroy)           \
  X(GraphExecDestroy)       \
  X(GraphInstantiate)       \
  X(GraphLaunch)            \
  X(Init)                   \
  X(MemAlloc)               \
  X(MemFree)                \
  X(MemcpyDtoHAsync)        \
  X(MemcpyHtoDAsync)        \
  X(StreamBeginCapture)     \
  X(StreamCreate)           \
  X(StreamDestroy)          \
  X(StreamEndCapture)       \
  X(StreamSynchronize)

typedef struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name being declared.
#define DECLARE_FUNCTION(name) __typeof__(cu##name)* name;
  DRIVER_FUNCTIONS(DECLARE_FUNCTION)
#undef DECLARE_FUNCTION
} Driver;

// These end the program if they fail.
Driver StartDriver(void);
void CheckCuda(CUresult result);

#ifdef __cplusplus
}
#endif
