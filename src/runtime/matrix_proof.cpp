#include "runtime/matrix_proof.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "ir/interpreter.h"
#include "runtime/runner.h"

namespace radeonml::runtime {
namespace {

using namespace ir;

/// Small whole numbers, so that sums are exact in any order, even in float16.
HostTensor Elements(const Shape& shape) {
  std::vector<int64_t> values(shape.Count().value());
  for (int64_t i = 0; int64_t& value : values) value = (++i * 7919 % 1009) % 7 - 3;
  return HostTensor::FromInts(DType::kFloat16, shape.dims(), values);
}

Tensor Product(const Tensor& a, const Tensor& b) {
  return Map({a.Dim(0), b.Dim(1)}, [&](const Index& at) {
    return Dot(
        {a.Dim(1)}, [&](const Index& k) { return a[{at[0], k[0]}]; },
        [&](const Index& k) { return b[{k[0], at[1]}]; });
  });
}

/// Of an image with its channels last, by 2 x 2 taps.
Tensor Convolution(const Tensor& image, const Tensor& weights) {
  return Map({image.Dim(0) - 1, image.Dim(1) - 1, weights.Dim(3)}, [&](const Index& at) {
    return Dot(
        weights.shape().Without(3),
        [&](const Index& k) { return image[{at[0] + k[0], at[1] + k[1], k[2]}]; },
        [&](const Index& k) { return weights[k.Joined({at[2]})]; });
  });
}

}  // namespace

// The sizes fit no tile, and the depths are greater than any pipeline's.
bool MultipliesRightly(Context& context) {
  Bindings inputs;
  const auto input = [&](const Shape& shape) {
    Tensor tensor = Input(DType::kFloat16, shape);
    inputs.emplace(tensor.serial(), Elements(shape));
    return tensor;
  };
  const Tensor left = input({75, 200});
  const std::array products = {Product(left, input({200, 43})),
                               Product(left, Constant(Elements({200, 43}))),
                               Convolution(input({15, 16, 40}), input({2, 2, 40, 19}))};
  try {
    return std::ranges::equal(Evaluate(context, context.target(), products, inputs),
                              Interpret(products, inputs), {}, &HostTensor::ToFloats,
                              &HostTensor::ToFloats);
  } catch (const Error& error) {
    if (error.status() != Status::kInternal) throw;
    Warn(error.what());  // The driver could not compile one.
    return false;
  }
}

}  // namespace radeonml::runtime
