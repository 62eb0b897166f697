// Mixtures of experts. A token reads the weights of only those that it is routed to.

#include <functional>
#include <string>

#include "ops/algorithms/reduce.h"
#include "ops/algorithms/sort.h"
#include "ops/algorithms/top_k.h"
#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace contrib {
namespace {

// Inputs. Each matrix is followed by its scales, if it is quantised, and by its bias.
constexpr int kFirstMatrix = 2;
constexpr int kFirstZeroPoints = 11;
constexpr int kRouterWeights = 14;

/// For each token, its experts and the share of each.
struct Routes {
  Tensor experts;
  Tensor shares;
};

/// The softmax of each chosen logit, among those that `counts` for it.
Tensor Shares(const Tensor& logits, const Tensor& chosen,
              const std::function<Expr(const Index& route, const Expr& expert)>& counts) {
  return Map(chosen.shape(), [&](const Index& at) {
    return 1 / Reduce(Op::kAdd, {logits.Dim(1)}, [&](const Index& k) {
             return Select(counts(at, k[0]), Exp(logits[{at[0], k[0]}] - chosen[at]), 0);
           });
  });
}

Routes Route(const Node& node, bool is_quantized, const Shape& shape) {
  const Tensor logits = Elementwise(Shaped(node, 1, shape), Widen);
  node.Require(node.Int("k") <= shape[1], "\"k\" is {}, with {} experts", node.Int("k"), shape[1]);
  const Tensor experts = Stored(TopPositions(logits, 1, Direction::kDescending, node.Int("k")));
  const Tensor chosen = InOrder(logits, 1, experts);
  if (node.Flag("use_sparse_mixer")) {
    // Each choice competes with the lesser ones that are close to it.
    constexpr double kJitter = 0.01;
    return {experts, Shares(logits, chosen, [&](const Index& at, const Expr& expert) {
              const Expr logit = logits[{at[0], expert}];
              const Expr is_taken = at[1] == 1 && experts[{at[0], IndexLiteral(0)}] == expert;
              return !is_taken &&
                     !((chosen[at] - logit) / Max(Abs(logit), chosen[at]) > 2 * kJitter);
            })};
  }
  const Tensor given = Shaped(node, kRouterWeights, shape);
  Tensor shares = InOrder(given.IsNull() ? Call(node, "Softmax", {logits}, {{"axis", int64_t{1}}})
                                         : Elementwise(given, Widen),
                          1, experts);
  // ONNX Runtime's QMoE takes the softmax of the chosen logits alone, whatever the attribute says.
  const bool normalizes =
      node.Flag("normalize_routing_weights") || (is_quantized && given.IsNull());
  if (!normalizes) return {experts, shares};
  const Tensor total = Reduced(Op::kAdd, shares, AxesBetween(1, 2));
  return {experts, Map(shares.shape(), [&](const Index& at) {
            return Select(total[at] == 0, 0, shares[at] / total[at]);
          })};
}

/// One of the three matrices that each expert has, which are [expert, column, depth].
class Layer {
 public:
  Layer(const Node& node, bool is_quantized, int number)
      : node_(node),
        input_(kFirstMatrix + (number - 1) * (is_quantized ? 3 : 2)),
        zeros_(kFirstZeroPoints + number - 1),
        bits_(is_quantized ? node.Get(fmt::format("fc{}_expert_weight_bits", number),
                                      node.Int("expert_weight_bits"))
                           : 0) {
    node.Require(bits_ <= 8, "a weight cannot have {} bits", bits_);
  }

  bool exists() const { return node_.HasInput(input_); }

  /// From [token, choice, depth], where the second axis may have one entry for all choices.
  Tensor operator()(const Tensor& x, const Tensor& experts) const {
    const Tensor& given = node_.Input(input_);
    node_.Require(given.Rank() == 3, "input {} needs 3 axes", input_);
    // Older models declare the last two axes the other way round, for the same floats.
    const bool is_swapped = given.Dim(1) == x.Dim(2) && given.Dim(2) != Packed({x.Dim(2)})[0];
    node_.Require(!is_swapped || bits_ == 0,
                  "input {} has the shape of weights that are rearranged for CUDA's kernels, so "
                  "build the model for ONNX Runtime's CPU provider",
                  input_);
    const Shape shape = {node_.Input(1).Dim(1), given.Dim(is_swapped ? 2 : 1), x.Dim(2)};
    Shaped(node_, input_, is_swapped ? Shape{shape[0], shape[2], shape[1]} : Packed(shape));
    const Tensor weights = is_swapped ? Reshaped(given, shape) : given;
    const auto column = [&](const Index& at) {
      return Index{ToIndex(experts[at.Slice(0, 2)], shape[0]), at[2]};
    };
    Tensor product = Map(experts.shape().Joined({shape[1]}), [&](const Index& at) {
      return Dot(
          {shape[2]}, [&](const Index& k) { return x[at.With(2, k[0])]; },
          [&](const Index& k) { return Weight(weights, shape, column(at).Joined(k)); });
    });
    const Tensor bias = Shaped(node_, input_ + (bits_ > 0 ? 2 : 1), shape.Slice(0, 2));
    if (bias.IsNull()) return product;
    return Map(product.shape(),
               [&](const Index& at) { return product[at] + Widen(bias[column(at)]); });
  }

 private:
  Shape Packed(const Shape& shape) const {
    if (bits_ == 0) return shape;
    return shape.With(shape.Rank() - 1, CeilDiv(shape.back() * bits_, 8));
  }

  Expr Weight(const Tensor& weights, const Shape& shape, const Index& at) const {
    if (bits_ == 0) return Widen(weights[at]);
    Shape blocks = shape.Slice(0, 2);
    Index block = at.Slice(0, 2);
    if (const Tensor& scales = node_.Input(input_ + 1); scales.Rank() == 3) {
      const Size size = node_.Int("block_size") > 0 ? node_.Int("block_size")
                                                    : Max(shape[2] / Max(scales.Dim(2), 1), 1);
      blocks.push_back(CeilDiv(shape[2], size));
      block.push_back(at[2] / size);
    }
    const Tensor zeros = Shaped(node_, zeros_, Packed(blocks));
    const Expr zero =
        zeros.IsNull() ? Literal(DType::kFloat32, 1 << (bits_ - 1)) : CodeAt(zeros, block, bits_);
    return (CodeAt(weights, at, bits_) - zero) * Widen(Shaped(node_, input_ + 1, blocks)[block]);
  }

  const Node& node_;
  int input_;
  int zeros_;
  int64_t bits_;  ///< 0 for floats.
};

/// `up` is null where there is no second projection.
Tensor Activated(const Node& node, Tensor gate, Tensor up) {
  const std::string& name = node.String("activation_type");
  if (up.IsNull() && name.ends_with("glu")) {
    const Tensor both = gate;
    const Shape shape = both.shape().With(2, both.Dim(2) / 2);
    const auto part = [&](int which) {
      return Map(shape, [&](const Index& at) {
        return both[at.With(
            2, node.Int("swiglu_fusion") == 2 ? at[2] + which * shape[2] : 2 * at[2] + which)];
      });
    };
    gate = part(0);
    up = part(1);
  }
  node.Require(up.IsNull() || up.shape() == gate.shape(),
               "the first and third matrices differ in shape");
  if (name == "gelu" || name == "geglu")
    gate = Call(node, "Gelu", {gate}, {{"approximate", std::string("tanh")}});
  return Map(gate.shape(), [&](const Index& at) {
    Expr y = gate[at];
    if (name == "swiglu") {
      const float limit = node.Get<float>("swiglu_limit", kInfinity);
      if (!node.Flag("swiglu_limit_after_activation")) y = Min(y, limit);
      y = y * Logistic(node.Float("activation_alpha") * y);
      if (node.Flag("swiglu_limit_after_activation")) y = Min(y, limit);
      return y * (Clamp(up[at], -limit, limit) + node.Float("activation_beta"));
    }
    if (name.starts_with("relu")) y = Max(y, 0);
    if (name == "relu2") y = Square(y);
    if (name == "silu") y = y * Logistic(y);
    return up.IsNull() ? y : y * up[at];
  });
}

Operator Mixture(bool is_quantized) {
  return [is_quantized](const Node& node) {
    const Tensor& given = node.Input(0);
    node.Require(given.Rank() >= 2 && node.Input(1).Rank() == 2,
                 "the input needs 2 or 3 axes, and the router's logits 2");
    const Size tokens = given.shape().Without(given.Rank() - 1).Count();
    const Tensor x = Elementwise(Reshaped(given, {tokens, 1, given.shape().back()}), Widen);
    const Routes routes = Route(node, is_quantized, {tokens, node.Input(1).Dim(1)});
    const Layer third(node, is_quantized, 3);
    const Tensor hidden = Activated(node, Layer(node, is_quantized, 1)(x, routes.experts),
                                    third.exists() ? third(x, routes.experts) : Tensor());
    const Tensor each = Layer(node, is_quantized, 2)(hidden, routes.experts);
    node.Require(each.Dim(2) == x.Dim(2), "the second matrix needs {} rows", x.Dim(2));
    const Tensor y = Reduced(Op::kAdd, each.shape(), AxesBetween(1, 2), [&](const Index& at) {
      return routes.shares[at.Slice(0, 2)] * each[at];
    });
    return Reshaped(Narrowed(y, given.dtype()), given.shape());
  };
}

}  // namespace
}  // namespace contrib

Family ContribExpertOperators() {
  using namespace contrib;
  return {
      {"com.microsoft:MoE", Mixture(/*is_quantized=*/false)},
      {"com.microsoft:QMoE", Mixture(/*is_quantized=*/true)},
  };
}

}  // namespace radeonml::ops
