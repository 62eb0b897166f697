// Softmax and the normalizations. Their statistics are in float32 at least.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "ops/algorithms/reduce.h"
#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

/// Before opset 13, all axes from "axis" on are one.
std::vector<int> SoftmaxAxes(const Node& node) {
  const int rank = node.Input(0).Rank();
  const int axis = node.Axis("axis", rank);
  return AxesBetween(axis, node.version() < 13 ? rank : axis + 1);
}

/// An element of `x`, less the greatest along the axes.
IndexFunction Shifted(const Tensor& x, std::span<const int> axes) {
  return [x, greatest = Reduced(Op::kMax, x, axes)](const Index& at) {
    return Widen(x[at]) - greatest[at];
  };
}

Tensor Softmax(const Node& node) {
  const Tensor& x = node.Input(0);
  const std::vector<int> axes = SoftmaxAxes(node);
  const IndexFunction shifted = Shifted(x, axes);
  const Tensor sum =
      Reduced(Op::kAdd, x.shape(), axes, [&](const Index& at) { return Exp(shifted(at)); });
  return Map(x.shape(),
             [&](const Index& at) { return Narrow(Exp(shifted(at)) / sum[at], x.dtype()); });
}

Tensor LogSoftmax(const Node& node) {
  const Tensor& x = node.Input(0);
  const std::vector<int> axes = SoftmaxAxes(node);
  const IndexFunction shifted = Shifted(x, axes);
  const Tensor log_sum = LogSumExpOfShifted(x.shape(), axes, shifted);
  return Map(x.shape(),
             [&](const Index& at) { return Narrow(shifted(at) - log_sum[at], x.dtype()); });
}

Tensor Hardmax(const Node& node) {
  const Tensor& x = node.Input(0);
  const std::vector<int> axes = SoftmaxAxes(node);
  const Tensor winner = PositionOfExtreme(Op::kMax, x, axes, Tie::kFirst);
  return Map(x.shape(), [&](const Index& at) {
    return Cast(winner[at] == Flatten(at.Picked(axes), x.shape().Picked(axes)), x.dtype());
  });
}

/// Both have the rank of the tensor that they describe.
struct Moments {
  Tensor mean;
  Tensor variance;
};

/// In two passes, since the mean of the squares less the square of the mean cancels.
Moments MomentsOf(const Tensor& x, std::span<const int> axes) {
  const Tensor mean = Averaged(x.shape(), axes, [&](const Index& at) { return Widen(x[at]); });
  return {mean, Averaged(x.shape(), axes,
                         [&](const Index& at) { return Square(Widen(x[at]) - mean[at]); })};
}

Tensor InverseDeviation(const Node& node, const Tensor& variance) {
  return Elementwise(variance, [&](const Expr& v) { return 1 / Sqrt(v + node.Float("epsilon")); });
}

Tensor Standardized(const Tensor& x, const Tensor& mean, const Tensor& inverse_deviation) {
  return Map(x.shape(),
             [&](const Index& at) { return (Widen(x[at]) - mean[at]) * inverse_deviation[at]; });
}

Tensor Standardized(const Node& node, const Tensor& x, const Moments& moments) {
  return Standardized(x, moments.mean, InverseDeviation(node, moments.variance));
}

/// `x * scale + bias`, where the bias may be null.
Tensor Affine(const Node& node, const Tensor& x, const Tensor& scale, const Tensor& bias,
              DType to) {
  const Shape bias_shape = bias.IsNull() ? Shape{} : bias.shape();
  node.Require(BroadcastShape(node, std::array{x.shape(), scale.shape(), bias_shape}) == x.shape(),
               "the scale and the bias must broadcast to the input");
  return Map(x.shape(), [&](const Index& at) {
    const Expr y = x[at] * Cast(Broadcast(scale, at), x.dtype());
    return Narrow(bias.IsNull() ? y : y + Cast(Broadcast(bias, at), x.dtype()), to);
  });
}

/// An input with a value for each position along `count` axes of `x` from axis 1 on. It gets the
/// rank of `x`, and the type that `x` is computed in.
Tensor PerChannel(const Node& node, int input, const Tensor& x, int count = 1) {
  const Tensor& values = node.Input(input);
  const Shape channels = x.shape().Slice(1, 1 + count);
  node.Require(values.shape().Count() == channels.Count(), "input {} needs the shape [{}]", input,
               fmt::join(channels.hints(), ", "));
  const Shape own = values.shape() == channels ? values.shape() : channels;
  return Narrowed(Reshaped(values, Shape(x.Rank(), Size(1)).Spliced(1, count, own)),
                  ComputeType(x.dtype()));
}

std::vector<Tensor> BatchNormalization(const Node& node) {
  const Tensor& input = node.Input(0);
  node.Require(input.Rank() > 0, "the input needs an axis for the batch");
  const Tensor x = input.Rank() == 1 ? Reshaped(input, {input.Dim(0), 1}) : input;
  const bool is_spatial = node.Get<int64_t>("spatial", 1) != 0 || node.Input(1).Rank() == 1;
  const int count = is_spatial ? 1 : x.Rank() - 1;
  const auto parameter = [&](int position) { return PerChannel(node, position, x, count); };
  const auto normalized = [&](const Moments& moments) {
    const Tensor y = Standardized(node, x, moments);
    return Reshaped(Affine(node, y, parameter(1), parameter(2), x.dtype()), input.shape());
  };
  const Moments running = {parameter(3), parameter(4)};
  const bool trains = node.version() >= 14 ? node.Flag("training_mode") : node.OutputCount() > 1;
  if (!trains) return {normalized(running)};

  const Moments batch = MomentsOf(x, OtherAxes(AxesBetween(1, 1 + count), x.Rank()));
  const auto output = [&](const Tensor& statistic) {
    return Narrowed(Reshaped(statistic, node.Input(3).shape()), node.Input(3).dtype());
  };
  const auto blended = [&](const Tensor& old, const Tensor& now) {
    const double momentum = node.Float("momentum");
    return output(Map(old.shape(), [&](const Index& at) {
      return old[at] * momentum + now[at] * (1 - momentum);
    }));
  };
  return {normalized(batch), blended(running.mean, batch.mean),
          blended(running.variance, batch.variance), output(batch.mean), output(batch.variance)};
}

Tensor InstanceNormalization(const Node& node) {
  const Tensor& x = node.Input(0);
  const Tensor y = Standardized(node, x, MomentsOf(x, SpatialAxes(node, x)));
  return Affine(node, y, PerChannel(node, 1, x), PerChannel(node, 2, x), x.dtype());
}

Tensor GroupNormalization(const Node& node) {
  const Tensor& x = node.Input(0);
  const Shape image = x.shape().Picked(SpatialAxes(node, x));
  const int64_t groups = node.Int("num_groups");
  node.Require(groups > 0 && x.Dim(1) % groups == 0, "{} channels do not divide into {} groups",
               x.Dim(1), groups);
  const Tensor grouped = Reshaped(x, Shape{x.Dim(0), groups, x.Dim(1) / groups}.Joined(image));
  Tensor y = Standardized(node, grouped, MomentsOf(grouped, SpatialAxes(node, grouped)));
  if (node.version() >= 21) y = Reshaped(y, x.shape());  // Before, a group had one scale and bias.
  return Reshaped(Affine(node, y, PerChannel(node, 1, y), PerChannel(node, 2, y), x.dtype()),
                  x.shape());
}

std::vector<int> LayerAxes(const Node& node) {
  const int rank = node.Input(0).Rank();
  return AxesBetween(node.Axis("axis", rank), rank);
}

std::vector<Tensor> LayerNormalization(const Node& node) {
  const Tensor& x = node.Input(0);
  const Moments moments = MomentsOf(x, LayerAxes(node));
  const Tensor inverse = InverseDeviation(node, moments.variance);
  const Tensor bias = node.HasInput(2) ? node.Input(2) : Tensor();
  const DType stash = node.Type("stash_type", DType::kFloat32);
  return {Affine(node, Standardized(x, moments.mean, inverse), node.Input(1), bias, x.dtype()),
          Narrowed(moments.mean, stash), Narrowed(inverse, stash)};
}

Tensor RMSNormalization(const Node& node) {
  const Tensor& x = node.Input(0);
  const auto square = [&](const Index& at) { return Square(Widen(x[at])); };
  const Tensor inverse = InverseDeviation(node, Averaged(x.shape(), LayerAxes(node), square));
  const Tensor y = Map(x.shape(), [&](const Index& at) { return Widen(x[at]) * inverse[at]; });
  return Affine(node, y, node.Input(1), {}, node.Input(1).dtype());
}

Tensor MeanVarianceNormalization(const Node& node) {
  const Tensor& x = node.Input(0);
  std::vector<int> axes = node.Axes(node.Ints("axes"), x.Rank());
  std::ranges::sort(axes);
  const Moments moments = MomentsOf(x, axes.empty() ? AxesBetween(0, x.Rank()) : axes);
  const float epsilon = node.Get("epsilon", 1e-9F);
  const Tensor inverse =
      Elementwise(moments.variance, [&](const Expr& v) { return 1 / (Sqrt(v) + epsilon); });
  return Narrowed(Standardized(x, moments.mean, inverse), x.dtype());
}

Tensor LpNormalization(const Node& node) {
  const Tensor& x = node.Input(0);
  const int axis = node.Axis("axis", x.Rank());
  const Tensor norm = Norm(x, {&axis, 1}, NormOrder(node));
  return Map(x.shape(), [&](const Index& at) {
    return Narrow(Select(norm[at] == 0, 0, Widen(x[at]) / norm[at]), x.dtype());
  });
}

Tensor LRN(const Node& node) {
  const Tensor& x = node.Input(0);
  node.Require(x.Rank() >= 2, "the input needs an axis of channels");
  const int64_t size = node.Int("size");
  node.Require(size > 0, "\"size\" must be positive");
  const Size before = Min((size - 1) / 2, x.Dim(1));
  const Size after = Min(size / 2, x.Dim(1));
  const Tensor sum = Map(x.shape(), [&](const Index& at) {
    return Reduce(Op::kAdd, {before + 1 + after}, [&](const Index& k) {
      const Expr channel = at[1] - before + k[0];
      return If(IsWithin(channel, x.Dim(1)), Square(Widen(x[at.With(1, channel)])), 0);
    });
  });
  const double weight = node.Float("alpha") / static_cast<double>(size);
  return Map(x.shape(), [&](const Index& at) {
    return x[at] *
           Narrow(Pow(node.Float("bias") + weight * sum[at], -node.Float("beta")), x.dtype());
  });
}

}  // namespace

Family NormalizationOperators() {
  return {
      {"BatchNormalization", BatchNormalization},
      {"GroupNormalization", GroupNormalization},
      {"Hardmax", Hardmax},
      {"InstanceNormalization", InstanceNormalization},
      {"LRN", LRN},
      {"LayerNormalization", LayerNormalization},
      {"LogSoftmax", LogSoftmax},
      {"LpNormalization", LpNormalization},
      {"MeanVarianceNormalization", MeanVarianceNormalization},
      {"RMSNormalization", RMSNormalization},
      {"Softmax", Softmax},
  };
}

}  // namespace radeonml::ops
