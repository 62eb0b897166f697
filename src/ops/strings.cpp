#include "ops/strings.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "ops/common.h"
#include "ops/registry.h"
#include "text/text.h"

namespace radeonml::ops {
namespace {

using Strings = std::vector<std::string>;

/// In a message, a string is cut to this many characters.
constexpr int kLongestQuote = 64;

Strings Read(const Node& node, const Tensor& x) {
  Strings strings;
  for (const int64_t number : node.Host(x).ToInts()) strings.push_back(node.strings().Text(number));
  return strings;
}

Tensor Written(const Node& node, const Tensor& source, Strings strings, const Shape& shape) {
  return FromHost(source, node.strings().Numbered({shape.dims(), std::move(strings)}), shape);
}

Tensor StringConcat(const Node& node) {
  const Tensor& a = node.Input(0);
  const Tensor& b = node.Input(1);
  const Shape shape = BroadcastShape(node, std::array{a.shape(), b.shape()});
  // As one tensor, they need only one wait for the device.
  const Tensor pairs = Map(shape.Joined({2}), [&](const Index& at) {
    const Index pair = at.Without(shape.Rank());
    return Select(at.back() == 0, Broadcast(a, pair), Broadcast(b, pair));
  });
  const Strings halves = Read(node, pairs);
  Strings joined;
  for (size_t i = 0; i < halves.size(); i += 2) joined.push_back(halves[i] + halves[i + 1]);
  return Written(node, pairs, std::move(joined), shape);
}

/// A size that the host has found in `source`.
Size FoundSize(const Tensor& source, int64_t size) {
  return source->knowledge == Knowledge::kConstant ? size : Size::Symbolic(size);
}

std::vector<Tensor> StringSplit(const Node& node) {
  const Tensor& x = node.Input(0);
  const auto delimiter = node.Get<std::string>("delimiter", "");
  const Strings strings = Read(node, x);
  std::vector<std::vector<std::string_view>> rows;
  std::vector<int64_t> counts;
  for (const std::string& string : strings) {
    rows.push_back(text::Split(string, delimiter, node.Get<int64_t>("maxsplit", -1)));
    counts.push_back(std::ssize(rows.back()));
  }
  const int64_t width = counts.empty() ? 0 : std::ranges::max(counts);
  Strings parts;
  for (auto& row : rows) {
    parts.insert(parts.end(), row.begin(), row.end());
    parts.resize(parts.size() + width - row.size());
  }
  return {Written(node, x, std::move(parts), x.shape().Joined({FoundSize(x, width)})),
          FromHost(x, HostTensor::FromInts(DType::kInt64, x.shape().dims(), counts), x.shape())};
}

std::string InCase(const Node& node, const std::string& string, text::Case wanted) {
  std::optional<std::string> result = text::InCase(string, wanted);
  if (!result) node.Refuse("{:?} is not UTF-8", string.substr(0, kLongestQuote));
  return *std::move(result);
}

Tensor StringNormalizer(const Node& node) {
  const Tensor& x = node.Input(0);
  node.Require(x.Rank() == 1 || (x.Rank() == 2 && x.Dim(0) == 1),
               "the input needs the shape [C] or [1, C]");
  const auto key = [&](const std::string& word) {
    return node.Flag("is_case_sensitive") ? word : InCase(node, word, text::Case::kLower);
  };
  std::unordered_set<std::string> stopwords;
  for (const std::string& word : node.Get<Strings>("stopwords", {})) stopwords.insert(key(word));

  const std::string_view action = node.OneOf("case_change_action", {"NONE", "LOWER", "UPPER"});
  const text::Case wanted = action == "LOWER" ? text::Case::kLower : text::Case::kUpper;
  Strings kept;
  for (const std::string& word : Read(node, x)) {
    if (!stopwords.empty() && stopwords.contains(key(word))) continue;
    kept.push_back(action == "NONE" ? word : InCase(node, word, wanted));
  }
  if (kept.empty()) kept.emplace_back();
  const Shape shape = x.shape().With(x.Rank() - 1, FoundSize(x, std::ssize(kept)));
  return Written(node, x, std::move(kept), shape);
}

Tensor RegexFullMatch(const Node& node) {
  const text::Pattern pattern(node.Get<std::string>("pattern", ""));
  return Evaluated(node, node.Input(0), DType::kBool, [&](const std::string& string) {
    return Scalar::FromInt(pattern.MatchesAllOf(string) ? 1 : 0);
  });
}

/// Its patterns are compiled once for all strings.
class Tokenizer {
 public:
  explicit Tokenizer(const Node& node) : least_(node.Int("mincharnum")) {
    Strings sources = node.Get<Strings>("separators", {});
    separates_ = !sources.empty() && sources != Strings{""};
    if (sources.empty()) sources = {node.String("tokenexp")};
    if (!separates_ && (sources.front().empty() || sources.front() == ".")) sources = {"(?s)."};
    for (const std::string& source : sources)
      patterns_.emplace_back(source, text::Pattern::Prefers::kLongest);
  }

  std::vector<std::string_view> operator()(std::string_view string) const {
    std::vector<std::string_view> tokens = {string};
    for (const text::Pattern& pattern : patterns_) {
      for (const std::string_view piece : std::exchange(tokens, {})) Split(piece, pattern, tokens);
    }
    return tokens;
  }

 private:
  void Split(std::string_view piece, const text::Pattern& pattern,
             std::vector<std::string_view>& tokens) const {
    const auto keep = [&](std::string_view token) {
      if (text::Length(token) >= least_) tokens.push_back(token);
    };
    size_t done = 0;
    while (const std::optional<std::string_view> match =
               done == piece.size() ? std::nullopt : pattern.Find(piece, done)) {
      const size_t start = match->data() - piece.data();
      keep(separates_ ? piece.substr(done, start - done) : *match);
      done = start + match->size();
      if (match->empty()) done += character_.Find(piece, done).value_or(piece.substr(done)).size();
    }
    if (separates_) keep(piece.substr(done));
  }

  text::Pattern character_{"(?s)."};
  int64_t least_;  ///< Characters of a token.
  bool separates_ = false;
  std::vector<text::Pattern> patterns_;
};

Tensor Tokenize(const Node& node) {
  const Tensor& x = node.Input(0);
  const Strings strings = Read(node, x);
  const Tokenizer tokenizer(node);
  std::vector<std::vector<std::string_view>> rows;
  size_t width = 0;
  for (const std::string& string : strings) {
    node.Require(text::Length(string).has_value(), "{:?} is not UTF-8",
                 string.substr(0, kLongestQuote));
    width = std::max(width, rows.emplace_back(tokenizer(string)).size());
  }
  const bool marks = node.Flag("mark") && width > 0;
  if (marks) width += 2;
  Strings tokens;
  for (size_t filled = 0; const auto& row : rows) {
    if (marks) tokens.emplace_back("\x02");
    tokens.insert(tokens.end(), row.begin(), row.end());
    if (marks) tokens.emplace_back("\x03");
    tokens.resize(filled += width, node.String("pad_value"));
  }
  return Written(node, x, std::move(tokens),
                 x.shape().Joined({FoundSize(x, static_cast<int64_t>(width))}));
}

}  // namespace

Tensor FromHost(const Tensor& source, const HostTensor& elements, const Shape& shape) {
  if (source->knowledge == Knowledge::kConstant) return Constant(elements);
  // Add a spare element, because the only element of a constant would be compiled into its readers.
  std::vector<std::byte> bytes(elements.bytes().begin(), elements.bytes().end());
  bytes.resize(bytes.size() + BitWidth(elements.dtype()) / 8);
  const Tensor flat = Copy(Constant({elements.dtype(), {elements.count() + 1}, std::move(bytes)}));
  return Map(shape, [&](const Index& at) { return flat[{Flatten(at, shape)}]; });
}

Tensor Evaluated(const Node& node, const Tensor& x, DType dtype,
                 const std::function<Scalar(const std::string&)>& function) {
  std::vector<std::byte> bytes(ByteSize(dtype, x.shape().dims()));
  for (int64_t i = 0; const std::string& string : Read(node, x)) {
    StoreScalar(dtype, bytes.data(), i++, function(string));
  }
  return FromHost(x, {dtype, x.shape().dims(), std::move(bytes)}, x.shape());
}

Tensor Printed(const Node& node, const Tensor& numbers) {
  const HostTensor host = node.Host(numbers);
  Strings strings;
  strings.reserve(host.count());
  for (int64_t i = 0; i < host.count(); ++i) {
    strings.push_back(text::FromNumber(host.At(i), host.dtype()));
  }
  return Written(node, numbers, std::move(strings), numbers.shape());
}

Tensor Parsed(const Node& node, const Tensor& strings, DType to) {
  return Evaluated(node, strings, to, [&](const std::string& string) {
    const std::optional<Scalar> number = text::ToNumber(string, to);
    if (!number) node.Refuse("{:?} is not a number", string.substr(0, kLongestQuote));
    return *number;
  });
}

Family StringOperators() {
  return {
      {"RegexFullMatch", RegexFullMatch},     {"StringConcat", StringConcat},
      {"StringNormalizer", StringNormalizer}, {"StringSplit", StringSplit},
      {"com.microsoft:Tokenizer", Tokenize},
  };
}

}  // namespace radeonml::ops
