#pragma once

#include <fmt/format.h>

#include <compare>
#include <map>
#include <string>
#include <string_view>

namespace radeonml::codegen {

/// A file of shaders/ with holes, written `${name}`, for the generator to fill.
class Template {
 public:
  explicit Template(std::string_view file) : file_(file) {}

  template <typename T>
  Template& Set(std::string_view hole, const T& value) {
    fillings_[hole] = fmt::to_string(value);
    return *this;
  }

  /// Drops the comments, and indents each filling like its hole. A line `#include "file"` gives
  /// way to that file, with the same fillings.
  std::string Text() const { return Expand(file_, 0); }

  auto operator<=>(const Template&) const = default;

 private:
  std::string Expand(std::string_view file, size_t margin) const;

  std::string_view file_;
  std::map<std::string_view, std::string> fillings_;
};

}  // namespace radeonml::codegen
