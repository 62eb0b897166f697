// Attention, and what positions and pads its tokens.
#include <algorithm>
#include <utility>

#include "graph/contrib/table.h"

namespace radeonml::graph::contrib {
namespace {

/// The size of each of `heads` that share `width`.
Size HeadSize(Size width, int64_t heads) {
  if (width.value_or(0) % heads != 0) {
    Reject(codes::kShapeMismatch, "a width of {} does not divide into {}", *width,
           Counted(heads, "head"));
  }
  return width ? Size(*width / heads) : std::nullopt;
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
  const Dim batch = node.DimAt(0, 0);
  return {Shaped(Shape{batch, node.DimAt(0, 1), {width}}),
          Shaped(Shape{{2}, batch, {heads}, {}, {HeadSize(width, heads)}})};
}

std::vector<Type> MultiHeadAttention(const NodeView& node) {
  CheckTogether(node, 6, 7, "past_key and past_value");
  const int64_t heads = node.Int("num_heads", 1);
  const Dim batch = node.DimAt(0, 0);
  const auto present = [&](size_t input) {
    const Size last = node.Size(input, -1);
    return Shaped(
        Shape{batch, {heads}, {}, {node.Rank(input) == 3 ? HeadSize(last, heads) : last}});
  };
  const Dim width = node.Rank(2) == 3 ? node.DimAt(2, 2) : Dim{};
  return {Shaped(Shape{batch, node.DimAt(0, 1), width}), present(0), present(2),
          Shaped(Shape{batch, {heads}, node.DimAt(0, 1), {}})};
}

/// For queries that share keys and values, which may lie beside them in the first input.
std::vector<Type> GroupedOutputs(const NodeView& node) {
  CheckTogether(node, 1, 2, "key and value");
  const int64_t heads = node.Int("num_heads", 1);
  const int64_t shared = node.Int("kv_num_heads", 1);
  if (heads % shared != 0) {
    Reject(codes::kAttributeValue.OfAttribute("num_heads"),
           "\"num_heads\" is not a multiple of \"kv_num_heads\"");
  }
  const Size head_size = HeadSize(node.Size(0, 2), node.Has(1) ? heads : heads + 2 * shared);
  const Type present = Shaped(Shape{node.DimAt(0, 0), {shared}, {}, {head_size}});
  return {WithWidth(node, {head_size ? Size(*head_size * heads) : std::nullopt}), present, present};
}

std::vector<Type> GroupQueryAttention(const NodeView& node) {
  CheckTogether(node, 14, 15, "q_norm_weight and k_norm_weight");
  CheckTogether(node, 3, 4, "past_key and past_value");
  if (node.Int("do_rotary", 0) != 0 && !(node.Has(7) && node.Has(8))) {
    Reject(codes::kArity.OfAttribute("do_rotary"), "\"do_rotary\" needs cos_cache and sin_cache");
  }
  const int64_t window = node.Int("local_window_size", -1);
  if (window == 0 || window < -1 || !std::in_range<int32_t>(window)) {
    Reject(codes::kAttributeValue.OfAttribute("local_window_size"),
           "attribute \"local_window_size\" cannot be {}", window);
  }
  if (node.Int("sliding_window_cache", 0) != 0 && (window < 0 || !node.Has(3))) {
    Reject(codes::kAttributeValue.OfAttribute("sliding_window_cache"),
           "\"sliding_window_cache\" needs \"local_window_size\" and a past");
  }
  return GroupedOutputs(node);
}

std::vector<Type> MRotaryEmbedding(const NodeView& node) {
  const Dims& sections = *node.Find<Dims>("mrope_section");
  if (sections.size() != 3 || std::ranges::min(sections) < 0 ||
      std::ranges::max(sections) > INT32_MAX) {
    Reject(codes::kAttributeValue.OfAttribute("mrope_section"),
           "attribute \"mrope_section\" needs three sizes");
  }
  CheckSize(node, 1, 0, 3);
  CheckSize(node, 2, 1, sections[0] + sections[1] + sections[2]);
  return LikeInput(node);
}

std::vector<Type> RelativePositionBias(const NodeView& node) {
  return {Shaped(Shape{{1}, node.DimAt(0, 1), {}, {}})};
}

std::vector<Type> GatedRelativePositionBias(const NodeView& node) {
  return {Shaped(
      Shape{node.DimAt(0, 0), {node.Int("num_heads", 1)}, node.DimAt(0, 1), node.DimAt(0, 1)})};
}

std::vector<Type> RemovePadding(const NodeView& node) {
  return {Shaped(Shape{{}, node.DimAt(0, 2)}), Shaped(Shape{node.DimAt(0, 0), node.DimAt(0, 1)}),
          Shaped(Shape(1)), Shaped(Shape{{1}})};
}

std::vector<Type> RestorePadding(const NodeView& node) {
  return {Shaped(Shape{node.DimAt(1, 0), node.DimAt(1, 1), node.DimAt(0, 1)})};
}

std::vector<Type> PackedTokens(const NodeView& node) {
  return {Shaped(Shape{node.DimAt(0, 0), {}})};
}

}  // namespace

Family Attentions() {
  return {
      {"Attention",
       "input:T/3 weights:T/2 bias:T/1? mask_index:int32/1,2,3? past:T/5? attention_bias:T/4? "
       "past_sequence_length:int32!",
       "output:T present:T?",
       "num_heads:count qkv_hidden_sizes:ints? scale:float=0 unidirectional:int=0 "
       "mask_filter_value:float=-10000 do_rotary:int=0! rotary_embedding_dim:int=0! "
       "past_present_share_buffer:int=0!",
       kFloats, Attention},
      {"QAttention",
       "input:A/3 weight:W/2 bias:T/1 input_scale:T weight_scale:T mask_index:int32/1,2,3? "
       "input_zero_point:A? weight_zero_point:W? past:T/5?",
       "output:T present:T?",
       "num_heads:count scale:float=0 unidirectional:int=0 mask_filter_value:float=-10000 "
       "do_rotary:int=0! past_present_share_buffer:int=0!",
       "T=float,float16 A=int8,uint8 W=int8,uint8", Attention},
      {"MultiHeadAttention",
       "query:T/3,5 key:T/3,4,5? value:T/3,4? bias:T/1? key_padding_mask:int32/1,2,3? "
       "attention_bias:T/4? past_key:T/4? past_value:T/4? past_sequence_length:int32! "
       "cache_indirection:int32!",
       "output:T present_key:T? present_value:T? qk:T?",
       "num_heads:count scale:float=0 unidirectional:int=0 mask_filter_value:float=-10000", kFloats,
       MultiHeadAttention},
      {"GroupQueryAttention",
       "query:T/3 key:T/3? value:T/3? past_key:T/4? past_value:T/4? seqlens_k:int32 "
       "total_sequence_length:int32 cos_cache:T/2? sin_cache:T/2? position_ids:int64/2? "
       "attention_bias:T/4? head_sink:T/1? k_scale:float! v_scale:float! "
       "q_norm_weight:T/1? k_norm_weight:T/1? query_seqlens:int32!",
       "output:T present_key:T? present_value:T? output_qk:T!",
       "num_heads:count kv_num_heads:count scale:float=0 softcap:float=0 smooth_softmax:int=-1 "
       "local_window_size:int=-1 do_rotary:int=0 rotary_interleaved:int=0 qk_output:int=0! "
       "k_quant_type:string=NONE! v_quant_type:string=NONE! kv_cache_bit_width:int=0! "
       "causal:int=1 qk_norm_epsilon:float=1e-6 q_norm_epsilon:float? k_norm_epsilon:float? "
       "sliding_window_cache:int=0",
       kFloats, GroupQueryAttention},
      {"RotaryEmbedding", "input:T/3,4 position_ids:int64/0,1,2 cos_cache:T/2 sin_cache:T/2",
       "output:T",
       "interleaved:int=0 num_heads:int=0 rotary_embedding_dim:int=0 scale:float=1! "
       "is_packed_batching:int=0!",
       kFloats, LikeInput, "RotaryEmbedding"},

      {"MRotaryEmbedding", "input:T/3,4 position_ids:int64/3 cos_cache:T/2 sin_cache:T/2",
       "output:T",
       "interleaved:int=0 num_heads:int=0 rotary_embedding_dim:int=0 scale:float=1! "
       "is_packed_batching:int=0! mrope_layout:int=0 mrope_section:ints",
       kFloats, MRotaryEmbedding, "RotaryEmbedding"},
      {"SparseAttention",
       "query:T/3 key:T/3? value:T/3? past_key:T/4 past_value:T/4 block_row_indices:int32/2 "
       "block_col_indices:int32/2 total_sequence_length:int32 key_total_sequence_lengths:int32/1 "
       "cos_cache:T/2? sin_cache:T/2?",
       "output:T present_key:T present_value:T",
       "num_heads:count kv_num_heads:count sparse_block_size:count scale:float=0 do_rotary:int=0 "
       "rotary_interleaved:int=0",
       kFloats, GroupedOutputs},
      {"RelativePositionBias", "bias_table:T/2 query_length:int64 key_length:int64", "output:T",
       "is_bidirectional:int=0 max_distance:count", kFloats, RelativePositionBias},
      {"GatedRelativePositionBias",
       "query_layer:T/3 query_bias:T/1 rel_pos:T/4 weight:T/2 bias:T/1 eco_a:T/4 "
       "token_offset:int32!",
       "output:T", "num_heads:count", kFloats, GatedRelativePositionBias},

      {"RemovePadding", "input:T/3 sequence_token_count:int32/1",
       "output:T token_offset:int32 cumulated_seq_len:int32 max_seq_len:int32", "", kFloats,
       RemovePadding},
      {"RestorePadding", "input:T/2 token_offset:int32/2", "output:T", "", kFloats, RestorePadding},
      {"PackedAttention",
       "input:T/2 weights:T/2 bias:T/1 token_offset:int32/2 cumulative_sequence_length:int32/1 "
       "attention_bias:T/4?",
       "output:T", "num_heads:count qkv_hidden_sizes:ints? scale:float=0", kFloats, PackedTokens},
      {"PackedMultiHeadAttention",
       "query:T/2,4 key:T/2? value:T/2? bias:T/1? token_offset:int32/2 "
       "cumulative_sequence_length:int32/1 attention_bias:T/4?",
       "output:T", "num_heads:count scale:float=0 mask_filter_value:float=-10000", kFloats,
       PackedTokens},
  };
}

}  // namespace radeonml::graph::contrib
