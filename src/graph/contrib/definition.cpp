#include "graph/contrib/definition.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <string>

#include "graph/conditions.h"
#include "graph/load_error.h"
#include "graph/text.h"

namespace radeonml::graph::contrib {
namespace {

/// Takes what follows `separator` off the end of `text`.
std::string_view TakeTail(std::string_view& text, char separator) {
  const size_t position = text.find(separator);
  if (position == std::string_view::npos) return {};
  const std::string_view tail = text.substr(position + 1);
  text = text.substr(0, position);
  return tail;
}

template <typename T>
T Parsed(std::string_view text) {
  T number{};
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

void CheckInput(const Entry& entry, const NodeView& node, size_t input) {
  if (entry.ending == '!' && node.Has(input)) {
    Reject(codes::kUnimplementedOperator, "input {} is not implemented", entry.name);
  }
  const std::optional<int64_t> rank = node.Rank(input);
  const std::vector<std::string_view> ranks = SplitAt(entry.ranks, ',');
  if (rank && !ranks.empty() && std::ranges::count(ranks, *rank, Parsed<int64_t>) == 0) {
    Reject(codes::kShapeMismatch, "input {} has rank {}, but needs {}", entry.name, *rank,
           fmt::join(ranks, " or "));
  }
}

template <typename T>
bool DiffersFromFallback(const Entry& entry, const NodeView& node) {
  const T* value = node.Find<T>(entry.name);
  return value && *value != std::get<T>(Fallback(entry));
}

void CheckAttribute(const Entry& entry, const NodeView& node) {
  if (entry.ending == '!' &&
      (DiffersFromFallback<int64_t>(entry, node) || DiffersFromFallback<float>(entry, node) ||
       DiffersFromFallback<std::string>(entry, node))) {
    Reject(codes::kUnimplementedOperator.OfAttribute(entry.name),
           "attribute {} is not implemented for any value but {}", Quote(entry.name),
           entry.fallback);
  }
  constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
  const int64_t count = entry.type == "count" ? node.Int(entry.name, 1) : 1;
  if (count < 1 || count > kMost) {
    Reject(codes::kAttributeValue.OfAttribute(entry.name),
           "attribute {} holds {}, but must be from 1 to {}", Quote(entry.name), count, kMost);
  }
}

/// The activation that a FusedConv or a FusedGemm names, if any, must have its parameters.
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
  const auto found = std::ranges::find_if(
      kActivations, [&](std::string_view names) { return !name || IsOneOf(*name, names); });
  if (found == kActivations.end()) {
    Reject(codes::kUnimplementedOperator, "the activation {} is not implemented", Quote(*name));
  }
  if (const size_t needed = found - kActivations.begin(); given != needed) {
    Reject(codes::kAttributeValue, "the activation takes {}, but has {}",
           Counted(needed, "parameter"), given);
  }
}

}  // namespace

const Definition* Find(std::string_view domain, std::string_view op) {
  const auto found = std::ranges::find_if(Definitions(), [&](const Definition& definition) {
    return definition.domain == domain && definition.op == op;
  });
  return found == Definitions().end() ? nullptr : &*found;
}

std::vector<Entry> Entries(std::string_view list) {
  std::vector<Entry> entries;
  for (std::string_view text : SplitAt(list, ' ')) {
    Entry& entry = entries.emplace_back();
    if (text.find_first_of("?*!") != std::string_view::npos) {
      entry.ending = text.back();
      text.remove_suffix(1);
    }
    entry.fallback = TakeTail(text, '=');
    entry.ranks = TakeTail(text, '/');
    entry.type = TakeTail(text, ':');
    entry.name = text;
  }
  return entries;
}

Attribute Fallback(const Entry& attribute) {
  if (attribute.type == "string") return std::string(attribute.fallback);
  if (attribute.type == "float") return Parsed<float>(attribute.fallback);
  return Parsed<int64_t>(attribute.fallback);
}

void CheckConditions(const Definition& definition, const NodeView& node, size_t output_count) {
  for (size_t i = 0; const Entry& input : Entries(definition.inputs)) CheckInput(input, node, i++);
  for (const Entry& attribute : Entries(definition.attributes)) CheckAttribute(attribute, node);
  const std::vector<Entry> outputs = Entries(definition.outputs);
  if (const Entry& last = outputs.at(output_count - 1); last.ending == '!') {
    Reject(codes::kUnimplementedOperator, "output {} is not implemented", last.name);
  }
  if (IsOneOf(definition.op, "FusedConv FusedGemm")) CheckActivation(node);
  if (!definition.standard.empty()) CheckAsStandard(node, definition.standard, output_count);
}

void CheckAsStandard(const NodeView& node, std::string_view op, size_t output_count) {
  Node standard = node.node();
  standard.op = op;
  standard.domain.clear();
  standard.version = std::numeric_limits<int>::max();
  graph::CheckConditions(node.As(standard), output_count);
}

}  // namespace radeonml::graph::contrib
