#include "driver.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void* Found(void* found) {
  if (found) return found;
  fprintf(stderr, "this needs NVIDIA's driver: %s\n", dlerror());
  exit(EXIT_FAILURE);
}

Driver StartDriver(void) {
  void* library = Found(dlopen("libcuda.so.1", RTLD_NOW));
  Driver driver;
// cuda.h makes each name a macro for its latest revision.
#define TEXT(name) #name
#define TEXT_OF(macro) TEXT(macro)
#define BIND_FUNCTION(name) *(void**)&driver.name = Found(dlsym(library, TEXT_OF(cu##name)));
  DRIVER_FUNCTIONS(BIND_FUNCTION)
  CheckCuda(driver.Init(0));
  return driver;
}

void CheckCuda(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  fprintf(stderr, "CUDA failed with error %d\n", result);
  exit(EXIT_FAILURE);
}
