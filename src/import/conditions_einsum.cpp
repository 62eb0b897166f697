// Conditions on the equation of an Einsum.
#include <algorithm>
#include <map>

#include "import/conditions.h"
#include "import/fault.h"
#include "import/text.h"

namespace radeonml::import {
namespace {

/// The labels of one operand.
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
  const std::optional<int64_t> rank = node.Rank(input);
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

}  // namespace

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

}  // namespace radeonml::import
