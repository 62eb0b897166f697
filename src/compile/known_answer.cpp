#include "compile/known_answer.h"

#include <cmath>
#include <numeric>
#include <random>
#include <tuple>
#include <utility>

namespace radeonml::compile {
namespace {

using namespace ir;
using codegen::MatrixConfig;

/// Whole numbers from -3 to 3, so that sums of their products are whole too.
struct Numbers {
  Tensor tensor;
  std::vector<double> values;
  DType operands;

  Expr operator[](const Index& at) const { return Narrow(tensor[at], operands); }
};

/// A kernel copies 16-bit floats as they lie, and computes its vectors from float32. A word of
/// bytes has its number in each of them, so a dot product is four times the numbers' product.
Numbers MakeNumbers(const Dims& dims, const MatrixConfig& config, bool is_constant,
                    Bindings& inputs) {
  std::mt19937 random(inputs.size() + 1);
  std::vector<double> values(ElementCount(dims));
  for (double& value : values) value = static_cast<double>(random() % 7) - 3;
  std::vector<double> stored = values;
  if (config.operands == DType::kInt32) {
    for (double& value : stored) {
      value = static_cast<int32_t>(static_cast<uint8_t>(static_cast<int>(value)) * 0x01010101U);
    }
  }
  const DType dtype = config.has_plain_vectors ? config.operands : ComputeType(config.operands);
  const HostTensor elements = HostTensor::FromFloats(dtype, dims, stored);
  const Tensor tensor = is_constant ? Constant(elements) : Input(dtype, Shape::Of(dims));
  if (!is_constant) inputs.emplace(tensor.serial(), elements);
  return {tensor, std::move(values), config.operands};
}

/// A length that ends in a whole vector, or in part of one.
int64_t Ending(int64_t whole_vectors, const MatrixConfig& config) {
  return whole_vectors + (config.has_plain_vectors ? 0 : 3);
}

void Store(passes::Gemm gemm, const Expr& value, passes::FusedGroup& group) {
  group.variables = group.at = gemm.m.Joined(gemm.n);
  group.result = Input(DType::kFloat32, Extents(group.variables));
  group.value = value;
  group.gemm = std::move(gemm);
}

/// A convolution with its channels last. A GEMM is one with a single tap.
struct Convolution {
  explicit Convolution(const MatrixConfig& config) {
    const codegen::Config& tile = config.tuning;
    const bool is_halo = tile.halo_width > 0;
    if (!config.taps.empty())
      std::tie(taps_down, taps_across) = std::pair(config.taps[0], config.taps[1]);
    pool_down = config.window == 4 ? 2 : 1;
    pool_across = config.window / pool_down;
    height = (is_halo ? tile.m / tile.halo_width + 2 : 4) / pool_down;
    width = ((is_halo ? tile.halo_width : tile.m / 4) + 2) / pool_across;
    // Split-K has up to 3 passes in flight, a halo tile 2, and the other families up to 5.
    const int passes = tile.split_k > 1 ? 3 * tile.split_k : 5;
    const int64_t depth = int64_t{passes} * tile.k + 40;
    channels = Ending(
        is_halo ? 7 * tile.vector : RoundUp(CeilDiv(depth, taps_down * taps_across), 8), config);
    if (!config.stages.empty()) {
      repeated = config.stages[0] * tile.k;
      channels = Ending(repeated + config.stages[1] * tile.k - tile.vector, config);
      repeated = std::min(repeated, channels);
    }
    columns = Ending(tile.n + 8, config);
  }

  int64_t ImageHeight() const { return height * pool_down + taps_down - 1; }
  int64_t ImageWidth() const { return width * pool_across + taps_across - 1; }

  /// Adds `factor` times the accumulators of the pixel at `y` and `x` to `sums`.
  void Accumulate(const Numbers& image, const Numbers& weights, int64_t y, int64_t x, double factor,
                  double* sums) const {
    const double* weight = weights.values.data();
    for (int64_t down = 0; down < taps_down; ++down) {
      const double* line = &image.values[((y + down) * ImageWidth() + x) * channels];
      for (int64_t k = 0; k < taps_across * channels; ++k) {
        for (int64_t n = 0; n < columns; ++n) sums[n] += factor * line[k] * *weight++;
      }
    }
  }

  /// Each position in a pooling window counts a different number of times, so a swap shows.
  std::vector<double> Answer(const Numbers& image, const Numbers& weights) const {
    std::vector<double> answer(height * width * columns);
    for (int64_t y = 0; y < height * pool_down; ++y) {
      for (int64_t x = 0; x < width * pool_across; ++x) {
        const int64_t position = y % pool_down * pool_across + x % pool_across;
        Accumulate(image, weights, y, x, static_cast<double>(position + 1),
                   &answer[(y / pool_down * width + x / pool_across) * columns]);
      }
    }
    return answer;
  }

  int64_t taps_down = 1;
  int64_t taps_across = 1;
  int64_t pool_down;
  int64_t pool_across;
  int64_t height;  ///< Of the result.
  int64_t width;
  int64_t channels;
  int64_t repeated = 0;  ///< How many of the first channels are those of an enlarged image.
  int64_t columns;
};

/// Makes the repeated channels of `image` those of a new and smaller one, which it returns.
Numbers Enlarge(const Convolution& size, const MatrixConfig& config, Numbers& image,
                Bindings& inputs) {
  const int64_t width = size.ImageWidth() / 2 + 1;
  Numbers small =
      MakeNumbers({size.ImageHeight() / 2 + 1, width, size.repeated}, config, false, inputs);
  for (int64_t y = 0; y < size.ImageHeight(); ++y) {
    for (int64_t x = 0; x < size.ImageWidth(); ++x) {
      std::copy_n(&small.values[((y + 1) / 2 * width + (x + 1) / 2) * size.repeated], size.repeated,
                  &image.values[(y * size.ImageWidth() + x) * size.channels]);
    }
  }
  return small;
}

KnownAnswer ConvolutionFor(const MatrixConfig& config) {
  const Convolution size(config);
  // A misplaced operand is off by a whole number. RDNA 3 is off in the last bits even of these
  // sums.
  KnownAnswer problem{.tolerance = 0.25};
  Numbers image = MakeNumbers({size.ImageHeight(), size.ImageWidth(), size.channels}, config, false,
                              problem.inputs);
  const Numbers weights =
      MakeNumbers({size.taps_down, size.taps_across, size.channels, size.columns}, config,
                  config.has_weights, problem.inputs);

  const Index pool = Variables({size.pool_down, size.pool_across});
  const Index k = Variables({size.taps_down, size.taps_across, size.channels});
  passes::Gemm gemm{.m = Variables({size.height, size.width}),
                    .n = Variables({size.columns}),
                    .window = pool.From(2 - config.window / 2),
                    .k = config.taps.empty() ? k.From(2) : k,
                    .is_of_bytes = config.operands == DType::kInt32};
  const Expr y = gemm.m[0] * size.pool_down + pool[0] + k[0];
  const Expr x = gemm.m[1] * size.pool_across + pool[1] + k[1];
  gemm.left = image[{y, x, k[2]}];
  if (size.repeated > 0) {
    const Numbers small = Enlarge(size, config, image, problem.inputs);
    gemm.left = If(k[2] < size.repeated, small[{(y + 1) / 2, (x + 1) / 2, k[2]}], gemm.left);
  }
  if (!config.taps.empty()) {  // The first line is padding.
    gemm.left = If(y > 0, gemm.left, 0);
    std::fill_n(image.values.begin(), size.ImageWidth() * size.channels, 0);
  }
  gemm.right = weights[k.Joined(gemm.n)];
  Expr value = Literal(DType::kFloat32, 0);
  for (int position = 0; position < config.window; ++position) {
    const Expr& sum = gemm.accumulators.emplace_back(Placeholder(ComputeType(config.operands)));
    value = value + Cast(sum, DType::kFloat32) * ((position + 1) / (gemm.is_of_bytes ? 4.0 : 1.0));
  }
  Store(std::move(gemm), value, problem.group);
  problem.answer = [=] { return size.Answer(image, weights); };
  return problem;
}

/// Spreads the weights enough that a wrong score shows, and so little that every key counts.
constexpr double kScoreScale = 1.0 / 32;

std::vector<double> Attend(const Numbers& queries, const Numbers& keys, const Numbers& values) {
  const int64_t channels = keys.tensor.Dim(1).value();
  const int64_t columns = values.tensor.Dim(1).value();
  std::vector<double> answer;
  for (int64_t query = 0; query < queries.tensor.Dim(0).value(); ++query) {
    std::vector<double> sums(columns);
    double total = 0;
    for (int64_t key = 0; key < keys.tensor.Dim(0).value(); ++key) {
      const double* own = &queries.values[query * channels];
      const double weight = std::exp(
          kScoreScale * std::inner_product(own, own + channels, &keys.values[key * channels], 0.0));
      total += weight;
      for (int64_t n = 0; n < columns; ++n) sums[n] += weight * values.values[key * columns + n];
    }
    for (const double sum : sums) answer.push_back(sum / total);
  }
  return answer;
}

KnownAnswer AttentionFor(const MatrixConfig& config) {
  constexpr int64_t kKeys = 150;
  const int64_t rows = config.tuning.m + 5;
  const int64_t channels = Ending(config.has_wide_heads ? 72 : 56, config);
  const int64_t columns = Ending(config.tuning.n + 8, config);
  // The weights are rounded to 16 bits, and the values are up to 3.
  KnownAnswer problem{.tolerance = config.operands == DType::kFloat16 ? 0x1p-9 : 0x1p-6};
  const auto make = [&](const Dims& dims, bool is_constant) {
    return MakeNumbers(dims, config, is_constant, problem.inputs);
  };
  const Numbers queries = make({rows, channels}, false);
  const Numbers keys = make({kKeys, channels}, false);
  const Numbers values = make({kKeys, columns}, config.has_weights);

  passes::Gemm gemm{.m = Variables({rows}),
                    .n = Variables({columns}),
                    .k = Variables({kKeys}),
                    .accumulators = {Placeholder(DType::kFloat32)}};
  passes::Attention& attention = gemm.attention.emplace();
  attention.channels = Variables({channels});
  attention.query = queries[gemm.m.Joined(attention.channels)];
  attention.key = keys[gemm.k.Joined(attention.channels)];
  attention.similarity = Placeholder(DType::kFloat32);
  attention.score = attention.similarity * kScoreScale;
  if (config.attention_passes == 1) attention.weights = passes::Attention::Weights::kSoftmax;
  gemm.left = Unary(Op::kExp, attention.own_score - attention.greatest) / attention.total;
  gemm.right = values[gemm.k.Joined(gemm.n)];
  Store(gemm, gemm.accumulators.front(), problem.group);
  problem.answer = [=] { return Attend(queries, keys, values); };
  return problem;
}

}  // namespace

KnownAnswer ProblemFor(const MatrixConfig& config) {
  return config.attention_passes > 0 ? AttentionFor(config) : ConvolutionFor(config);
}

}  // namespace radeonml::compile
