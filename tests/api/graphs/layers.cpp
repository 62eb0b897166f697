#include <cmath>

#include "api/graphs/bench.h"

namespace radeonml::testing {
namespace {

/// Each member is {height, width}.
struct Window {
  Index size;
  Index stride = {1, 1};
  Index dilation = {1, 1};
  Index before = {0, 0};

  /// The pixel under a tap, for the result at `at`.
  Index Pixel(const Index& at, int channel, int row, int column) const {
    return {at[0], channel, at[2] * stride[0] + row * dilation[0] - before[0],
            at[3] * stride[1] + column * dilation[1] - before[1]};
  }
};

Array Convolve(const Array& x, const Array& w, const Window& window) {
  const int outputs_of_group = w.dims[0] / (x.dims[1] / w.dims[1]);
  return Tabulate({x.dims[0], w.dims[0], window.size[0], window.size[1]}, [&](const Index& at) {
    double sum = 0;
    ForEach({w.dims[1], w.dims[2], w.dims[3]}, [&](const Index& k) {
      const Index from = window.Pixel(at, at[1] / outputs_of_group * w.dims[1] + k[0], k[1], k[2]);
      if (x.Has(from)) sum += x[from] * w[{at[1], k[0], k[1], k[2]}];
    });
    return sum;
  });
}

Array ConvolveTransposed(const Array& x, const Array& w, const Window& window) {
  return Tabulate({x.dims[0], w.dims[1], window.size[0], window.size[1]}, [&](const Index& at) {
    double sum = 0;
    ForEach({x.dims[1], x.dims[2], x.dims[3], w.dims[2], w.dims[3]}, [&](const Index& k) {
      const Index from = {at[0], k[0], k[1], k[2]};
      if (window.Pixel(from, at[1], k[3], k[4]) == at)
        sum += x[from] * w[{k[0], at[1], k[3], k[4]}];
    });
    return sum;
  });
}

void AddConvolutions(Bench& bench) {
  const Array x = bench.Random({2, 4, 5, 6});
  rml_op in = bench.Image(x);
  const Array full = bench.Random({3, 4, 2, 3});
  const Array grouped = bench.Random({6, 2, 2, 2});
  const Array depthwise = bench.Random({8, 1, 3, 3});
  const Array spread = bench.Random({4, 2, 3, 3});
  for (const bool is_hwio : {false, true}) {
    const auto weights = [&](const Array& w) {
      return is_hwio ? bench.Constant(w.Permuted({2, 3, 1, 0}), RML_LAYOUT_HWIO)
                     : bench.Constant(w, RML_LAYOUT_OIHW);
    };
    const auto conv = [&](const rml_op_conv_2d_params& params, const Array& answer) {
      bench.ExpectImage({.op_type = RML_OP_CONV_2D, .conv_2d = params}, answer);
    };
    conv({in, weights(full), RML_PADDING_VALID, {}, {}, {9, 9}}, Convolve(x, full, {{4, 4}}));
    conv({in, weights(full), RML_PADDING_SAME, {1, 2}}, Convolve(x, full, {{5, 3}, {1, 2}}));
    conv({in, weights(full), RML_PADDING_SAME_LOWER, {1, 2}},
         Convolve(x, full, {{5, 3}, {1, 2}, {1, 1}, {1, 1}}));
    conv({in, weights(grouped), RML_PADDING_EXPLICIT, {2, 1}, {1, 2}, {1, 0}, {2, 1}, 2},
         Convolve(x, grouped, {{4, 5}, {2, 1}, {1, 2}, {1, 0}}));

    // TensorFlow's [H, W, C, M] has the elements of [H, W, 1, C * M].
    rml_op planes = is_hwio
                        ? bench.Constant({{3, 3, 4, 2}, depthwise.Permuted({2, 3, 1, 0}).values},
                                         RML_LAYOUT_HWIO)
                        : weights(depthwise);
    bench.ExpectImage(
        {.op_type = RML_OP_CONV_2D_DEPTHWISE, .conv_2d = {in, planes, RML_PADDING_SAME}},
        Convolve(x, depthwise, {{5, 6}, {1, 1}, {1, 1}, {1, 1}}));

    const auto transposed = [&](const rml_op_conv_2d_transpose_params& params,
                                const Window& window) {
      bench.ExpectImage({.op_type = RML_OP_CONV_2D_TRANSPOSE, .conv_2d_transpose = params},
                        ConvolveTransposed(x, spread, window));
    };
    transposed({in, weights(spread), RML_PADDING_SAME, {2, 2}}, {{10, 12}, {2, 2}});
    transposed(
        {in, weights(spread), RML_PADDING_EXPLICIT, {2, 1}, {}, {1, 0}, {1, 2}, 0, {}, {1, 0}},
        {{10, 6}, {2, 1}, {1, 1}, {1, 0}});
    transposed({in, weights(spread), RML_PADDING_SAME, {2, 2}, {}, {}, {}, 1, {9, 11}},
               {{9, 11}, {2, 2}, {1, 1}, {1, 1}});
  }
}

void AddPools(Bench& bench) {
  const Array x = bench.Random({1, 3, 5, 6});
  rml_op in = bench.Image(x);
  const auto pool = [&](const Index& taps, const Window& window, bool is_mean) {
    return Tabulate({1, 3, window.size[0], window.size[1]}, [&](const Index& at) {
      double sum = 0, count = 0, most = -9;
      ForEach(taps, [&](const Index& k) {
        const Index from = window.Pixel(at, at[1], k[0], k[1]);
        if (!x.Has(from)) return;
        sum += x[from];
        most = std::max(most, x[from]);
        ++count;
      });
      return is_mean ? sum / count : most;
    });
  };
  for (const rml_op_type type : {RML_OP_POOL_2D_AVG, RML_OP_POOL_2D_MAX}) {
    const auto expect = [&](const rml_op_pool_2d_params& params, const Window& window) {
      bench.ExpectImage({.op_type = type, .pool_2d = params},
                        pool({2, 3}, window, type == RML_OP_POOL_2D_AVG));
    };
    expect({in, RML_PADDING_SAME, {2, 3}}, {{5, 6}, {1, 1}, {1, 1}, {0, 1}});
    expect({in, RML_PADDING_VALID, {2, 3}, {2, 2}, {}, {}, {}, RML_TRUE}, {{3, 3}, {2, 2}});
    expect({in, RML_PADDING_EXPLICIT, {2, 3}, {1, 2}, {2, 1}, {1, 1}, {0, 1}},
           {{4, 3}, {1, 2}, {2, 1}, {1, 1}});
  }
  bench.ExpectImage({.op_type = RML_OP_POOL_2D_GLOBAL_AVG, .pool_2d_global = {in}},
                    pool({5, 6}, {{1, 1}}, true));
}

void AddPerChannel(Bench& bench) {
  const Array x = bench.Random({1, 3, 3, 3});
  const Array a = bench.Random({3});
  const Array b = bench.Random({3});
  const Array positive = {{3}, {0.25, 0.125, 2}};
  rml_op in = bench.Image(x);
  const auto vector = [&](const Array& array) { return bench.Constant(array, RML_LAYOUT_C); };
  const auto each = [&](const std::function<double(double, const Index&)>& function) {
    return Tabulate(x.dims, [&](const Index& at) { return function(x[at], {at[1]}); });
  };
  bench.ExpectImage({.op_type = RML_OP_BIAS_ADD, .bias_add = {in, vector(a)}},
                    each([&](double v, auto& c) { return v + a[c]; }));
  const auto normal = [&](double v, const Index& c) {
    return (v - a[c]) / std::sqrt(positive[c] + 0.5);
  };
  rml_op_batch_norm_params norm = {in, vector(a), vector(positive), nullptr, nullptr, 0.5};
  bench.ExpectImage({.op_type = RML_OP_BATCH_NORM, .batch_norm = norm}, each(normal));
  norm.scale = vector(b);
  norm.bias = vector(positive);
  bench.ExpectImage({.op_type = RML_OP_BATCH_NORM, .batch_norm = norm},
                    each([&](double v, auto& c) { return normal(v, c) * b[c] + positive[c]; }));

  const Array zeros = {{3}, {5, 250, 9}};
  const auto level = [](double v) { return std::clamp(v, 0.0, 255.0); };
  bench.ExpectImage(
      {.op_type = RML_OP_QUANTIZE_LINEAR,
       .quantize_linear = {in, vector(positive),
                           bench.Constant(zeros, RML_LAYOUT_C, RML_DTYPE_UINT8)}},
      each([&](double v, auto& c) { return level(std::nearbyint(v / positive[c]) + zeros[c]); }),
      RML_DTYPE_UINT8);
  bench.ExpectImage({.op_type = RML_OP_QUANTIZE_LINEAR,
                     .quantize_linear = {in, bench.Constant({{}, {0.25}}, RML_LAYOUT_SCALAR)}},
                    x.Mapped([&](double v) { return level(std::nearbyint(4 * v)); }),
                    RML_DTYPE_UINT8);

  for (const rml_bool across : {RML_TRUE, RML_FALSE}) {
    const Index taps = across ? Index{2, 1, 1} : Index{1, 2, 2};
    const Array answer = Tabulate(x.dims, [&](const Index& at) {
      double mean = 0;
      ForEach(taps, [&](const Index& k) {
        const Index from = {0, at[1] + k[0], at[2] + k[1], at[3] + k[2]};
        if (x.Has(from)) mean += x[from] * x[from] / (across ? 2 : 4);
      });
      return x[at] / std::pow(2 + mean / 2, 0.75);
    });
    bench.ExpectImage({.op_type = RML_OP_LOCAL_RESPONSE_NORM,
                       .local_response_norm = {in, 2, 0.5, 0.75, 2, across}},
                      answer);
  }
}

double Cubic(double distance) {
  constexpr double kA = -0.75;
  const double d = std::abs(distance);
  return d <= 1 ? ((kA + 2) * d - kA - 3) * d * d + 1 : kA * (((d - 5) * d + 8) * d - 4);
}

void AddResampling(Bench& bench) {
  const Array x = bench.Random({1, 8, 2, 4});
  rml_op in = bench.Image(x);
  const Array unfolded = Tabulate({1, 2, 4, 8}, [&](const Index& at) {
    return x[{0, (at[2] % 2 * 2 + at[3] % 2) * 2 + at[1], at[2] / 2, at[3] / 2}];
  });
  bench.ExpectImage({.op_type = RML_OP_DEPTH_TO_SPACE, .depth_to_space = {in, 2}}, unfolded);
  bench.ExpectImage(
      {.op_type = RML_OP_SPACE_TO_DEPTH, .space_to_depth = {bench.Image(unfolded), 2}}, x);

  const Index large = {1, 8, 6, 8};
  const auto place = [&](const Index& at, int axis) {
    return (at[axis] + 0.5) * x.dims[axis] / large[axis] - 0.5;
  };
  const Array nearest =
      Tabulate(large, [&](const Index& at) { return x[{0, at[1], at[2] / 3, at[3] / 2}]; });
  const Array cubic = Tabulate(large, [&](const Index& at) {
    double sum = 0;
    ForEach({4, 4}, [&](const Index& k) {
      const int row = static_cast<int>(std::floor(place(at, 2))) - 1 + k[0];
      const int column = static_cast<int>(std::floor(place(at, 3))) - 1 + k[1];
      sum += Cubic(place(at, 2) - row) * Cubic(place(at, 3) - column) *
             x[{0, at[1], std::clamp(row, 0, 1), std::clamp(column, 0, 3)}];
    });
    return sum;
  });
  for (const rml_op_resize_2d_params& params :
       {rml_op_resize_2d_params{in, bench.Ints({6, 8})},
        rml_op_resize_2d_params{in, nullptr, bench.Constant({{2}, {3, 2}}, RML_LAYOUT_C)}}) {
    bench.ExpectImage({.op_type = RML_OP_RESIZE_2D_NEAREST, .resize_2d = params}, nearest);
    bench.ExpectImage({.op_type = RML_OP_RESIZE_2D_BICUBIC, .resize_2d = params}, cubic);
  }
}

}  // namespace

void AddLayers(Bench& bench) {
  for (const auto add : {AddConvolutions, AddPools, AddPerChannel, AddResampling}) add(bench);
}

}  // namespace radeonml::testing
