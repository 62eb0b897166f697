#include "text/text.h"

#include <absl/strings/numbers.h>
#include <re2/re2.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace radeonml::text {
namespace {

template <typename Float>
std::string Plain(Float number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number > 0 ? "INF" : "-INF";
  std::array<char, 384> digits{};  // The least float64 has 324 decimals.
  char* first = digits.data();
  return {first, std::to_chars(first, first + digits.size(), number, std::chars_format::fixed).ptr};
}

int32_t InCase(int32_t character, Case wanted) {
  if (wanted == Case::kLower) return utf8proc_tolower(character);
  constexpr int32_t kSharpS = 0xDF;  // utf8proc gives it a capital, and Unicode does not.
  return character == kSharpS ? character : utf8proc_toupper(character);
}

}  // namespace

std::string FromNumber(Scalar number, DType dtype) {
  if (dtype == DType::kFloat64) return Plain(number.AsFloat());
  if (IsFloat(dtype)) return Plain(static_cast<float>(number.AsFloat()));
  return IsSigned(dtype) ? std::to_string(number.AsInt()) : std::to_string(number.bits);
}

// Unlike std::from_chars, these take a plus sign, and give infinity or 0 beyond a float's range.
std::optional<Scalar> ToNumber(std::string_view text, DType dtype) {
  if (float single = 0; dtype == DType::kFloat32 && absl::SimpleAtof(text, &single)) {
    return Scalar::FromFloat(single);
  }
  if (int64_t whole = 0; !IsFloat(dtype) && absl::SimpleAtoi(text, &whole)) {
    return Convert(Scalar::FromInt(whole), DType::kInt64, dtype);
  }
  if (uint64_t large = 0; !IsFloat(dtype) && absl::SimpleAtoi(text, &large)) {
    return Convert({large}, DType::kUInt64, dtype);
  }
  double real = 0;
  if (!absl::SimpleAtod(text, &real)) return std::nullopt;
  return Convert(Scalar::FromFloat(real), DType::kFloat64, dtype);
}

std::optional<std::string> InCase(std::string_view text, Case wanted) {
  std::string result;
  while (!text.empty()) {
    int32_t code = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
    if (length < 0) return std::nullopt;
    text.remove_prefix(length);
    std::array<uint8_t, 4> bytes{};
    const auto count = utf8proc_encode_char(InCase(code, wanted), bytes.data());
    result.append(bytes.begin(), bytes.begin() + count);
  }
  return result;
}

std::optional<int64_t> Length(std::string_view text) {
  const auto count = utf8proc_decompose(reinterpret_cast<const uint8_t*>(text.data()),
                                        std::ssize(text), nullptr, 0, {});
  return count < 0 ? std::nullopt : std::optional<int64_t>(count);
}

std::vector<std::string_view> Split(std::string_view text, std::string_view delimiter,
                                    int64_t most_splits) {
  constexpr std::string_view kSpace = " \t\n\v\f\r";
  std::vector<std::string_view> parts;
  while (true) {
    if (delimiter.empty()) {
      text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
      if (text.empty()) return parts;
    }
    size_t end = delimiter.empty() ? text.find_first_of(kSpace) : text.find(delimiter);
    if (std::ssize(parts) == most_splits) end = std::string_view::npos;
    parts.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + delimiter.size());
  }
}

Pattern::Pattern(std::string_view source, Prefers prefers) {
  re2::RE2::Options options(re2::RE2::Quiet);
  options.set_longest_match(prefers == Prefers::kLongest);
  compiled_ = std::make_shared<re2::RE2>(source, options);
}

const std::string& Pattern::error() const { return compiled_->error(); }

bool Pattern::MatchesAllOf(std::string_view text) const {
  return re2::RE2::FullMatch(text, *compiled_);
}

std::optional<std::string_view> Pattern::Find(std::string_view text, size_t start) const {
  re2::StringPiece match;
  if (!compiled_->Match(text, start, text.size(), re2::RE2::UNANCHORED, &match, 1))
    return std::nullopt;
  return std::string_view(match.data(), match.size());
}

}  // namespace radeonml::text
