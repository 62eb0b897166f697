#include "cli/npy_strings.h"

#include <bit>
#include <cstdint>
#include <cstring>

#include "base/error.h"

namespace radeonml::cli {
namespace {

constexpr uint32_t kLastCodePoint = 0x10FFFF;

void AppendUtf8(uint32_t point, std::string& text) {
  if (point > kLastCodePoint) Fail(Status::kBadParameter, "{:#x} is not a character", point);
  const uint32_t tail = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>((tail == 0 ? 0 : 0xFF80U >> tail) | (point >> (6 * tail)));
  for (uint32_t i = tail; i-- > 0;) text += static_cast<char>(0x80U | ((point >> (6 * i)) & 0x3FU));
}

}  // namespace

std::string FromNumpyString(std::span<const std::byte> element, size_t unit) {
  std::string text;
  for (size_t at = 0; at < element.size(); at += unit) {
    uint32_t point = 0;
    std::memcpy(&point, &element[at], unit);
    unit == 1 ? text.push_back(static_cast<char>(point)) : AppendUtf8(point, text);
  }
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

std::u32string ToNumpyString(const std::string& text) {
  std::u32string points;
  for (const char character : text) {
    const auto byte = static_cast<uint8_t>(character);
    const int ones = std::countl_one(byte);
    if (ones != 1 || points.empty()) points += U'\0';
    points.back() = (points.back() << 6U) | (byte & (0x7FU >> ones));
  }
  // Whatever is malformed does not survive the way back.
  std::string again;
  for (const char32_t point : points) AppendUtf8(point > kLastCodePoint ? 0 : point, again);
  if (again != text || text.ends_with('\0')) {
    Fail(Status::kUnsupportedData, "a .npy file cannot hold the string {:?}; write .pb", text);
  }
  return points;
}

}  // namespace radeonml::cli
