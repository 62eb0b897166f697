// Mixtures of experts.
#include "graph/contrib/table.h"

namespace radeonml::graph::contrib {
namespace {

std::vector<Type> Mixture(const NodeView& node) {
  CheckChoice(node, "activation_type", "relu relu2 gelu silu identity swiglu geglu");
  CheckSize(node, 2, 0, node.Size(1, -1));
  if (const int64_t fusion = node.Int("swiglu_fusion", 0); fusion < 0 || fusion > 2) {
    Reject(codes::kAttributeValue.OfAttribute("swiglu_fusion"),
           "attribute \"swiglu_fusion\" must be 0, 1 or 2");
  }
  if (node.Int("use_sparse_mixer", 0) != 0 && node.Int("k", 1) != 2) {
    Reject(codes::kAttributeValue.OfAttribute("k"), "the sparse mixer takes two experts");
  }
  if (node.Int("weights_prepacked", 0) > 0) {
    throw LoadError(codes::kUnimplementedOperator.OfAttribute("weights_prepacked"),
                    "the weights are laid out for ONNX Runtime's CUDA kernels",
                    {"build the model for its CPU provider"});
  }
  return LikeInput(node);
}

}  // namespace

Family Experts() {
  return {
      {"MoE",
       "input:T/2,3 router_probs:T/2 fc1_experts_weights:T/3 fc1_experts_bias:T/2? "
       "fc2_experts_weights:T/3 fc2_experts_bias:T/2? fc3_experts_weights:T/3? "
       "fc3_experts_bias:T/2?",
       "output:T",
       "k:count=1 normalize_routing_weights:int=0 use_sparse_mixer:int=0 "
       "activation_type:string=relu activation_alpha:float=1 activation_beta:float=0 "
       "swiglu_fusion:int=0 swiglu_limit:float? swiglu_limit_after_activation:int=0",
       kFloats, Mixture},
      {"QMoE",
       "input:T/2,3 router_probs:T/2 fc1_experts_weights:uint8/3 fc1_scales:S/2,3 "
       "fc1_experts_bias:T/2? fc2_experts_weights:uint8/3 fc2_scales:S/2,3 fc2_experts_bias:T/2? "
       "fc3_experts_weights:uint8/3? fc3_scales:S/2,3? fc3_experts_bias:T/2? "
       "fc1_zero_points:uint8/2,3? fc2_zero_points:uint8/2,3? fc3_zero_points:uint8/2,3? "
       "router_weights:T/2? fc1_global_scale:float! fc2_global_scale:float!",
       "output:T",
       "k:count=1 normalize_routing_weights:int=0 use_sparse_mixer:int=0 "
       "activation_type:string=relu activation_alpha:float=1 activation_beta:float=0 "
       "swiglu_fusion:int=0 swiglu_limit:float? swiglu_limit_after_activation:int=0 "
       "expert_weight_bits:count=4 fc1_expert_weight_bits:count? fc2_expert_weight_bits:count? "
       "fc3_expert_weight_bits:count? block_size:int=0 accuracy_level:int=0 "
       "weights_prepacked:int=-1 quant_type:string=int!",
       "T=float,float16,bfloat16 S=float,float16,bfloat16", Mixture},
  };
}

}  // namespace radeonml::graph::contrib
