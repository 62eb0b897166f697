// The operators that multiply matrices: GEMM, Einsum, attention and the recurrent layers.
#include <algorithm>
#include <map>

#include "graph/conditions/table.h"

namespace radeonml::graph::conditions {
namespace {

void CheckInnerSizes(Size columns, Size rows) {
  CheckEqual(columns, rows, "the inner sizes of the product differ");
}

void CheckGemm(const NodeView& node) {
  const Size rank = node.Rank(0);
  if (node.version() < 29 && Differ(rank, 2)) {
    Reject(codes::kShapeMismatch.OfInput(0), "input 0 has rank {}, but needs rank 2", *rank);
  }
  const int a = node.Int("transA", 0) != 0 && rank != 1 ? -2 : -1;
  const int b = node.Int("transB", 0) != 0 ? 1 : 0;
  CheckInnerSizes(node.Size(0, a), node.Size(1, b));
  if (!rank && node.version() >= 29) return;
  std::vector<Dim> shape = rank ? *node.Shape(0) : std::vector<Dim>(2);
  shape.erase(shape.end() + a);
  shape.push_back({node.Size(1, 1 - b)});
  CheckBroadcastsTo(node, 2, "C", shape);
}

void CheckMatMul(const NodeView& node) {
  CheckInnerSizes(node.Size(0, -1), node.Size(1, node.Rank(1) == 1 ? 0 : -2));
}

void CheckSquare(const NodeView& node) {
  CheckEqual(node.Size(0, -2), node.Size(0, -1), "the matrices are not square");
}

void CheckAttention(const NodeView& node) {
  if (node.Has(4) != node.Has(5)) {
    Reject(codes::kArity, "it needs both of past_key and past_value, or neither");
  }
  const auto head_size = [&](size_t input, std::string_view heads) -> Size {
    const Size width = node.Size(input, -1);
    if (!width || node.Rank(input) == 4) return width;
    const int64_t count = node.Int(heads, 0);
    return count > 0 ? Size(*width / count) : std::nullopt;
  };
  CheckInnerSizes(head_size(0, "q_num_heads"), head_size(1, "kv_num_heads"));
  CheckInnerSizes(node.Size(1, -2), node.Size(2, -2));
}

/// libonnx takes a width or a length of V that is unknown to be zero, and may leave the past out of
/// the scores' length.
void CorrectAttention(const NodeView& node, std::span<Type> outputs) {
  if (node.Rank(0) == 3 && !node.Size(2, 2) && outputs.front().shape) {
    outputs.front().shape->back() = {};
  }
  if (outputs.size() < 4) return;
  std::optional<std::vector<Dim>>& scores = outputs[3].shape;
  if (!scores || scores->size() != 4) scores.emplace(4);
  const Size added = node.Size(2, -2);
  const Size past = node.Has(5) ? node.Size(5, -2) : 0;
  scores->back() = added && past ? Dim{CheckedAdd(*added, *past)} : Dim{};
}

/// The labels of one operand of an Einsum.
struct Term {
  std::string letters;
  bool has_ellipsis = false;
};

Term ParseTerm(std::string_view text) {
  Term term{.letters = std::string(text)};
  if (const size_t dots = text.find("..."); dots != std::string_view::npos) {
    term.letters.erase(dots, 3);
    term.has_ellipsis = true;
  }
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  if (!std::ranges::all_of(term.letters, is_letter)) {
    Reject(codes::kAttributeValue.OfAttribute("equation"),
           "term {} of the equation is not letters and at most one ellipsis", Quote(text));
  }
  return term;
}

void CheckOperand(const NodeView& node, size_t input, const Term& term) {
  const Size rank = node.Rank(input);
  const int64_t labels = std::ssize(term.letters);
  if (rank && (term.has_ellipsis ? *rank < labels : *rank != labels)) {
    Reject(codes::kShapeMismatch.OfInput(input),
           "input {} has rank {}, but the equation gives it {}", input, *rank,
           Counted(labels, "label"));
  }
}

/// `sizes` has those of the labels met so far. A size of 1 broadcasts.
void CheckLabelSizes(const NodeView& node, size_t input, std::string_view term,
                     std::map<char, int64_t>& sizes) {
  const size_t dots = term.find('.');
  for (size_t i = 0; i < term.size(); ++i) {
    const int64_t axis = static_cast<int64_t>(i) - (i < dots ? 0 : std::ssize(term));
    const int64_t size = term[i] == '.' ? 1 : node.Size(input, axis).value_or(1);
    if (size == 1 || sizes.emplace(term[i], size).first->second == size) continue;
    Reject(codes::kShapeMismatch.OfInput(input),
           "label {} of the equation is {} in input {}, and {} before", term[i], size, input,
           sizes[term[i]]);
  }
}

void CheckEinsum(const NodeView& node) {
  std::string equation = *node.Find<std::string>("equation");
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::string_view operands = std::string_view(equation).substr(0, arrow);
  const size_t terms = std::ranges::count(operands, ',') + 1;
  if (terms != node.input_count()) {
    Reject(codes::kAttributeValue.OfAttribute("equation"),
           "the equation has {}, but the node has {}", Counted(terms, "operand"),
           Counted(node.input_count(), "input"));
  }
  std::map<char, int64_t> sizes;
  for (size_t input = 0, begin = 0; input < terms; ++input) {
    const size_t end = std::min(operands.find(',', begin), operands.size());
    const std::string_view term = operands.substr(begin, end - begin);
    CheckOperand(node, input, ParseTerm(term));
    CheckLabelSizes(node, input, term, sizes);
    begin = end + 1;
  }
  if (arrow == std::string::npos) return;
  const std::string output = ParseTerm(std::string_view(equation).substr(arrow + 2)).letters;
  for (const char letter : output) {
    if (operands.find(letter) == std::string_view::npos || std::ranges::count(output, letter) > 1) {
      Reject(codes::kAttributeValue.OfAttribute("equation"),
             "label {} of the equation's output must occur there once, and in an operand", letter);
    }
  }
}

}  // namespace

Family Matrices() {
  return {
      {{"Gemm"}, {Rank{0, 1}, Rank{1, 2, 2}, CheckGemm}},
      {{"GroupedMatMul"}, {Rank{0, 2, 2}, Rank{1, 3, 3}, Rank{2, 2, 2}, Rank{3, 2, 2}}},
      {{"MatMul"}, {Rank{0, 1}, Rank{1, 1}, CheckMatMul}},
      {{"MatMulInteger"}, {CheckMatMul}},
      {{"Einsum"}, {CheckEinsum}},
      {{"Det"}, {Rank{0, 2}, CheckSquare}},
      {{"Attention"},
       {Bounds{"kv_num_heads", 1}, Bounds{"q_num_heads", 1},
        Bounds{"left_window_size", -1, INT64_MAX}, Bounds{"right_window_size", -1, INT64_MAX},
        Rank{0, 3, 4}, Rank{1, 3, 4}, Rank{2, 3, 4}, CheckAttention, CorrectAttention}},
      {{"LinearAttention"},
       {Bounds{"kv_num_heads", 1}, Bounds{"q_num_heads", 1}, Bounds{"v_num_heads", 0}}},
      {{"CausalConvWithState"}, {Bounds{"dilation", 1}}},
      {{"RotaryEmbedding"},
       {Bounds{"num_heads", 0}, Bounds{"rotary_embedding_dim", 0}, Rank{0, 3, 4}}},
      {{"GRU", "LSTM", "RNN"},
       {Choice{"direction", "forward reverse bidirectional"}, Bounds{"hidden_size", 1},
        Bounds{"layout", 0, 1}, Rank{0, 3, 3}, Rank{1, 3, 3}, Rank{2, 3, 3}}},
  };
}

}  // namespace radeonml::graph::conditions
