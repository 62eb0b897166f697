#include "import/contrib/rules.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "import/conditions.h"
#include "import/fault.h"
#include "import/text.h"
#include "import/types.h"

namespace radeonml::import::contrib {
namespace {

using Size = std::optional<int64_t>;
using Shape = std::vector<Dim>;

Type Shaped(std::optional<Shape> shape, DType dtype = DType::kUndefined) {
  Type type = TensorType(dtype);
  type.shape = std::move(shape);
  return type;
}

/// A negative axis counts from the end. One that does not exist is unknown.
Dim DimOf(const NodeView& node, size_t input, int64_t axis) {
  const int64_t rank = node.Rank(input).value_or(0);
  if (axis < -rank || axis >= rank) return {};
  return (*node.Shape(input))[axis < 0 ? axis + rank : axis];
}

/// The shape of the first input, with another last axis.
Type WithWidth(const NodeView& node, const Dim& width) {
  std::optional<Shape> shape = node.TypeOf(0).shape;
  if (shape && shape->empty()) Reject(codes::kShapeMismatch, "input 0 is a scalar");
  if (shape) shape->back() = width;
  return Shaped(shape);
}

void CheckSize(const NodeView& node, size_t input, int64_t axis, Size needed) {
  const Size size = node.Size(input, axis);
  if (size && needed && size != needed) {
    Reject(codes::kShapeMismatch.OfInput(input), "axis {} of input {} is {}, but must be {}", axis,
           input, *size, *needed);
  }
}

void CheckTogether(const NodeView& node, size_t first, size_t second, std::string_view names) {
  if (node.Has(first) != node.Has(second)) Reject(codes::kArity, "needs both {}, or none", names);
}

/// The size of each of `heads` that share `width`.
Size HeadSize(Size width, int64_t heads) {
  if (width.value_or(0) % heads != 0) {
    Reject(codes::kShapeMismatch, "a width of {} does not divide into {}", *width,
           Counted(heads, "head"));
  }
  return width ? Size(*width / heads) : std::nullopt;
}

Type Broadcast(const NodeView& node, std::initializer_list<size_t> inputs) {
  Shape joint;
  for (const size_t input : inputs) {
    if (!node.Shape(input)) return {};
    const Shape& shape = *node.Shape(input);
    if (shape.size() > joint.size()) joint.insert(joint.begin(), shape.size() - joint.size(), {1});
    for (auto dim = joint.end() - std::ssize(shape); const Dim& own : shape) {
      if (dim->size == 1 || own.size.value_or(1) != 1) {
        *dim = own;
      } else if (!dim->size && !own.size && dim->name != own.name) {
        *dim = {};
      }
      ++dim;
    }
  }
  for (const size_t input : inputs) {
    CheckBroadcastsTo(node, input, fmt::format("input {}", input), joint);
  }
  return Shaped(joint);
}

}  // namespace

std::vector<Type> LikeInput(const NodeView& node) { return {Shaped(node.TypeOf(0).shape)}; }

std::vector<Type> BiasedActivation(const NodeView& node) {
  CheckSize(node, 1, 0, node.Size(0, -1));
  return LikeInput(node);
}

std::vector<Type> SkipNormalization(const NodeView& node) {
  for (size_t i = 1; i < node.input_count(); ++i) CheckSize(node, i, -1, node.Size(0, -1));
  return {node.TypeOf(0), WithWidth(node, {1}), WithWidth(node, {1}), node.TypeOf(0)};
}

std::vector<Type> EmbedLayerNormalization(const NodeView& node) {
  CheckTogether(node, 1, 4, "segment_ids and segment_embedding");
  for (size_t i = 3; i <= 6; ++i) CheckSize(node, i, -1, node.Size(2, 1));
  const Type output = Shaped(Shape{DimOf(node, 0, 0), DimOf(node, 0, 1), DimOf(node, 2, 1)});
  return {output, Shaped(Shape{DimOf(node, 0, 0)}), output};
}

std::vector<Type> Attention(const NodeView& node) {
  const int64_t heads = node.Int("num_heads", 1);
  CheckSize(node, 1, 0, node.Size(0, 2));
  CheckSize(node, 2, 0, node.Size(1, 1));
  Size width;
  if (const auto* widths = node.Find<Dims>("qkv_hidden_sizes")) {
    const auto is_width = [](int64_t size) { return size > 0 && std::in_range<int32_t>(size); };
    if (widths->size() != 3 || !std::ranges::all_of(*widths, is_width) ||
        (*widths)[0] != (*widths)[1]) {
      Reject(codes::kAttributeValue.OfAttribute("qkv_hidden_sizes"),
             "attribute \"qkv_hidden_sizes\" needs three positive sizes, the first two equal");
    }
    CheckSize(node, 1, 1, 2 * widths->front() + widths->back());
    HeadSize(widths->front(), heads);
    width = widths->back();
  } else if (const Size head_size = HeadSize(node.Size(1, 1), 3 * heads)) {
    width = *head_size * heads;
  }
  const Dim batch = DimOf(node, 0, 0);
  return {Shaped(Shape{batch, DimOf(node, 0, 1), {width}}),
          Shaped(Shape{{2}, batch, {heads}, {}, {HeadSize(width, heads)}})};
}

std::vector<Type> MultiHeadAttention(const NodeView& node) {
  CheckTogether(node, 6, 7, "past_key and past_value");
  const int64_t heads = node.Int("num_heads", 1);
  const Dim batch = DimOf(node, 0, 0);
  const auto present = [&](size_t input) {
    const Size last = node.Size(input, -1);
    return Shaped(
        Shape{batch, {heads}, {}, {node.Rank(input) == 3 ? HeadSize(last, heads) : last}});
  };
  const Dim width = node.Rank(2) == 3 ? DimOf(node, 2, 2) : Dim{};
  return {Shaped(Shape{batch, DimOf(node, 0, 1), width}), present(0), present(2)};
}

std::vector<Type> GroupQueryAttention(const NodeView& node) {
  CheckTogether(node, 1, 2, "key and value");
  CheckTogether(node, 3, 4, "past_key and past_value");
  if (node.Int("do_rotary", 0) != 0 && !(node.Has(7) && node.Has(8))) {
    Reject(codes::kArity.OfAttribute("do_rotary"), "\"do_rotary\" needs cos_cache and sin_cache");
  }
  const int64_t heads = node.Int("num_heads", 1);
  const int64_t shared = node.Int("kv_num_heads", 1);
  if (heads % shared != 0) {
    Reject(codes::kAttributeValue.OfAttribute("num_heads"),
           "\"num_heads\" is not a multiple of \"kv_num_heads\"");
  }
  const int64_t window = node.Int("local_window_size", -1);
  if (window == 0 || window < -1 || !std::in_range<int32_t>(window)) {
    Reject(codes::kAttributeValue.OfAttribute("local_window_size"),
           "attribute \"local_window_size\" cannot be {}", window);
  }
  const Size head_size = HeadSize(node.Size(0, 2), node.Has(1) ? heads : heads + 2 * shared);
  const Type present = Shaped(Shape{DimOf(node, 0, 0), {shared}, {}, {head_size}});
  return {WithWidth(node, {head_size ? Size(*head_size * heads) : std::nullopt}), present, present};
}

std::vector<Type> Product(const NodeView& node) {
  if (node.Rank(1) != 2) return {};
  return {WithWidth(node, DimOf(node, 1, 1))};
}

std::vector<Type> FusedMatMul(const NodeView& node) {
  const int64_t rank = std::max(node.Rank(0), node.Rank(1)).value_or(0);
  if (node.Rank(0) < 2 || node.Rank(1) < 2) return {};
  // The axis that is the rows or the columns of an operand, once it is transposed.
  const auto axis = [&](const std::string& name, bool is_rows) {
    if (is_rows == (node.Int("trans" + name, 0) != 0)) return -1;
    return node.Int("transBatch" + name, 0) != 0 ? 0 : -2;
  };
  CheckSize(node, 1, axis("B", true), node.Size(0, axis("A", false)));
  Shape shape(rank - 2);
  shape.push_back(DimOf(node, 0, axis("A", true)));
  shape.push_back(DimOf(node, 1, axis("B", false)));
  return {Shaped(shape)};
}

std::vector<Type> MatMulNBits(const NodeView& node) {
  const int64_t bits = node.Int("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8) {
    Reject(codes::kUnimplementedOperator.OfAttribute("bits"),
           "attribute \"bits\" is implemented for 2, 4 and 8 only");
  }
  if (node.Int("block_size", 0) % 16 != 0) {
    Reject(codes::kAttributeValue.OfAttribute("block_size"),
           "attribute \"block_size\" must be a multiple of 16");
  }
  const int64_t columns = node.Int("N", 1);
  CheckSize(node, 0, -1, node.Int("K", 1));
  CheckSize(node, 5, 0, columns);
  return {WithWidth(node, {columns})};
}

std::vector<Type> MatMulBnb4(const NodeView& node) {
  if (const int64_t kind = node.Int("quant_type", 0); kind != 0 && kind != 1) {
    Reject(codes::kAttributeValue.OfAttribute("quant_type"),
           "attribute \"quant_type\" must be 0 for FP4 or 1 for NF4");
  }
  CheckSize(node, 0, -1, node.Int("K", 1));
  return {WithWidth(node, {node.Int("N", 1)})};
}

std::vector<Type> QGemm(const NodeView& node) {
  CheckTogether(node, 7, 8, "y_scale and y_zero_point");
  const int a = node.Int("transA", 0) != 0 ? 1 : 0;
  const int b = node.Int("transB", 0) != 0 ? 1 : 0;
  CheckSize(node, 3, b, node.Size(0, 1 - a));
  const Shape shape = {DimOf(node, 0, a), DimOf(node, 3, 1 - b)};
  CheckBroadcastsTo(node, 6, "C", shape);
  return {Shaped(shape, node.Has(8) ? node.TypeOf(8).dtype : DType::kFloat32)};
}

std::vector<Type> QLinearArithmetic(const NodeView& node) { return {Broadcast(node, {0, 3})}; }
std::vector<Type> QLinearWhere(const NodeView& node) { return {Broadcast(node, {0, 1, 4})}; }

std::vector<Type> QLinearPool(const NodeView& node) {
  std::optional<Shape> shape = node.TypeOf(0).shape;
  if (!shape) return {};
  const auto first = shape->begin() + (node.Int("channels_last", 0) != 0 ? 1 : 2);
  std::fill_n(first, shape->size() - 2, node.Find<Dims>("kernel_shape") ? Dim{} : Dim{1});
  return {Shaped(shape)};
}

std::vector<Type> QLinearConcat(const NodeView& node) {
  if (node.input_count() % 3 != 2) {
    Reject(codes::kArity, "each tensor needs a scale and a zero point after it");
  }
  for (size_t i = 2; i < node.input_count(); ++i) {
    const DType needed = i % 3 == 0 ? DType::kFloat32 : node.TypeOf(1).dtype;
    if (node.TypeOf(i).dtype != needed) {
      Reject(codes::kTypeMismatch.OfInput(i), "input {} must be {}", i, needed);
    }
  }
  std::optional<Shape> shape = node.TypeOf(2).shape;
  if (!shape) return {};
  const int64_t axis = node.Int("axis", 0);
  const int64_t rank = std::ssize(*shape);
  if (axis < -rank || axis >= rank) {
    Reject(codes::kShapeMismatch, "axis {} does not exist in an input of rank {}", axis, rank);
  }
  (*shape)[(axis + rank) % rank] = {};
  return {Shaped(shape)};
}

void CheckActivation(const NodeView& node) {
  const auto* name = node.Find<std::string>("activation");
  const auto* list = node.Find<std::vector<float>>("activation_params");
  const auto has = [&](std::string_view attribute) { return node.Find<float>(attribute); };
  const size_t given =
      list ? list->size()
           : std::ranges::count_if(
                 std::array{"activation_alpha", "activation_beta", "activation_gamma"}, has);
  // By the number of their parameters.
  constexpr std::array kActivations = {"Relu Sigmoid Softplus Softsign Tanh",
                                       "Celu Elu LeakyRelu ThresholdedRelu",
                                       "Clip HardSigmoid Selu"};
  const auto* found = std::ranges::find_if(
      kActivations, [&](std::string_view names) { return !name || IsOneOf(*name, names); });
  if (found == kActivations.end()) {
    Reject(codes::kUnimplementedOperator, "the activation {} is not implemented", Quote(*name));
  }
  if (const size_t needed = found - kActivations.begin(); given != needed) {
    Reject(codes::kAttributeValue, "the activation takes {}, but has {}",
           Counted(needed, "parameter"), given);
  }
}

}  // namespace radeonml::import::contrib
