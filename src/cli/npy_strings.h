// NumPy's strings have one width, and are padded with zeros: bytes (S), or UTF-32 code points (U).
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace radeonml::cli {

/// One element, whose characters are `unit` bytes each and little-endian. Code points become UTF-8.
std::string FromNumpyString(std::span<const std::byte> element, size_t unit);
/// Throws if `text` is not UTF-8, or ends in a zero, which NumPy would take for padding.
std::u32string ToNumpyString(const std::string& text);

}  // namespace radeonml::cli
