// A path tracer of one scene: three balls in a room, under a lamp.
#ifndef RADEONML_SAMPLES_PLUGIN_PATH_TRACER_H_
#define RADEONML_SAMPLES_PLUGIN_PATH_TRACER_H_

#include "plugin.h"

// Adds a sample to each pixel of a film that holds the mean of `done` samples.
void AddSample(int width, int height, Pixel* film, int done);

#endif  // RADEONML_SAMPLES_PLUGIN_PATH_TRACER_H_
