// Pictures for the samples. A failure prints its cause and ends the program.
#ifndef RADEONML_SAMPLES_PICTURE_H_
#define RADEONML_SAMPLES_PICTURE_H_

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  int width;
  int height;
  float* planes;  // Red, green, then blue, from 0 to 1: an NCHW tensor. The caller frees it.
} Picture;

Picture NewPicture(int width, int height);
size_t NumValues(Picture picture);
// Beyond an edge, the edge repeats.
float* At(Picture picture, int channel, int y, int x);

// Drops an odd last row or column, so that the picture can be halved. Transparency becomes black.
Picture ReadPng(const char* path);
// Writes pictures of one size side by side.
void WritePng(const char* path, const Picture* pictures, int count);

// Averages blocks of 2x2 pixels.
Picture Halve(Picture large);
// Doubles the size with the cubic of OpenCV, PyTorch and ONNX (a = -0.75).
Picture EnlargeBicubic(Picture small);
// The peak signal-to-noise ratio in decibels: higher is closer.
double Psnr(Picture picture, Picture original);

#ifdef __cplusplus
}
#endif

#endif  // RADEONML_SAMPLES_PICTURE_H_
