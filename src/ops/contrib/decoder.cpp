// GroupQueryAttention and SparseAttention, in whose cache each sequence has a length of its own.

#include "ops/common.h"
#include "ops/contrib/compose.h"
#include "ops/contrib/heads.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace contrib {
namespace {

class GroupQuery {
 public:
  /// `admits` may hide keys, by the head and the positions of a query and a key.
  explicit GroupQuery(const Node& node, IndexFunction admits = nullptr)
      : node_(node),
        admits_(std::move(admits)),
        new_(Given(node)),
        tokens_(new_.queries.Dim(2)),
        total_(node.HostSize(6)),
        cached_(CachedTokens(node)),
        window_(node.Get<int64_t>("local_window_size", -1)),
        evicts_(node.Get<int64_t>("sliding_window_cache", 0) != 0),
        only_reads_(node.HasInput(3) && new_.keys.Dim(2) == 0) {
    node.Require(
        new_.keys.shape() == new_.values.shape() && (only_reads_ || new_.keys.Dim(2) == tokens_),
        "each query needs a key and a value");
    node.Require(!evicts_ || cached_ >= window_, "a cache of {} tokens cannot hold a window of {}",
                 cached_, window_);
    node.Require(!evicts_ || !only_reads_ || tokens_ == 1 || total_ <= cached_,
                 "another layer's cache has dropped keys that the first of {} queries needs",
                 tokens_);
    node.Require(total_ >= tokens_ && (evicts_ || total_ <= cached_ + new_.keys.Dim(2)),
                 "total_sequence_length is {}, with {} new tokens and room for {} past ones",
                 total_, tokens_, cached_);
    const Size& batch = new_.queries.Dim(0);
    node.Require(node.Input(5).shape().Count() == batch && new_.keys.Dim(0) == batch,
                 "seqlens_k and the keys need a batch of {}", batch);
    last_ = Reshaped(node.Input(5), {batch});
  }

  std::vector<Tensor> Outputs() const {
    const Cache keys =
        Cached(3, only_reads_ ? new_.keys : Turned(Normalized(new_.keys, 15, "k_norm_epsilon")));
    const Cache values = Cached(4, new_.values);
    const Projections heads = {Turned(Normalized(new_.queries, 14, "q_norm_epsilon")), keys.seen,
                               values.seen};
    const auto score = [&](const Expr& product, const Index& at) { return ScoreOf(product, at); };
    return {MergedAttention(node_, heads, score, Sinks()), keys.present, values.present};
  }

 private:
  struct Cache {
    Tensor present;
    Tensor seen;  ///< What the queries attend to, from `FirstSeen` on.
  };

  static Projections Given(const Node& node) {
    const Size count = node.Int("num_heads");
    const Size shared = node.Int("kv_num_heads");
    const Tensor& x = node.Input(0);
    if (node.HasInput(1)) {
      return {Heads(node, x, count), Heads(node, node.Input(1), shared),
              Heads(node, node.Input(2), shared)};
    }
    const Size size = Heads(node, x, count + shared + shared).Dim(3);
    return {Heads(x, 0, count, size), Heads(x, count * size, shared, size),
            Heads(x, (count + shared) * size, shared, size)};
  }

  static Size CachedTokens(const Node& node) {
    if (!node.HasInput(3)) return 0;
    node.Require(node.Input(3).Rank() == 4, "the past needs 4 axes");
    return node.Input(3).Dim(2);
  }

  /// The position of a sequence's last token. A first prompt is padded after it.
  Expr Last(const Expr& batch) const { return node_.CheckedPosition(last_[{batch}], total_); }
  /// The position of its first new token.
  Expr Start(const Expr& batch) const { return Max(Last(batch) + 1 - tokens_, 0); }

  /// How many of a sequence's first `length` tokens have left the cache. A full one drops all that
  /// the next window does not need.
  Expr Evicted(const Expr& length) const {
    if (!evicts_) return IndexLiteral(0);
    const Size step = cached_ - window_ + 1;
    return (Max(length - cached_, 0) + step - 1) / step * step;
  }
  Expr FirstSeen(const Expr& batch) const {
    return Evicted(only_reads_ ? Last(batch) + 1 : Start(batch));
  }

  Tensor Normalized(const Tensor& heads, int scale, std::string_view epsilon) const {
    if (!node_.HasInput(scale)) return heads;
    return Call(
        node_, "RMSNormalization", {heads, Shaped(node_, scale, {heads.Dim(3)})},
        {{"axis", int64_t{-1}}, {"epsilon", node_.Get(epsilon, node_.Float("qk_norm_epsilon"))}});
  }

  Tensor Turned(const Tensor& heads) const {
    if (!node_.Flag("do_rotary")) return heads;
    const Tensor ids = Broadcasting(node_, 9, {heads.Dim(0), tokens_});
    const auto position = [&](const Expr& batch, const Expr& token, const Expr&) {
      if (ids.IsNull()) return Cast(Start(batch) + token, DType::kInt32);
      const Expr first = Broadcast(ids, {IndexLiteral(0), IndexLiteral(0)});
      const Expr is_first_prompt = total_.expr() == tokens_.expr();
      return Select(is_first_prompt, first + token, Broadcast(ids, {batch, token}));
    };
    return Rotated(node_, heads, 7, node_.Flag("rotary_interleaved"), position);
  }

  /// A cache that has room, or that evicts, keeps its size. Zeros follow each sequence.
  Cache Cached(int past_input, const Tensor& added) const {
    const Tensor past = Shaped(node_, past_input, added.shape().With(2, cached_));
    if (only_reads_) return {past, Truncated(past, 2, evicts_ ? Min(total_, cached_) : total_)};
    // `count` rows, from the first that is kept of a sequence of that length.
    const auto rows = [&](const Size& count, const auto& length_of) {
      return Map(added.shape().With(2, count), [&](const Index& at) {
        const Expr position = at[2] + Evicted(length_of(at[0]));
        const Expr token = position - Start(at[0]);
        Expr recent = If(IsWithin(token, tokens_), added[at.With(2, token)], 0);
        if (past.IsNull()) return recent;
        return If(token < 0, past[at.With(2, position - FirstSeen(at[0]))], recent);
      });
    };
    const auto before = [&](const Expr& batch) { return Start(batch); };
    const auto after = [&](const Expr& batch) { return Last(batch) + 1; };
    if (evicts_) return {rows(cached_, after), rows(Min(total_, cached_ + tokens_), before)};
    const Tensor present = rows(Max(cached_, total_), before);
    return {present, Truncated(present, 2, total_)};
  }

  Expr ScoreOf(Expr score, const Index& at) const {
    const Expr query = Start(at[0]) + at[2];
    const Expr key = FirstSeen(at[0]) + at[3];
    const float cap = node_.Get("softcap", 0.0F);
    if (cap > 0) score = cap * Unary(Op::kTanh, score / cap);
    if (node_.HasInput(10)) {
      const Tensor bias = Broadcasting(node_, 10, new_.queries.shape().With(3, total_));
      const Expr column = evicts_ ? Min(key, Last(at[0])) : key;
      score = WithBias(score, Widen(Broadcast(bias, at.With(3, column))));
    }
    const bool is_causal = node_.Get<int64_t>("causal", 1) != 0;
    Expr is_visible = key <= (is_causal ? Min(query, Last(at[0])) : Last(at[0]));
    if (window_ > 0) is_visible = is_visible && query - key < window_;
    return Select(admits_ ? is_visible && admits_({at[1], query, key}) : is_visible, score,
                  -kInfinity);
  }

  Tensor Sinks() const {
    const Shape shape = {new_.queries.Dim(1)};
    if (node_.HasInput(11) || node_.Get<int64_t>("smooth_softmax", -1) != 1)
      return Shaped(node_, 11, shape);
    return Zeros(new_.queries.dtype(), shape);
  }

  const Node& node_;
  IndexFunction admits_;
  Projections new_;
  Size tokens_;
  Size total_;       ///< The length of the longest sequence, with its new tokens.
  Size cached_;      ///< The room in the past cache.
  int64_t window_;   ///< The keys that a query sees at most, or -1.
  bool evicts_;      ///< Whether the cache holds only the latest tokens.
  bool only_reads_;  ///< Whether the cache is another layer's, and has the new tokens already.
  Tensor last_;
};

/// Each head takes a layout in turn, which lists the blocks of keys that each block of queries
/// sees.
std::vector<Tensor> SparseAttention(const Node& node) {
  const Size total = node.HostSize(7);
  const Tensor& starts = node.Input(5);
  const Tensor& columns = node.Input(6);
  const int64_t side = node.Int("sparse_block_size");
  node.Require(starts.Rank() == 2 && columns.Rank() == 2 && !columns.IsEmpty() &&
                   starts.Dim(0) == columns.Dim(0) && (starts.Dim(1) - 1) * side >= total,
               "the layouts do not cover the sequence");
  const Size blocks = starts.Dim(1) - 1;
  const Tensor layouts = Stored(Map({starts.Dim(0), blocks, blocks}, [&](const Index& at) {
    const Expr first = starts[{at[0], at[1]}];
    return Fold(Bool(false), ToIndex(starts[{at[0], at[1] + 1}] - first, blocks + 1), blocks,
                [&](const Expr& found, const Expr& i) {
                  return found || columns[{at[0], ToIndex(first + i, columns.Dim(1))}] == at[2];
                });
  }));
  std::vector<Tensor> inputs(node.Inputs().begin(), node.Inputs().begin() + 5);
  inputs.insert(
      inputs.end(),
      {Elementwise(node.Input(8), [](const Expr& length) { return length - 1; }),
       FromElements(DType::kInt32, {}, {total.expr()}), Optional(node, 9), Optional(node, 10)});
  const auto admits = [&](const Index& at) {
    return layouts[{at[0] % layouts.Dim(0), at[1] / side, at[2] / side}];
  };
  return GroupQuery(node.WithInputs(inputs), admits).Outputs();
}

}  // namespace
}  // namespace contrib

Family ContribDecoderOperators() {
  return {
      {"com.microsoft:GroupQueryAttention",
       [](const Node& node) { return contrib::GroupQuery(node).Outputs(); }},
      {"com.microsoft:SparseAttention", contrib::SparseAttention},
  };
}

}  // namespace radeonml::ops
