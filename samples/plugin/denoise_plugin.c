// A shared module that denoises the renderer's film with the default model.
#include "RadeonML_filter.h"
#include "plugin.h"

static const char* Cause(rml_status status) { return status == RML_OK ? NULL : rmlGetLastError(); }

static const char* Open(void** state) {
  rml_context context;
  rml_filter denoiser = NULL;
  rmlSetLoggingEnabled(RML_FALSE);  // The renderer shows the errors.
  rml_status status = rmlCreateDefaultContext(NULL, &context);
  if (status != RML_OK) return Cause(status);
  // The scene needs the device's memory too. A larger frame runs in tiles.
  const rml_filter_options options = {.struct_size = sizeof options, .max_memory_bytes = 256 << 20};
  status = rmlCreateDenoiser(context, &options, &denoiser);
  rmlReleaseContext(context);  // The filter keeps it alive.
  *state = denoiser;
  return Cause(status);
}

// A stride picks each image out of the film, so nothing is repacked.
static rml_image View(int width, int height, Vector* first, int64_t stride) {
  rml_image image = rmlImage(width, height, 3, first);
  image.pixel_stride = stride;
  return image;
}

static const char* Denoise(void* state, int width, int height, Pixel* film, Vector* result) {
  const rml_image color = View(width, height, &film->color, sizeof *film);
  const rml_image albedo = View(width, height, &film->albedo, sizeof *film);
  const rml_image normal = View(width, height, &film->normal, sizeof *film);
  const rml_image output = View(width, height, result, sizeof *result);
  const rml_frame frame = rmlFrame(&color, &albedo, &normal, &output);
  return Cause(rmlRunFilter(state, &frame));
}

static void Close(void* state) { rmlReleaseFilter(state); }

const DenoisePlugin kDenoisePlugin = {Open, Denoise, Close};
