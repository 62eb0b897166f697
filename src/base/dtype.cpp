#include "base/dtype.h"

#include <array>

namespace radeonml {
namespace {

enum class Kind : uint8_t { kOther, kFloat, kSigned, kUnsigned };

struct Traits {
  std::string_view name;
  int bits;
  Kind kind;
};

const Traits& TraitsOf(DType dtype) {
  using enum Kind;
  static constexpr auto kTraits = std::to_array<Traits>({
      {"undefined", 0, kOther},      {"float32", 32, kFloat},   {"uint8", 8, kUnsigned},
      {"int8", 8, kSigned},          {"uint16", 16, kUnsigned}, {"int16", 16, kSigned},
      {"int32", 32, kSigned},        {"int64", 64, kSigned},    {"string", 0, kOther},
      {"bool", 8, kOther},           {"float16", 16, kFloat},   {"float64", 64, kFloat},
      {"uint32", 32, kUnsigned},     {"uint64", 64, kUnsigned}, {"complex64", 64, kOther},
      {"complex128", 128, kOther},   {"bfloat16", 16, kFloat},  {"float8e4m3fn", 8, kFloat},
      {"float8e4m3fnuz", 8, kFloat}, {"float8e5m2", 8, kFloat}, {"float8e5m2fnuz", 8, kFloat},
      {"uint4", 4, kUnsigned},       {"int4", 4, kSigned},      {"float4e2m1", 4, kFloat},
      {"float8e8m0", 8, kFloat},     {"uint2", 2, kUnsigned},   {"int2", 2, kSigned},
      {"float6e2m3", 6, kFloat},     {"float6e3m2", 6, kFloat}, {"index", 64, kSigned},
  });
  return kTraits.at(static_cast<size_t>(dtype));
}

}  // namespace

std::optional<DType> DTypeFromOnnx(int64_t number) {
  if (number < 1 || number >= static_cast<int64_t>(DType::kIndex)) return std::nullopt;
  return static_cast<DType>(number);
}

std::string_view Name(DType dtype) { return TraitsOf(dtype).name; }
int BitWidth(DType dtype) { return TraitsOf(dtype).bits; }
bool IsFloat(DType dtype) { return TraitsOf(dtype).kind == Kind::kFloat; }
bool IsSigned(DType dtype) { return TraitsOf(dtype).kind == Kind::kSigned; }
bool IsUnsigned(DType dtype) { return TraitsOf(dtype).kind == Kind::kUnsigned; }

bool IsComputable(DType dtype) {
  if (IsFloat(dtype)) return BitWidth(dtype) >= 16;
  return dtype == DType::kBool || (IsInteger(dtype) && BitWidth(dtype) >= 8);
}

}  // namespace radeonml
