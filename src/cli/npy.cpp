#include "cli/npy.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include <bit>
#include <cstring>
#include "base/error.h"
#include "cli/files.h"

namespace radeonml::cli {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

struct TypeCode {
  std::string_view code;
  DType dtype;
};

constexpr auto kTypeCodes = std::to_array<TypeCode>({
    {"b1", DType::kBool},
    {"i1", DType::kInt8},
    {"i2", DType::kInt16},
    {"i4", DType::kInt32},
    {"i8", DType::kInt64},
    {"u1", DType::kUInt8},
    {"u2", DType::kUInt16},
    {"u4", DType::kUInt32},
    {"u8", DType::kUInt64},
    {"f2", DType::kFloat16},
    {"f4", DType::kFloat32},
    {"f8", DType::kFloat64},
    {"c8", DType::kComplex64},
    {"c16", DType::kComplex128},
});

struct Header {
  DType dtype = DType::kUndefined;
  int64_t width = 0;  ///< Bytes per element.
  int64_t unit = 0;   ///< Bytes per number or character within an element.
  bool big_endian = false;
  bool fortran_order = false;
  Dims dims;
};

std::string_view Take(std::string_view& rest, size_t count) {
  if (rest.size() < count) Fail(Status::kBadParameter, "the file ends inside its header");
  return std::exchange(rest, rest.substr(count)).substr(0, count);
}

void Skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// What follows a key of the header, which is a Python dictionary.
std::string_view ValueOf(std::string_view header, std::string_view key) {
  const size_t at = header.find(key);
  if (at == std::string_view::npos) Fail(Status::kBadParameter, "the header has no '{}'", key);
  header.remove_prefix(at + key.size());
  Skip(header, "'\"");
  Skip(header, ": ");
  return header;
}

Dims ParseShape(std::string_view text) {
  const auto malformed = [] { Fail(Status::kBadParameter, "the header's shape is malformed"); };
  if (!text.starts_with('(')) malformed();
  Dims dims;
  for (Skip(text, "( "); !text.starts_with(')'); Skip(text, "L, ")) {  // Python 2 wrote "3L".
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), dims.emplace_back());
    if (error != std::errc{} || dims.back() < 0) malformed();
    text.remove_prefix(end - text.data());
  }
  return dims;
}

Header ParseType(std::string_view type) {
  std::string_view code = type;
  Skip(code, "<>|=");
  if (const auto known = std::ranges::find(kTypeCodes, code, &TypeCode::code);
      known != kTypeCodes.end()) {
    const int64_t width = BitWidth(known->dtype) / 8;
    return {known->dtype, width, code.starts_with('c') ? width / 2 : width};
  }
  if (code.starts_with('S') || code.starts_with('U')) {
    const int64_t unit = code.starts_with('U') ? 4 : 1;
    int32_t length = 0;
    const char* end = code.data() + code.size();
    if (std::from_chars(code.data() + 1, end, length).ptr == end && length > 0) {
      return {DType::kString, length * unit, unit};
    }
  }
  Fail(Status::kBadParameter, "NumPy's type '{}' is not a type of ONNX", type);
}

Header ParseHeader(std::string_view text) {
  std::string_view type = ValueOf(text, "descr");
  if (type.starts_with('[')) Fail(Status::kBadParameter, "a structured array is not a tensor");
  Skip(type, "'\"");
  type = type.substr(0, type.find_first_of("'\""));
  Header header = ParseType(type);
  header.big_endian = type.starts_with('>');
  header.fortran_order = ValueOf(text, "fortran_order").starts_with("True");
  header.dims = ParseShape(ValueOf(text, "shape"));
  return header;
}

std::string_view TakeHeader(std::string_view& rest) {
  if (!rest.starts_with(kMagic)) Fail(Status::kBadParameter, "it is not a .npy file");
  const int version = static_cast<uint8_t>(Take(rest, kMagic.size() + 2)[kMagic.size()]);
  if (version < 1 || version > 3) {
    Fail(Status::kBadParameter, "version {} of the .npy format is unknown", version);
  }
  size_t length = 0;
  for (int shift = 0; const char byte : Take(rest, version == 1 ? 2 : 4)) {
    length |= size_t{static_cast<uint8_t>(byte)} << std::exchange(shift, shift + 8);
  }
  return Take(rest, length);
}

void SwapBytes(int64_t unit, std::vector<std::byte>& bytes) {
  for (auto at = bytes.begin(); at != bytes.end(); at += unit) std::reverse(at, at + unit);
}

std::vector<std::byte> ToRowMajor(const Header& header, std::span<const std::byte> columns) {
  const int64_t width = header.width;
  const int64_t count = ElementCount(header.dims);
  std::vector<std::byte> rows(columns.size());
  for (int64_t from = 0; from < count; ++from) {
    int64_t to = 0;
    for (int64_t rest = from; const int64_t size : header.dims) {
      to = to * size + rest % size;
      rest /= size;
    }
    std::ranges::copy(columns.subspan(from * width, width), rows.begin() + to * width);
  }
  return rows;
}

constexpr uint32_t kLastCodePoint = 0x10FFFF;

void AppendUtf8(uint32_t point, std::string& text) {
  if (point > kLastCodePoint) Fail(Status::kBadParameter, "{:#x} is not a character", point);
  const uint32_t tail = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  text += static_cast<char>((tail == 0 ? 0 : 0xFF80U >> tail) | (point >> (6 * tail)));
  for (uint32_t i = tail; i-- > 0;) text += static_cast<char>(0x80U | ((point >> (6 * i)) & 0x3FU));
}

/// NumPy pads all strings of an array with zeros to one width. A character takes `unit` bytes: one
/// for type S, and four for type U, whose UTF-32 code points are converted to UTF-8.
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

/// Throws if `text` is not UTF-8, or ends in a zero, which NumPy would take for padding.
std::u32string ToNumpyString(const std::string& text) {
  std::u32string points;
  for (const char character : text) {
    const auto byte = static_cast<uint8_t>(character);
    const int ones = std::countl_one(byte);
    if (ones != 1 || points.empty()) points += U'\0';
    points.back() = (points.back() << 6U) | (byte & (0x7FU >> ones));
  }
  // Malformed UTF-8 is detected by converting back and comparing.
  std::string again;
  for (const char32_t point : points) AppendUtf8(point > kLastCodePoint ? 0 : point, again);
  if (again != text || text.ends_with('\0')) {
    Fail(Status::kUnsupportedData, "a .npy file cannot hold the string {:?}; write .pb", text);
  }
  return points;
}

HostTensor ToStrings(const Header& header, std::span<const std::byte> bytes) {
  std::vector<std::string> strings;
  for (; !bytes.empty(); bytes = bytes.subspan(header.width)) {
    strings.push_back(FromNumpyString(bytes.first(header.width), header.unit));
  }
  return {header.dims, std::move(strings)};
}

std::string Assemble(std::string_view type, const Dims& dims, std::span<const std::byte> data) {
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   type, fmt::join(dims, ", "), dims.size() == 1 ? "," : "");
  // The format aligns the data to 64 bytes.
  const int64_t before_header = kMagic.size() + 4;
  header.resize(RoundUp(before_header + header.size() + 1, 64) - before_header, ' ');
  header.back() = '\n';
  std::string contents(kMagic);
  contents += {1, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  contents += header;
  contents.append(reinterpret_cast<const char*>(data.data()), data.size());
  return contents;
}

std::string FormatStrings(const HostTensor& tensor) {
  std::vector<std::u32string> elements;
  size_t length = 1;
  for (const std::string& text : tensor.strings()) {
    length = std::max(length, elements.emplace_back(ToNumpyString(text)).size());
  }
  std::u32string data;
  for (const std::u32string& text : elements) data.append(text).append(length - text.size(), 0);
  return Assemble(fmt::format("<U{}", length), tensor.dims(), std::as_bytes(std::span(data)));
}

}  // namespace

HostTensor ParseNpy(std::string_view contents) {
  const Header header = ParseHeader(TakeHeader(contents));
  const size_t size = CheckedMul(ElementCount(header.dims), header.width);
  if (contents.size() != size) {
    Fail(Status::kBadParameter, "{} takes {} bytes, but the file holds {}",
         Describe(header.dtype, header.dims), size, contents.size());
  }
  const std::span stored = std::as_bytes(std::span(contents));
  std::vector<std::byte> bytes =
      header.fortran_order ? ToRowMajor(header, stored) : std::vector(stored.begin(), stored.end());
  if (header.big_endian) SwapBytes(header.unit, bytes);
  if (header.dtype == DType::kString) return ToStrings(header, bytes);
  return {header.dtype, header.dims, std::move(bytes)};
}

std::string FormatNpy(const HostTensor& tensor) {
  if (tensor.dtype() == DType::kString) return FormatStrings(tensor);
  const auto known = std::ranges::find(kTypeCodes, tensor.dtype(), &TypeCode::dtype);
  if (known == kTypeCodes.end()) {
    Fail(Status::kUnsupportedData, "a .npy file cannot hold {}; write .pb", tensor.dtype());
  }
  const char order = BitWidth(tensor.dtype()) == 8 ? '|' : '<';
  return Assemble(fmt::format("{}{}", order, known->code), tensor.dims(), tensor.bytes());
}

HostTensor ReadNpyFile(const std::filesystem::path& path) {
  const std::string contents = ReadFile(path);
  try {
    return ParseNpy(contents);
  } catch (const Error& error) {
    Fail(error.status(), "{}: {}", path.string(), error.what());
  }
}

void WriteNpyFile(const std::filesystem::path& path, const HostTensor& tensor) {
  ReplaceFile(path, FormatNpy(tensor));
}

}  // namespace radeonml::cli
