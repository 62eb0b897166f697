// A program that denoises frames in its own memory and on its own stream: first call by call, and
// then as a captured graph. It exits with 0 if every frame equals the host-memory path's, and the
// library neither copied, allocated nor waited in a steady frame.
#include <stdio.h>
#include <stdlib.h>

#include "RadeonML_cuda.h"
#include "RadeonML_filter.h"
#include "driver.h"

enum {
  kWidth = 64,
  kHeight = 48,
  kValues = kWidth * kHeight * 3,
  kFrames = 8,
  kCalled = kFrames / 2
};

static float noisy[kFrames][kValues], denoised[kFrames][kValues];

static void Check(rml_status status) {
  if (status != RML_OK) exit(EXIT_FAILURE);  // The library has logged the cause.
}

static void MakeUpFrames(void) {
  uint32_t seed = 1;
  for (int frame = 0; frame < kFrames; ++frame) {
    for (int i = 0; i < kValues; ++i) {
      seed = seed * 1664525 + 1013904223;
      const int is_lit = (i / 3 % kWidth + 2 * frame) / 16 % 2;
      noisy[frame][i] = (is_lit ? 2.0F : 0.3F) * (float)(seed >> 16) / 65536;
    }
  }
}

static rml_tensor Wrap(rml_context context, CUdeviceptr pixels) {
  const int64_t dims[] = {kHeight, kWidth, 3};
  const rml_value_info info = {sizeof info, RML_VALUE_TENSOR, RML_ELEMENT_FLOAT32, 3, dims};
  rml_tensor tensor;
  Check(rmlCreateTensorFromCudaPointer(context, (void*)pixels, &info, RML_ACCESS_MODE_DEVICE_ONLY,
                                       &tensor));
  return tensor;
}

static uint64_t Stalls(rml_context context) {
  rml_counters counters = {sizeof counters};
  Check(rmlGetContextCounters(context, &counters));
  return counters.allocations + counters.compilations + counters.plans + counters.host_copies +
         counters.waits;
}

static int AgreesWithHost(rml_filter denoiser, int number) {
  const rml_image image = rmlImage(kWidth, kHeight, 3, noisy[number]);
  const rml_frame frame = rmlFrame(&image, NULL, NULL, &image);
  Check(rmlRunFilter(denoiser, &frame));
  int agrees = 1;
  for (int i = 0; i < kValues; ++i) agrees &= noisy[number][i] == denoised[number][i];
  return agrees;
}

int main(void) {
  const Driver cuda = StartDriver();
  CUcontext primary;
  CUstream stream;
  CUdeviceptr pixels;
  CheckCuda(cuda.DevicePrimaryCtxRetain(&primary, 0));
  CheckCuda(cuda.CtxSetCurrent(primary));
  CheckCuda(cuda.StreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CheckCuda(cuda.MemAlloc(&pixels, sizeof noisy[0]));
  MakeUpFrames();

  rml_context context;
  rml_filter denoiser;
  Check(rmlCreateContextFromCudaStream(stream, 0, &context));
  Check(rmlCreateDenoiser(context, NULL, &denoiser));
  rml_image image = rmlImage(kWidth, kHeight, 3, NULL);
  image.tensor = Wrap(context, pixels);
  const rml_frame frame = rmlFrame(&image, NULL, NULL, &image);
  Check(rmlPrepareFilter(denoiser, &frame));

  rml_run captured;
  CUgraph graph;
  CUgraphExec executable;
  CheckCuda(cuda.StreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  Check(rmlSubmitFilter(denoiser, &frame, &captured));
  CheckCuda(cuda.StreamEndCapture(stream, &graph));
  CheckCuda(cuda.GraphInstantiate(&executable, graph, 0));

  int stalled = 0;
  for (int i = 0; i < kFrames; ++i) {
    const uint64_t before = Stalls(context);
    // The two copies stand for a renderer's kernels. Only the stream orders the three steps.
    CheckCuda(cuda.MemcpyHtoDAsync(pixels, noisy[i], sizeof noisy[i], stream));
    if (i < kCalled) {
      Check(rmlSubmitFilter(denoiser, &frame, NULL));
    } else {
      CheckCuda(cuda.GraphLaunch(executable, stream));
    }
    CheckCuda(cuda.MemcpyDtoHAsync(denoised[i], pixels, sizeof denoised[i], stream));
    stalled += i > 0 && Stalls(context) != before;
  }
  CheckCuda(cuda.StreamSynchronize(stream));
  Check(rmlGetRunStatus(captured));

  int agreed = 0;
  for (int i = 0; i < kFrames; ++i) agreed += AgreesWithHost(denoiser, i);

  rmlReleaseRun(captured);
  rmlReleaseTensor(image.tensor);
  rmlReleaseFilter(denoiser);
  rmlReleaseContext(context);
  CheckCuda(cuda.GraphExecDestroy(executable));
  CheckCuda(cuda.GraphDestroy(graph));
  CheckCuda(cuda.MemFree(pixels));
  CheckCuda(cuda.StreamDestroy(stream));

  printf("%d of %d frames equal the host-memory path's; %d steady frames stalled\n", agreed,
         kFrames, stalled);
  return agreed == kFrames && stalled == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
