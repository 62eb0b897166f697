/* An application that opens the DLL as a plugin, twice, from a thread with Windows' usual stack and
 * odd arithmetic. It has no manifest, so Windows limits its paths.
 *
 *   host DLL MODEL      MODEL takes and gives one float. It prints the bits of the answer to 1e-38.
 */
#include <windows.h>

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <xmmintrin.h>

#include "RadeonML_external.h"

static HMODULE library;

#define FIND(function) ((__typeof__(&(function)))(void (*)(void))GetProcAddress(library, #function))
#define CALL(function, ...) Require(FIND(function)(__VA_ARGS__) == RML_OK, #function)

static void Require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  exit(EXIT_FAILURE);
}

static unsigned Infer(rml_context context, const wchar_t* path) {
  const rml_tensor_info info = {RML_DTYPE_FLOAT32, RML_LAYOUT_C, {1}};
  rml_model model = NULL;
  rml_tensor input = NULL;
  rml_tensor output = NULL;
  void* data = NULL;
  CALL(rmlLoadModel, context, path, &model);
  CALL(rmlCreateTensor, context, &info, RML_ACCESS_MODE_WRITE_ONLY, &input);
  CALL(rmlCreateTensor, context, &info, RML_ACCESS_MODE_READ_ONLY, &output);
  CALL(rmlMapTensor, input, &data, NULL);
  *(float*)data = 1e-38F;
  CALL(rmlUnmapTensor, input, data);
  CALL(rmlSetModelInput, model, NULL, input);
  CALL(rmlSetModelOutput, model, NULL, output);
  CALL(rmlInfer, model);
  CALL(rmlMapTensor, output, &data, NULL);
  const unsigned bits = *(const unsigned*)data;
  CALL(rmlUnmapTensor, output, data);
  FIND(rmlReleaseTensor)(output);
  FIND(rmlReleaseTensor)(input);
  FIND(rmlReleaseModel)(model);
  return bits;
}

/* The message stays with the thread, which frees it as it ends. */
static void ImportNothing(rml_context context) {
  rml_semaphore semaphore = NULL;
  FIND(rmlSetLoggingEnabled)(RML_FALSE);
  Require(FIND(rmlImportSemaphore)(context, RML_SEMAPHORE_BINARY, INVALID_HANDLE_VALUE,
                                   &semaphore) != RML_OK,
          "refusing a handle");
  Require(*FIND(rmlGetLastError)() != 0, "saying why");
  FIND(rmlSetLoggingEnabled)(RML_TRUE);
}

static DWORD WINAPI UsePlugin(void* arguments) {
  wchar_t** argv = arguments;
  const unsigned flushes_and_rounds_up = _mm_getcsr() | 0xC040U;
  rml_context context = NULL;
  library = LoadLibraryW(argv[1]);
  Require(library != NULL, "LoadLibrary");
  _mm_setcsr(flushes_and_rounds_up);
  CALL(rmlCreateContext, NULL, &context);
  printf("%08x ", Infer(context, argv[2]));
  ImportNothing(context);
  FIND(rmlReleaseContext)(context);
  Require(_mm_getcsr() == flushes_and_rounds_up, "keeping the arithmetic");
  Require(*localeconv()->decimal_point == ',', "keeping the locale");
  Require(FreeLibrary(library), "FreeLibrary");
  return 0;
}

int wmain(int argc, wchar_t** argv) {
  Require(argc == 3 && setlocale(LC_ALL, "German") != NULL, "starting");
  for (int i = 0; i < 2; ++i) {
    WaitForSingleObject(
        CreateThread(NULL, 1U << 20U, UsePlugin, argv, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL),
        INFINITE);
  }
  return EXIT_SUCCESS;
}
