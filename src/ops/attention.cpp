// ONNX's Attention, in the form that fusion makes one kernel of.

#include <optional>

#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/contrib/heads.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

using contrib::Optional;

constexpr int kMask = 3;
constexpr int kPastKeys = 4;
constexpr int kPastValues = 5;
constexpr int kLengths = 6;

Tensor ByHead(const Node& node, int input) {
  const Tensor& x = node.Input(input);
  node.Require(x.Rank() == node.Input(0).Rank(), "input {} needs the rank of the queries", input);
  if (x.Rank() == 4) return x;
  return contrib::Heads(node, x, node.Int(input == 0 ? "q_num_heads" : "kv_num_heads"));
}

/// If the values and the queries differ in type, both GEMMs use a wider one.
contrib::Projections InOneType(const contrib::Projections& heads) {
  const DType first = heads.queries.dtype();
  const DType last = heads.values.dtype();
  if (first == last) return heads;
  const DType wide =
      first == DType::kFloat64 || last == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32;
  return {Narrowed(heads.queries, wide), Narrowed(heads.keys, wide), Narrowed(heads.values, wide)};
}

Expr Capped(const Node& node, const Expr& score) {
  const float cap = node.Get("softcap", 0.0F);
  return cap != 0 ? cap * Unary(Op::kTanh, score / cap) : score;
}

/// `shape` and `at` are of [batch, head, query, key].
Expr WithMask(const Node& node, const Shape& shape, const Expr& score, const Index& at) {
  const Tensor& mask = node.Input(kMask);
  // A mask may end before the keys do, and hides the rest. Opset 23 broadcasts a single column.
  const bool is_short = mask.Rank() > 0 && mask.shape().back() < shape[3] &&
                        (node.version() >= 24 || mask.shape().back() != 1);
  const Shape covered = is_short ? shape.With(3, mask.shape().back()) : shape;
  const Expr entry = Broadcast(contrib::Broadcasting(node, kMask, covered), at);
  const Expr is_covered = is_short ? at[3] < covered[3] : Bool(true);
  if (mask.dtype() == DType::kBool) {
    return Select(If(is_covered, entry, Bool(false)), score, -kInfinity);
  }
  return contrib::WithBias(score, If(is_covered, Cast(entry, score.dtype()), -kInfinity));
}

/// Whether the length of an external cache, causality and the window let a query see a key.
Expr IsVisible(const Node& node, const Shape& shape, const Index& at) {
  const Tensor lengths = contrib::Shaped(node, kLengths, {shape[0]});
  Expr position = at[2] + (node.HasInput(kPastKeys) ? node.Input(kPastKeys).Dim(2) : 0);
  Expr is_visible = Bool(true);
  if (!lengths.IsNull()) {
    const Expr length = node.CheckedPosition(lengths[{at[0]}], shape[3] + 1);
    is_visible = at[3] < length;
    // The queries are the newest tokens of the cache.
    if (!node.HasInput(kPastKeys)) position = length - shape[2] + at[2];
  }
  const auto reach = [&](std::string_view side) {
    return std::min(node.Get<int64_t>(side, -1), Size::kLargestSymbolic);
  };
  const int64_t before = reach("left_window_size");
  const int64_t after = node.Flag("is_causal") ? 0 : reach("right_window_size");
  if (before >= 0) is_visible = is_visible && at[3] >= position - before;
  return after >= 0 ? is_visible && at[3] <= position + after : is_visible;
}

Tensor ScoreOutput(const Node& node, const contrib::Attended& attended) {
  switch (node.Get<int64_t>("qk_matmul_output_mode", 0)) {
    case 1: return Elementwise(attended.products, [&](const Expr& x) { return Capped(node, x); });
    case 2: return attended.scores;
    case 3: return attended.weights;
    default: return attended.products;
  }
}

std::vector<Tensor> Attention(const Node& node) {
  const Tensor queries = ByHead(node, 0);
  const Tensor keys = contrib::Appended(node, Optional(node, kPastKeys), ByHead(node, 1));
  const Tensor values = contrib::Appended(node, Optional(node, kPastValues), ByHead(node, 2));
  const Shape shape = queries.shape().With(3, keys.Dim(2));
  const bool is_precise = node.Type("softmax_precision", DType::kFloat32) == DType::kFloat64;
  const auto score = [&](const Expr& product, const Index& at) {
    Expr value = Capped(node, is_precise ? Cast(product, DType::kFloat64) : product);
    if (node.HasInput(kMask)) value = WithMask(node, shape, value, at);
    return Select(IsVisible(node, shape, at), value, -kInfinity);
  };
  const auto scale = node.Has("scale") ? std::optional(node.Float("scale")) : std::nullopt;
  const contrib::Attended attended =
      contrib::Attend(node, InOneType({queries, keys, values}), scale, score);
  const Tensor y = node.Input(0).Rank() == 4 ? attended.output : contrib::Merged(attended.output);
  return {Narrowed(y, queries.dtype()), keys, values,
          node.WantsOutput(3) ? Narrowed(ScoreOutput(node, attended), queries.dtype()) : Tensor()};
}

}  // namespace

Family AttentionOperators() { return {{"Attention", Attention}}; }

}  // namespace radeonml::ops
