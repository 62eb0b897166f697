#include "gpu_check/worker/pixels.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <span>
#include <vector>

namespace radeonml::gpu_check {
namespace {

template <typename Function>
HostTensor Paint(int64_t width, int64_t height, const Function& value_at) {
  std::vector<std::byte> bytes(width * height * 3 * sizeof(float));
  auto* next = reinterpret_cast<float*>(bytes.data());
  for (int64_t y = 0; y < height; ++y) {
    for (int64_t x = 0; x < width; ++x) {
      for (int64_t channel = 0; channel < 3; ++channel) *next++ = value_at(x, y, channel);
    }
  }
  return {DType::kFloat32, {height, width, 3}, std::move(bytes)};
}

std::span<const float> Floats(const HostTensor& image) {
  return {reinterpret_cast<const float*>(image.bytes().data()), static_cast<size_t>(image.count())};
}

float Albedo(int64_t x, int64_t y, int64_t channel) {
  return 0.2F + 0.1F * static_cast<float>((x / 13 * 3 + y / 11 * 5 + channel * 2) % 7);
}

/// A unit vector that changes from patch to patch.
float Normal(int64_t x, int64_t y, int64_t channel) {
  const int64_t place = (x / 29 + y / 23 + channel) % 3;
  return place == 0 ? 0.0F : place == 1 ? -0.6F : 0.8F;
}

float ToneMapped(float value) {
  const float positive = std::max(value, 0.0F);
  return std::pow(positive / (1 + positive), 1 / 2.2F);
}

}  // namespace

Pixels MakeUpPixels(int64_t width, int64_t height, uint32_t seed) {
  std::minstd_rand random(seed + 1);
  const auto color = [&](int64_t x, int64_t y, int64_t channel) {
    const float across = static_cast<float>(x + y) / static_cast<float>(width + height);
    const float noise = 0.5F + static_cast<float>(random() % 1024) / 1024;
    return Albedo(x, y, channel) * (0.25F + 4 * across * across) * noise;
  };
  return {Paint(width, height, color), Paint(width, height, Albedo), Paint(width, height, Normal)};
}

HostTensor BlankImage(int64_t width, int64_t height) {
  return Paint(width, height, [](auto...) { return std::numeric_limits<float>::quiet_NaN(); });
}

bool IsFinite(const HostTensor& image) {
  return std::ranges::all_of(Floats(image), [](float value) { return std::isfinite(value); });
}

double Psnr(const HostTensor& actual, const HostTensor& expected) {
  const std::span<const float> left = Floats(actual);
  const std::span<const float> right = Floats(expected);
  double squares = 0;
  for (size_t i = 0; i < left.size(); ++i) {
    const double off = ToneMapped(left[i]) - ToneMapped(right[i]);
    squares += off * off;
  }
  return -10 * std::log10(std::max(squares / static_cast<double>(left.size()), 1e-20));
}

}  // namespace radeonml::gpu_check
