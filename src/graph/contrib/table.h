// The operators that are implemented, as ONNX Runtime 1.32 defines them. The file of each family
// has their rules, and then a row for each.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "graph/conditions/table.h"
#include "graph/contrib/definition.h"

namespace radeonml::graph::contrib {

using Family = std::vector<Definition>;

Family Attentions();
Family Experts();
Family Layers();
Family Nonstandard();
Family Quantized();
Family Recurrences();
Family Utilities();

// What several families use.

using conditions::CheckBroadcastsTo;
using conditions::Size;
using Shape = std::vector<Dim>;

inline constexpr std::string_view kFloats = "T=float,float16,bfloat16,double";
inline constexpr std::string_view kBytes = "T=int8,uint8";
inline constexpr std::string_view kAnyAndIndices =
    "T=float,float16,bfloat16,double,int8,uint8,int16,uint16,int32,uint32,int64,uint64,bool,string "
    "I=int32,int64";

Type Shaped(std::optional<Shape> shape, DType dtype = DType::kUndefined);
/// The shape of the first input, with another last axis.
Type WithWidth(const NodeView& node, const Dim& width);
/// The rank of the first input, and none of its sizes.
Type WithRank(const NodeView& node);
std::vector<Type> LikeInput(const NodeView& node);
/// For a convolution or a pooling whose channels may come last. `standard` checks its attributes.
Type Windowed(const NodeView& node, std::string_view standard);

void CheckSize(const NodeView& node, size_t input, int64_t axis, Size needed);
void CheckTogether(const NodeView& node, size_t first, size_t second, std::string_view names);
/// The attribute is a string, and `choices` has spaces between.
void CheckChoice(const NodeView& node, std::string_view attribute, std::string_view choices);

}  // namespace radeonml::graph::contrib
