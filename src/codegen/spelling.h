// How the kernel dialect spells types, literals and scalar operations.
#pragma once

#include <string>
#include <string_view>

#include "base/op.h"

namespace radeonml::codegen {

/// How many neighbouring elements move as one: of 32 bits or float16, and of float16 alone.
constexpr int kVec4 = 4;
constexpr int kVec8 = 8;
/// Of the widest access, which is a vec4 of 32 bits or a vec8 of float16.
constexpr int kVectorBytes = 16;

/// The type that values of `dtype` are computed in. Narrow integers are kept wrapped in 32 bits.
/// An index is `idx`, which each kernel defines as i32 or i64.
std::string_view ValueType(DType dtype);
/// The type of an element in memory, and the conversions from and to it.
std::string_view StoredType(DType dtype);
std::string FromStored(DType dtype, std::string_view stored);
std::string ToStored(DType dtype, std::string_view value);
/// Whether four neighbouring elements can move as one.
bool HasVec4(DType dtype);

std::string Spell(DType dtype, Scalar literal);
/// The operands are names or literals, since they may be repeated.
std::string Spell(Op unary, DType from, DType to, std::string_view a);
std::string Spell(Op binary, DType dtype, std::string_view a, std::string_view b);
/// `a * b + c`, in one rounding for floats.
std::string SpellMultiplyAdd(DType dtype, std::string_view a, std::string_view b,
                             std::string_view c);

}  // namespace radeonml::codegen
