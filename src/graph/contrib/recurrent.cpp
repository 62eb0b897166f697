// The layers that carry a state from token to token.
#include "graph/contrib/table.h"

namespace radeonml::graph::contrib {
namespace {

void CheckUpdateRule(const NodeView& node, size_t decay, size_t beta) {
  CheckChoice(node, "update_rule", "linear gated delta gated_delta");
  const std::string& rule = *node.Find<std::string>("update_rule");
  if (rule.starts_with("gated") && !node.Has(decay))
    Reject(codes::kArity, "the update rule needs input decay");
  if (rule.ends_with("delta") && !node.Has(beta))
    Reject(codes::kArity, "the update rule needs input beta");
}

std::vector<Type> LinearAttention(const NodeView& node) {
  CheckUpdateRule(node, 4, 5);
  return {WithWidth(node, {}),
          Shaped(Shape{node.DimAt(0, 0), {node.Int("kv_num_heads", 1)}, {}, {}},
                 node.TypeOf(node.Has(3) ? 3 : 0).dtype)};
}

std::vector<Type> GatedDeltaNet(const NodeView& node) {
  CheckUpdateRule(node, 4, 5);
  CheckTogether(node, 1, 2, "key and value");
  CheckChoice(node, "gate_activation", "none softplus qwen sigmoid kda");
  CheckChoice(node, "beta_activation", "none sigmoid");
  if (node.Has(2)) return {node.TypeOf(2), Shaped(Shape(4))};
  return {node.Rank(0) ? Shaped(Shape(*node.Rank(0) + 1)) : Type{}, Shaped(Shape(4))};
}

std::vector<Type> LinearAttentionGate(const NodeView& node) {
  for (const size_t input : {1, 2, 3}) CheckSize(node, input, -1, node.Size(0, -1));
  return {node.TypeOf(0), node.TypeOf(0)};
}

std::vector<Type> CausalConvWithState(const NodeView& node) {
  CheckChoice(node, "activation", "none silu swish");
  return {node.TypeOf(0), WithRank(node)};
}

std::vector<Type> DynamicQuantizeLstm(const NodeView& node) {
  const Shape state = {node.DimAt(2, 0), node.DimAt(0, 1), node.DimAt(2, 1)};
  return {Shaped(Shape{node.DimAt(0, 0), state[0], state[1], state[2]}), Shaped(state),
          Shaped(state)};
}

}  // namespace

Family Recurrences() {
  return {
      {"LinearAttention", "query:T/3 key:T/3 value:T/3 past_state:S/4? decay:T/3? beta:T/3?",
       "output:T present_state:S",
       "q_num_heads:count kv_num_heads:count scale:float=0 update_rule:string=gated_delta "
       "chunk_size:int=64 state_window:int=0!",
       "T=float,float16,bfloat16 S=float,float16,bfloat16", LinearAttention},
      {"GatedDeltaNet",
       "query:T/2,3,4 key:T/3,4? value:T/3,4? cu_seqlens:int32! decay:G? beta:G? "
       "initial_state:float/4? a_log:float/1? dt_bias:float/1,2? capture_count:int32! "
       "state_update_active:int32!",
       "output:T final_state:float? state_update:float!",
       "scale:float=0 update_rule:string=gated_delta gate_activation:string=none "
       "gate_lower_bound:float=-5 beta_activation:string=none qk_l2_norm:int=0 chunk_size:int=64 "
       "state_update_capacity:int=0!",
       "T=float,float16,bfloat16 G=float,float16,bfloat16", GatedDeltaNet},
      {"LinearAttentionGate", "a:T/3 dt_bias:float/1 decay_scale:float/1 b:T/3?", "decay:T beta:T?",
       "", kFloats, LinearAttentionGate},
      {"CausalConvWithState", "input:T weight:T/3 bias:T/1? past_state:T?",
       "output:T present_state:T state_update:T!",
       "activation:string=none channels_last:int=0 dilation:count=1 ndim:int=1! "
       "state_window:int=0! state_length:int=0! state_channels_last:int=-1! "
       "state_update_capacity:int=0! input_channels:int=0! input_channel_offset:int=0!",
       kFloats, CausalConvWithState},
      {"DynamicQuantizeLSTM",
       "X:float/3 W:T/3 R:T/3 B:float/2? sequence_lens:int32/1? initial_h:float/3? "
       "initial_c:float/3? P:float/2? W_scale:float/1,2 W_zero_point:T/1,2 R_scale:float/1,2 "
       "R_zero_point:T/1,2",
       "Y:float? Y_h:float? Y_c:float?",
       "hidden_size:count? direction:string=forward input_forget:int=0 clip:float? "
       "activations:strings? activation_alpha:floats? activation_beta:floats?",
       kBytes, DynamicQuantizeLstm, "LSTM"},
  };
}

}  // namespace radeonml::graph::contrib
