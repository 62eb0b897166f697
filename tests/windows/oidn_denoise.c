/* A program for Open Image Denoise, which knows nothing of RadeonML. */
#include <OpenImageDenoise/oidn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { kSide = 64, kValues = kSide * kSide * 3 };

static float Noise(const float* rgb) {
  float sum = 0;
  for (int i = 0; i < kValues; ++i) sum += fabsf(rgb[i] - 0.5F);
  return sum / kValues;
}

int main(void) {
  OIDNDevice device = oidnNewDevice(OIDN_DEVICE_TYPE_DEFAULT);
  oidnCommitDevice(device);
  OIDNBuffer buffer = oidnNewBuffer(device, kValues * sizeof(float));
  float* rgb = oidnGetBufferData(buffer);
  for (int i = 0; i < kValues; ++i) rgb[i] = (float)rand() / RAND_MAX;
  const float before = Noise(rgb);

  OIDNFilter filter = oidnNewFilter(device, "RT");
  oidnSetFilterImage(filter, "color", buffer, OIDN_FORMAT_FLOAT3, kSide, kSide, 0, 0, 0);
  oidnSetFilterImage(filter, "output", buffer, OIDN_FORMAT_FLOAT3, kSide, kSide, 0, 0, 0);
  oidnSetFilterBool(filter, "hdr", true);
  oidnCommitFilter(filter);
  oidnExecuteFilter(filter);
  const char* message = NULL;
  if (oidnGetDeviceError(device, &message) != OIDN_ERROR_NONE) return puts(message), EXIT_FAILURE;
  printf("noise: %.3f before, %.3f after\n", before, Noise(rgb));

  oidnReleaseFilter(filter);
  oidnReleaseBuffer(buffer);
  oidnReleaseDevice(device);
  return EXIT_SUCCESS;
}
