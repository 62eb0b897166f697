// Activations, normalizations, and the GEMMs and convolutions of floats.
#include <algorithm>

#include "graph/contrib/table.h"

namespace radeonml::graph::contrib {
namespace {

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
  const Type output = Shaped(Shape{node.DimAt(0, 0), node.DimAt(0, 1), node.DimAt(2, 1)});
  return {output, Shaped(Shape{node.DimAt(0, 0)}), output};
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
  shape.push_back(node.DimAt(0, axis("A", true)));
  shape.push_back(node.DimAt(1, axis("B", false)));
  return {Shaped(shape)};
}

std::vector<Type> BiasSplitGelu(const NodeView& node) {
  const Size width = node.Size(0, -1);
  CheckSize(node, 1, 0, width);
  return {WithWidth(node, {width ? Size(*width / 2) : width})};
}

std::vector<Type> GroupNorm(const NodeView& node) {
  for (const size_t input : {1, 2})
    CheckSize(node, input, 0, node.Size(0, node.Int("channels_last", 1) != 0 ? -1 : 1));
  return {node.TypeOf(0), node.TypeOf(0)};
}

std::vector<Type> GatedRmsNorm(const NodeView& node) {
  CheckChoice(node, "activation", "silu swish sigmoid");
  return LikeInput(node);
}

std::vector<Type> GemmFastGelu(const NodeView& node) { return {WithWidth(node, node.DimAt(1, 1))}; }

std::vector<Type> NhwcConv(const NodeView& node) {
  Type type = Windowed(node, "Conv");
  if (type.shape) type.shape->back() = node.DimAt(1, 0);
  return {type};
}

constexpr std::string_view kSkipOutputs =
    "output:T mean:float? inv_std_var:float? input_skip_bias_sum:T?";
constexpr std::string_view kGroupNormAttributes =
    "groups:count activation:int channels_last:int=1 epsilon:float=1e-5";
constexpr std::string_view kTwoFloats =
    "T=float,float16,bfloat16,double M=float,float16,bfloat16,double";

}  // namespace

Family Layers() {
  return {
      {"Gelu", "X:T", "Y:T", "", kFloats, LikeInput},
      {"FastGelu", "X:T bias:T/1?", "Y:T", "", kFloats, BiasedActivation},
      {"BiasGelu", "A:T B:T/1", "C:T", "", kFloats, BiasedActivation},
      {"QuickGelu", "X:T", "Y:T", "alpha:float=1.702", kFloats, LikeInput},
      {"BiasAdd", "X:T bias:T/1 skip:T", "Y:T", "", kFloats, BiasedActivation},
      {"BiasSplitGelu", "X:T bias:T/1", "Y:T", "", kFloats, BiasSplitGelu},
      {"BiasSoftmax", "data:T bias:T", "output:T", "axis:int=1 is_inner_broadcast:int", kFloats,
       LikeInput, "Softmax"},
      {"GatedAdd", "X:T Y:T gate:T gate_weight:T/2?", "output:T", "", kFloats, LikeInput},

      {"SkipLayerNormalization", "input:T/2,3 skip:T/2,3 gamma:T/1 beta:T/1? bias:T/1?",
       kSkipOutputs, "epsilon:float=1e-12", kFloats, SkipNormalization},
      {"SkipSimplifiedLayerNormalization", "input:T/2,3 skip:T/2,3 gamma:T/1 bias:T/1?",
       kSkipOutputs, "epsilon:float=1e-12", kFloats, SkipNormalization},
      {"EmbedLayerNormalization",
       "input_ids:int32/2 segment_ids:int32/2? word_embedding:T/2 position_embedding:T/2 "
       "segment_embedding:T/2? gamma:T/1 beta:T/1 mask:int32/2? position_ids:int32/2?",
       "output:T mask_index:int32? embedding_sum:T?", "epsilon:float=1e-12 mask_index_type:int?",
       kFloats, EmbedLayerNormalization},
      {"QEmbedLayerNormalization",
       "input_ids:int32/2 segment_ids:int32/2? words:T/2 positions:T/2 segments:T/2? gamma:T/1 "
       "beta:T/1 mask:int32/2? word_scale:float position_scale:float segment_scale:float? "
       "gamma_scale:float beta_scale:float word_zero_point:T position_zero_point:T "
       "segment_zero_point:T? gamma_zero_point:T beta_zero_point:T",
       "output:float mask_index:int32", "epsilon:float=1e-12", kBytes, EmbedLayerNormalization},
      {.op = "SimplifiedLayerNormalization",
       .inputs = "X:T scale:V",
       .outputs = "Y:V inv_std_var:float?",
       .attributes = "axis:int=-1 epsilon:float=1e-5 stash_type:int=1!",
       .types = "T=float,float16,bfloat16,double V=float,float16,bfloat16,double",
       .rule = LikeInput,
       .standard = "RMSNormalization",
       .domain = ""},
      {"GroupNorm", "X:T/4 gamma:M/1 beta:M/1", "Y:T", kGroupNormAttributes, kTwoFloats, GroupNorm},
      {"SkipGroupNorm", "X:T/4 gamma:M/1 beta:M/1 skip:T/2,4 bias:T/1?", "Y:T S:T?",
       kGroupNormAttributes, kTwoFloats, GroupNorm},
      {"GatedRMSNorm", "X:T scale:T/1 gate:T", "Y:T", "activation:string=silu epsilon:float=1e-5",
       kFloats, GatedRmsNorm},

      {"FusedMatMul", "A:T B:T", "Y:T",
       "alpha:float=1 transA:int=0 transB:int=0 transBatchA:int=0 transBatchB:int=0", kFloats,
       FusedMatMul},
      {"FusedGemm", "A:T B:T C:T?", "Y:T",
       "alpha:float=1 beta:float=1 transA:int=0 transB:int=0 activation:string? "
       "activation_alpha:float? activation_beta:float? activation_gamma:float?",
       kFloats, nullptr, "Gemm"},
      {"FusedConv", "X:T W:T B:T? Z:T?", "Y:T",
       "auto_pad:string=NOTSET dilations:ints? group:int=1 kernel_shape:ints? pads:ints? "
       "strides:ints? activation:string? activation_params:floats?",
       kFloats, nullptr, "Conv"},
      {"TransposeMatMul", "A:T B:T", "Y:T", "alpha:float=1 transA:int=0 transB:int=0", kFloats,
       FusedMatMul},
      {"GemmFastGelu", "X:T W:T/2 bias:T/1?", "Y:T", "", kFloats, GemmFastGelu, "MatMul"},
      {"NhwcConv", "X:T/3,4,5 W:T/3,4,5 B:T/1?", "Y:T",
       "auto_pad:string=NOTSET dilations:ints? group:int=1 kernel_shape:ints? pads:ints? "
       "strides:ints?",
       kFloats, NhwcConv},
  };
}

}  // namespace radeonml::graph::contrib
