// Work on UTF-8 text. None of it reads or changes the locale of the process.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/scalar.h"

namespace re2 {
class RE2;
}

namespace radeonml::text {

/// Writes the shortest decimal without an exponent that reads back as the same value, or "NaN",
/// "INF" or "-INF". `dtype` must be computable.
std::string FromNumber(Scalar number, DType dtype);
/// Parses those forms in any letter case, and exponents too. Then it converts as a Cast does.
std::optional<Scalar> ToNumber(std::string_view text, DType dtype);

enum class Case : uint8_t { kLower, kUpper };

/// Applies Unicode's one-to-one case mappings. Returns nothing if `text` is not UTF-8.
std::optional<std::string> InCase(std::string_view text, Case wanted);

/// How many code points it has. Returns nothing if `text` is not UTF-8.
std::optional<int64_t> Length(std::string_view text);

/// Works like Python's `str.split`. An empty `delimiter` splits at ASCII white space, and a
/// negative `most_splits` means no limit.
std::vector<std::string_view> Split(std::string_view text, std::string_view delimiter,
                                    int64_t most_splits);

/// A regular expression in RE2's syntax. Matching takes time linear in the text.
class Pattern {
 public:
  enum class Prefers : bool { kFirst, kLongest };

  /// Of the matches that start at one place, it takes the first alternative's, or the longest.
  explicit Pattern(std::string_view source, Prefers prefers = Prefers::kFirst);

  /// Empty if it is valid.
  const std::string& error() const;
  bool MatchesAllOf(std::string_view text) const;
  /// The first match from byte `start` on, as a part of `text`. `^` and `\b` see what is before it.
  std::optional<std::string_view> Find(std::string_view text, size_t start) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace radeonml::text
