// What the renderer asks of a denoising plugin. It knows nothing of RadeonML.
#ifndef RADEONML_SAMPLES_PLUGIN_PLUGIN_H_
#define RADEONML_SAMPLES_PLUGIN_PLUGIN_H_

typedef struct {
  float x, y, z;
} Vector;

typedef struct {
  Vector color;  // Linear, and of any brightness.
  Vector albedo;
  Vector normal;
} Pixel;

// A plugin exports one, as `kDenoisePlugin`. A function gives NULL, or else the cause of a failure.
typedef struct {
  const char* (*open)(void** state);
  const char* (*denoise)(void* state, int width, int height, Pixel* film, Vector* result);
  void (*close)(void* state);
} DenoisePlugin;

#endif  // RADEONML_SAMPLES_PLUGIN_PLUGIN_H_
