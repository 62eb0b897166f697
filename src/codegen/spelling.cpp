#include "codegen/spelling.h"

#include <cmath>
#include <limits>

#include "base/error.h"

namespace radeonml::codegen {
namespace {

using fmt::format;

bool IsNarrowInteger(DType dtype) { return IsInteger(dtype) && BitWidth(dtype) < 32; }
std::string_view UnsignedType(DType dtype) { return BitWidth(dtype) == 64 ? "u64" : "u32"; }

/// Brings a result back into the range of a narrow type.
std::string Wrapped(DType dtype, const std::string& value) {
  if (!IsNarrowInteger(dtype)) return value;
  const int spare = 32 - BitWidth(dtype);
  if (IsSigned(dtype)) return format("i32(u32({0}) << {1}) >> {1}", value, spare);
  // Not bare parentheses: to C++, `(u32(u32(x))) & y` casts an address to a function type.
  return format("u32({}) & {:#x}u", value, ~0U >> spare);
}

/// Signed overflow is undefined in CUDA, so integers are added and multiplied as unsigned.
std::string Arithmetic(DType dtype, std::string_view a, char sign, std::string_view b) {
  if (!IsSigned(dtype)) return Wrapped(dtype, format("{} {} {}", a, sign, b));
  return Wrapped(dtype, format("{0}({1}({2}) {3} {1}({4}))", ValueType(dtype), UnsignedType(dtype),
                               a, sign, b));
}

std::string FloatLiteral(DType dtype, double value) {
  // Decimals cannot say NaN or infinity, and compilers may flush a denormal as they parse it.
  if (dtype == DType::kFloat64) {
    if (std::isnormal(value) || value == 0) return format("F64({:#})", value);
    return format("f64_of_bits({:#x}ul)", std::bit_cast<uint64_t>(value));
  }
  const auto single = static_cast<float>(value);
  if (std::isnormal(single) || single == 0) return format("{:#}f", single);
  return format("f32_of_bits({:#x}u)", std::bit_cast<uint32_t>(single));
}

std::string FloatCast(DType from, DType to, std::string_view a) {
  if (to == DType::kFloat16 && from == DType::kFloat64) return format("round_to_f16_f64({})", a);
  const std::string value = format("{}({})", ValueType(to), a);
  if (to == DType::kFloat16) return format("round_to_f16_f32({})", value);
  return to == DType::kBFloat16 ? format("round_to_bf16_f32({})", value) : value;
}

std::string Cast(DType from, DType to, std::string_view a) {
  if (to == DType::kBool) return format("{} != {}", a, Spell(from, Scalar{}));
  if (from == DType::kBool) {
    return format("{} ? {} : {}", a, Spell(to, Convert({1}, from, to)), Spell(to, Scalar{}));
  }
  if (IsFloat(to)) return FloatCast(from, to, a);
  if (!IsFloat(from)) return Wrapped(to, format("{}({})", ValueType(to), a));
  std::string whole = format("{}_from_{}({})", ValueType(to), ValueType(from), a);
  if (!IsNarrowInteger(to)) return whole;
  return format("min_{0}(max_{0}({1}, {2}), {3})", ValueType(to), whole,
                Spell(to, Identity(Op::kMax, to)), Spell(to, Identity(Op::kMin, to)));
}

std::string Bitcast(DType from, DType to, std::string_view a) {
  std::string bits = format("{}({})", UnsignedType(from), a);
  if (from == DType::kFloat16) bits = format("pack_f16(round_to_f16_f32({}), 0.0f)", a);
  if (from == DType::kBFloat16) bits = format("bf16_bits_of_f32({})", a);
  if (from == DType::kFloat32 || from == DType::kFloat64) {
    bits = format("bits_of_{}({})", ValueType(from), a);
  }

  if (to == DType::kFloat16) return format("low_f16({})", bits);
  if (to == DType::kBFloat16) return format("f32_of_bf16_bits({} & 0xffffu)", bits);
  if (to == DType::kBool) return format("{} != 0u", bits);
  if (IsFloat(to)) return format("{}_of_bits({})", ValueType(to), bits);
  return Wrapped(to, format("{}({})", ValueType(to), bits));
}

}  // namespace

std::string_view ValueType(DType dtype) {
  if (dtype == DType::kIndex) return "idx";
  if (dtype == DType::kBool) return "bool";
  if (IsFloat(dtype)) return dtype == DType::kFloat64 ? "f64" : "f32";
  if (IsSigned(dtype)) return dtype == DType::kInt64 ? "i64" : "i32";
  return UnsignedType(dtype);
}

std::string_view StoredType(DType dtype) {
  switch (dtype) {
    case DType::kFloat16: return "f16";
    case DType::kBFloat16:
    case DType::kUInt16: return "u16";
    case DType::kInt16: return "i16";
    case DType::kBool:
    case DType::kUInt8: return "u8";
    case DType::kInt8: return "i8";
    default: return ValueType(dtype);
  }
}

std::string FromStored(DType dtype, std::string_view stored) {
  if (dtype == DType::kBool) return format("u32({}) != 0u", stored);
  if (dtype == DType::kBFloat16) return format("f32_of_bf16_bits(u32({}))", stored);
  return BitWidth(dtype) < 32 ? format("{}({})", ValueType(dtype), stored) : std::string(stored);
}

std::string ToStored(DType dtype, std::string_view value) {
  if (dtype == DType::kBool) return format("u8({} ? 1u : 0u)", value);
  if (dtype == DType::kBFloat16) return format("u16(bf16_bits_of_f32({}))", value);
  return BitWidth(dtype) < 32 ? format("{}({})", StoredType(dtype), value) : std::string(value);
}

bool HasVec4(DType dtype) { return BitWidth(dtype) == 32 || dtype == DType::kFloat16; }

std::string Spell(DType dtype, Scalar literal) {
  if (dtype == DType::kBool) return literal.bits != 0 ? "true" : "false";
  if (IsFloat(dtype)) {
    const std::string text = FloatLiteral(dtype, std::fabs(literal.AsFloat()));
    return std::signbit(literal.AsFloat()) ? format("(-{})", text) : text;
  }
  if (!IsSigned(dtype)) return format("{}{}", literal.bits, BitWidth(dtype) == 64 ? "ul" : "u");
  const int64_t value = literal.AsInt();
  const bool fits = value == static_cast<int32_t>(value);
  const char* suffix = dtype == DType::kInt64 || !fits ? "l" : "";
  if (value >= 0) return format("{}{}", value, suffix);
  // The lowest value has no positive twin to negate.
  const bool is_lowest =
      value == std::numeric_limits<int64_t>::min() || value == std::numeric_limits<int32_t>::min();
  return is_lowest ? format("({0}{1} - 1{1})", value + 1, suffix) : format("({}{})", value, suffix);
}

std::string Spell(Op unary, DType from, DType to, std::string_view a) {
  switch (unary) {
    case Op::kCast: return Cast(from, to, a);
    case Op::kConvert: return std::string(a);
    case Op::kBitcast: return Bitcast(from, to, a);
    case Op::kNeg:
      return IsFloat(to) ? format("-{}", a) : Arithmetic(to, Spell(to, Scalar{}), '-', a);
    case Op::kNot: return to == DType::kBool ? format("!{}", a) : Wrapped(to, format("~{}", a));
    default: return Wrapped(to, format("{}_{}({})", Name(unary), ValueType(from), a));
  }
}

std::string Spell(Op binary, DType dtype, std::string_view a, std::string_view b) {
  const auto infix = [&](std::string_view sign) { return format("{} {} {}", a, sign, b); };
  const bool is_bool = dtype == DType::kBool;
  switch (binary) {
    case Op::kAdd: return Arithmetic(dtype, a, '+', b);
    case Op::kSub: return Arithmetic(dtype, a, '-', b);
    case Op::kMul: return Arithmetic(dtype, a, '*', b);
    case Op::kAnd: return infix(is_bool ? "&&" : "&");
    case Op::kOr: return infix(is_bool ? "||" : "|");
    case Op::kXor: return infix(is_bool ? "!=" : "^");
    case Op::kEqual: return infix("==");
    case Op::kLess: return infix("<");
    case Op::kLessEqual: return infix("<=");
    case Op::kMin:
    case Op::kMax:
      if (is_bool) return infix(binary == Op::kMin ? "&&" : "||");
      if (IsFloat(dtype)) return format("{}_{}({}, {})", Name(binary), ValueType(dtype), a, b);
      return format("{} ? {} : {}", infix(binary == Op::kMin ? "<" : ">"), a, b);
    default: return Wrapped(dtype, format("{}_{}({}, {})", Name(binary), ValueType(dtype), a, b));
  }
}

std::string SpellMultiplyAdd(DType dtype, std::string_view a, std::string_view b,
                             std::string_view c) {
  if (IsFloat(dtype)) return format("fma_{}({}, {}, {})", ValueType(dtype), a, b, c);
  return Arithmetic(dtype, c, '+', format("({})", Arithmetic(dtype, a, '*', b)));
}

}  // namespace radeonml::codegen
