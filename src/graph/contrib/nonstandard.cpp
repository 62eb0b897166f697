// The operators that ONNX Runtime runs in the default domain, although ONNX does not have them.
#include <algorithm>

#include "graph/contrib/table.h"

namespace radeonml::graph::contrib {
namespace {

/// Empty if the attribute is absent.
Dims Lengths(const NodeView& node, std::string_view name, size_t count) {
  const auto* list = node.Find<Dims>(name);
  if (!list) return {};
  const auto is_length = [](int64_t value) { return value >= 0 && value <= INT32_MAX; };
  if (list->size() != count || !std::ranges::all_of(*list, is_length)) {
    Reject(codes::kAttributeValue.OfAttribute(name),
           "attribute {} must hold {} numbers from 0 to {}", Quote(name), count, INT32_MAX);
  }
  return *list;
}

std::vector<Type> Crop(const NodeView& node) {
  const Dims border = Lengths(node, "border", 4);  // Left, top, right, bottom.
  const Dims scale = Lengths(node, "scale", 2);    // Height, width.
  Type type = node.TypeOf(0);
  if (!type.shape) type.shape.emplace(4);
  for (const int i : {0, 1}) {
    Dim& dim = (*type.shape)[2 + i];
    const int64_t needed = border[1 - i] + (scale.empty() ? border[3 - i] : scale[i]);
    if (dim.size.value_or(needed) < needed) {
      Reject(codes::kShapeMismatch, "axis {} is {}, but the crop needs {}", 2 + i, *dim.size,
             needed);
    }
    dim = !scale.empty() ? Dim{scale[i]} : dim.size ? Dim{*dim.size - needed} : Dim{};
  }
  return {type};
}

std::vector<Type> ImageScaler(const NodeView& node) {
  const auto* bias = node.Find<std::vector<float>>("bias");
  if (bias && node.Size(0, 1).value_or(std::ssize(*bias)) != std::ssize(*bias)) {
    Reject(codes::kShapeMismatch.OfAttribute("bias"), "bias has {}, but the input has {}",
           Counted(bias->size(), "value"), Counted(*node.Size(0, 1), "channel"));
  }
  return LikeInput(node);
}

}  // namespace

Family Nonstandard() {
  return {
      {"Affine", "X:T", "Y:T", "alpha:float=1 beta:float=0", kFloats, LikeInput, "",
       kNonstandardDomain},
      {"Crop", "input:T/4", "output:T", "border:ints scale:ints?", kFloats, Crop, "",
       kNonstandardDomain},
      {"DynamicSlice", "data:T starts:I/1 ends:I/1 axes:I/1?", "output:T", "", kAnyAndIndices,
       nullptr, "Slice", kNonstandardDomain},
      {"ImageScaler", "input:T/4", "output:T", "scale:float=1 bias:floats?", kFloats, ImageScaler,
       "", kNonstandardDomain},
      {"MeanVarianceNormalization", "input:T/2,3,4", "output:T",
       "across_channels:int=0 normalize_variance:int=1", kFloats, LikeInput, "",
       kNonstandardDomain},
      {"MemcpyFromHost", "X:T", "Y:T", "", kAnyAndIndices, LikeInput, "", kNonstandardDomain},
      {"MemcpyToHost", "X:T", "Y:T", "", kAnyAndIndices, LikeInput, "", kNonstandardDomain},
      {"ParametricSoftplus", "X:T", "Y:T", "alpha:float beta:float", kFloats, LikeInput, "",
       kNonstandardDomain},
      {"Scale", "input:T", "output:T", "scale:float=1", kFloats, LikeInput, "", kNonstandardDomain},
      {"ScaledTanh", "input:T", "output:T", "alpha:float beta:float", kFloats, LikeInput, "",
       kNonstandardDomain},
  };
}

}  // namespace radeonml::graph::contrib
