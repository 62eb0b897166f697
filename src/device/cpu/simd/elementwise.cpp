// The vector operations of programs. Whatever has none here is computed by `ApplyByElement`.

#include "device/cpu/simd/targets.h"
// The order matters: the first includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/cpu/simd/elementwise.cpp"
#include <hwy/foreach_target.h>

#include <bit>

#include "device/cpu/simd/blocks-inl.h"
#include "device/cpu/simd/maths-inl.h"

HWY_BEFORE_NAMESPACE();
namespace radeonml::device::cpu::HWY_NAMESPACE {
namespace {

using Form = code::Function::Form;

// Each makes a routine of an expression of the vectors `a`, `b` and `c`. A lambda must name its
// instruction set itself.
#define RML_ROUTINE(...) [](const Call& call) HWY_ATTR { __VA_ARGS__; }
#define RML_UNARY(Out, In, ...) \
  RML_ROUTINE(Map<Out, In>(call, [](auto a) HWY_ATTR { return __VA_ARGS__; }))
#define RML_BINARY(Out, In, ...) \
  RML_ROUTINE(Map<Out, In, In>(call, [](auto a, auto b) HWY_ATTR { return __VA_ARGS__; }))
#define RML_WHERE(operands, value, holds)                                       \
  RML_ROUTINE(MapWhere<operands>(                                               \
      call, [](Vector a, [[maybe_unused]] Vector b) HWY_ATTR { return value; }, \
      [](Vector a, [[maybe_unused]] Vector b) HWY_ATTR { return holds; }))

/// The tag for as many lanes of `T` as `V` has.
template <typename T, typename V>
using Like = hn::Rebind<T, hn::DFromV<V>>;

template <typename T, typename V>
HWY_INLINE auto Promoted(V v) {
  return hn::PromoteTo(Like<T, V>(), v);
}
template <typename T, typename V>
HWY_INLINE auto Truncated(V v) {
  return hn::TruncateTo(Like<T, V>(), v);
}

/// 1 or 0, for a mask of lanes like those of `v`.
template <typename V, typename M>
HWY_INLINE auto Truth(V /*v*/, M mask) {
  const hn::RebindToUnsigned<hn::DFromV<V>> d;
  const auto ones = hn::IfThenElseZero(hn::RebindMask(d, mask), hn::Set(d, 1));
  if constexpr (sizeof(hn::TFromV<V>) == 8) {
    return Truncated<uint32_t>(ones);
  } else {
    return ones;
  }
}

template <typename T>
void Select(const Call& call) {
  Map<T, uint32_t, T, T>(call, [](auto condition, auto a, auto b) HWY_ATTR {
    if constexpr (sizeof(T) == 8) {
      return hn::IfThenElse(hn::Eq(Promoted<T>(condition), hn::Zero(hn::DFromV<decltype(a)>())), b,
                            a);
    } else {
      return hn::IfThenElse(hn::Eq(condition, hn::Zero(Words())), b, a);
    }
  });
}

template <typename... In>
void AddClamp(const Call& call) {
  const Vector low = hn::Set(Floats(), ReadElement<float>(call.operands[sizeof...(In)].data));
  const Vector high = hn::Set(Floats(), ReadElement<float>(call.operands[sizeof...(In) + 1].data));
  Map<float, In...>(call, [low, high](Vector sum, auto... terms) HWY_ATTR {
    ((sum = hn::Add(sum, terms)), ...);
    return Clamped(sum, low, high);
  });
}

void Quantize(const Call& call) {
  const Vector low = hn::Set(Floats(), ReadElement<float>(call.operands[3].data));
  const Vector high = hn::Set(Floats(), ReadElement<float>(call.operands[4].data));
  Map<int32_t, float, float, float>(
      call, [low, high](Vector x, Vector scale, Vector zero) HWY_ATTR {
        const Vector steps = Clamped(hn::Add(hn::Round(hn::Div(x, scale)), zero), low, high);
        return hn::ConvertTo(Ints(), hn::IfThenZeroElse(hn::IsNaN(steps), steps));
      });
}

void Dequantize(const Call& call) {
  Map<float, int32_t, int32_t, float>(call, [](auto steps, auto zero, Vector scale) HWY_ATTR {
    return hn::Mul(hn::ConvertTo(Floats(), hn::Sub(steps, zero)), scale);
  });
}

int64_t FloorQuotient(int64_t a, int64_t b) {
  if (b > 0 && std::has_single_bit(static_cast<uint64_t>(b)))
    return a >> std::countr_zero(static_cast<uint64_t>(b));
  if (b > 0) return a / b - (a % b < 0 ? 1 : 0);
  return ApplyBinary(Op::kDiv, DType::kIndex, Scalar::FromInt(a), Scalar::FromInt(b)).AsInt();
}

int64_t FloorRemainder(int64_t a, int64_t b) {
  return b == 0 ? 0
                : static_cast<int64_t>(static_cast<uint64_t>(a) -
                                       static_cast<uint64_t>(FloorQuotient(a, b)) * b);
}

template <typename T>
Routine Reduction(const code::Function& function) {
  constexpr auto kAdd = [](auto a, auto b) HWY_ATTR { return hn::Add(a, b); };
  constexpr auto kMax = [](auto a, auto b) HWY_ATTR { return Greater(a, b); };
  constexpr auto kMin = [](auto a, auto b) HWY_ATTR { return Lesser(a, b); };
  using Limits = std::numeric_limits<T>;
  if constexpr (hwy::IsFloat<T>()) {
    if (function.form == Form::kDotRows) {
      return RML_ROUTINE(ReduceRows<T>(
          call, 0, [](auto sum, auto a, auto b) HWY_ATTR { return hn::MulAdd(a, b, sum); },
          decltype(kAdd)()));
    }
  }
  static constexpr T kHighest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T kLowest = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
#define RML_REDUCE(identity, combine)                                                \
  RML_ROUTINE(ReduceRows<T>(                                                         \
      call, identity,                                                                \
      [](auto part, auto a, auto) HWY_ATTR { return decltype(combine)()(part, a); }, \
      decltype(combine)()))
  switch (function.op) {
    case Op::kAdd: return RML_REDUCE(0, kAdd);
    case Op::kMax: return RML_REDUCE(kLowest, kMax);
    case Op::kMin: return RML_REDUCE(kHighest, kMin);
    default: return nullptr;
  }
#undef RML_REDUCE
}

/// What all types of lanes have.
template <typename T>
Routine Arithmetic(const code::Function& function) {
  // Integers wrap, so their sign makes no difference to these.
  using Bits = std::conditional_t<hwy::IsFloat<T>(), T, hwy::MakeUnsigned<T>>;
  if (function.form == Form::kReduceRows || function.form == Form::kDotRows)
    return Reduction<T>(function);
  if (function.form == Form::kMulAdd) {
    return RML_ROUTINE(Map<Bits, Bits, Bits, Bits>(
        call, [](auto a, auto b, auto c) HWY_ATTR { return hn::MulAdd(a, b, c); }));
  }
  switch (function.op) {
    case Op::kAdd: return RML_BINARY(Bits, Bits, hn::Add(a, b));
    case Op::kSub: return RML_BINARY(Bits, Bits, hn::Sub(a, b));
    case Op::kMul: return RML_BINARY(Bits, Bits, hn::Mul(a, b));
    case Op::kMin: return RML_BINARY(T, T, Lesser(a, b));
    case Op::kMax: return RML_BINARY(T, T, Greater(a, b));
    case Op::kEqual: return RML_BINARY(uint32_t, Bits, Truth(a, hn::Eq(a, b)));
    case Op::kLess: return RML_BINARY(uint32_t, T, Truth(a, hn::Lt(a, b)));
    case Op::kLessEqual: return RML_BINARY(uint32_t, T, Truth(a, hn::Le(a, b)));
    default: return nullptr;
  }
}

template <typename V, typename Shift>
HWY_INLINE V Shifted(V a, V b, Shift shift) {
  const V last = hn::Set(hn::DFromV<V>(), 8 * sizeof(hn::TFromV<V>) - 1);
  return hn::IfThenZeroElse(hn::Gt(b, last), shift(a, hn::And(b, last)));
}

template <typename T>
Routine Bitwise(Op op) {
  switch (op) {
    case Op::kAnd: return RML_BINARY(T, T, hn::And(a, b));
    case Op::kOr: return RML_BINARY(T, T, hn::Or(a, b));
    case Op::kXor: return RML_BINARY(T, T, hn::Xor(a, b));
    case Op::kShl:
      return RML_BINARY(T, T, Shifted(a, b, [](auto x, auto y) HWY_ATTR { return hn::Shl(x, y); }));
    case Op::kShr:
      return RML_BINARY(T, T, Shifted(a, b, [](auto x, auto y) HWY_ATTR { return hn::Shr(x, y); }));
    default: return nullptr;
  }
}

template <typename T>
Routine OfIntegers(const code::Function& function) {
  // Only unsigned integers are shifted as vectors.
  const bool is_shift = function.op == Op::kShl || function.op == Op::kShr;
  const Routine routine = Arithmetic<T>(function);
  if (routine != nullptr || function.form != Form::kPlain || (is_shift && hwy::IsSigned<T>()))
    return routine;
  return Bitwise<hwy::MakeUnsigned<T>>(function.op);
}

Routine OfFloats(const code::Function& function) {
  constexpr float kLargestAngle = 39000;
  if (function.form != Form::kPlain) return Arithmetic<float>(function);
  switch (function.op) {
    case Op::kDiv: return RML_BINARY(float, float, hn::Div(a, b));
    case Op::kNeg: return RML_UNARY(float, float, hn::Neg(a));
    case Op::kAbs: return RML_UNARY(float, float, hn::Abs(a));
    case Op::kIsNan: return RML_UNARY(uint32_t, float, Truth(a, hn::IsNaN(a)));
    case Op::kFloor: return RML_UNARY(float, float, hn::CopySign(hn::Floor(a), a));
    case Op::kCeil: return RML_UNARY(float, float, hn::CopySign(hn::Ceil(a), a));
    case Op::kRound: return RML_UNARY(float, float, hn::CopySign(hn::Round(a), a));
    case Op::kSqrt: return RML_UNARY(float, float, hn::Sqrt(a));
    case Op::kExp: return RML_UNARY(float, float, Exponential(a));
    case Op::kLog: return RML_UNARY(float, float, Logarithm(a));
    case Op::kErf: return RML_UNARY(float, float, Erf(a));
    case Op::kTanh:
      return RML_UNARY(float, float, hn::IfThenElse(hn::IsNaN(a), a, hn::Tanh(Floats(), a)));
    case Op::kExpm1: return RML_WHERE(1, hn::CopySign(hn::Expm1(Floats(), a), a), IsBelow(a, 88));
    case Op::kLog1p:
      return RML_WHERE(1, hn::Log1p(Floats(), a),
                       hn::And(hn::Ge(a, hn::Zero(Floats())), IsBelow(a, 1e30F)));
    case Op::kSin: return RML_WHERE(1, Sine(a), IsBelow(hn::Abs(a), kLargestAngle));
    case Op::kCos: return RML_WHERE(1, hn::Cos(Floats(), a), IsBelow(hn::Abs(a), kLargestAngle));
    case Op::kPow: return RML_WHERE(2, Power(a, b), hn::And(hn::IsFinite(a), hn::IsFinite(b)));
    default: return Arithmetic<float>(function);
  }
}

Routine Conversion(DType from, DType to) {
  if (from == DType::kFloat32 && to == DType::kInt32) {
    return RML_UNARY(int32_t, float, hn::ConvertTo(Ints(), hn::IfThenZeroElse(hn::IsNaN(a), a)));
  }
  if (from == DType::kFloat32 && to == DType::kInt64) {
    return RML_ROUTINE(MapElements<int64_t, float>(call, [](float a, float) {
      return std::abs(a) < 0x1p62F
                 ? static_cast<int64_t>(a)
                 : Convert(Scalar::FromFloat(a), DType::kFloat32, DType::kInt64).AsInt();
    }));
  }
  if (from == DType::kFloat32 && to == DType::kFloat64)
    return RML_UNARY(double, float, Promoted<double>(a));
  if (to != DType::kFloat32) return nullptr;
  switch (from) {
    case DType::kInt32: return RML_UNARY(float, int32_t, hn::ConvertTo(Floats(), a));
    case DType::kUInt32:
      return RML_ROUTINE(MapElements<float, uint32_t>(
          call, [](uint32_t a, uint32_t) { return static_cast<float>(a); }));
    case DType::kInt64:
      return RML_ROUTINE(MapElements<float, int64_t>(
          call, [](int64_t a, int64_t) { return static_cast<float>(a); }));
    case DType::kFloat64:
      return RML_UNARY(float, double, hn::DemoteTo(Like<float, decltype(a)>(), a));
    default: return nullptr;
  }
}

Routine Widening(DType from) {
  switch (from) {
    case DType::kBool:
      return RML_UNARY(uint32_t, uint8_t, hn::Min(Promoted<uint32_t>(a), hn::Set(Words(), 1)));
    case DType::kUInt8: return RML_UNARY(uint32_t, uint8_t, Promoted<uint32_t>(a));
    case DType::kInt8: return RML_UNARY(int32_t, int8_t, Promoted<int32_t>(a));
    case DType::kUInt16: return RML_UNARY(uint32_t, uint16_t, Promoted<uint32_t>(a));
    case DType::kInt16: return RML_UNARY(int32_t, int16_t, Promoted<int32_t>(a));
    case DType::kFloat16: return RML_UNARY(float, uint16_t, FromFloat16(a));
    case DType::kBFloat16: return RML_UNARY(float, uint16_t, FromBFloat16(a));
    case DType::kUInt32: return RML_UNARY(uint64_t, uint32_t, Promoted<uint64_t>(a));
    default: return RML_UNARY(int64_t, int32_t, Promoted<int64_t>(a));
  }
}

Routine Narrowing(DType to) {
  if (to == DType::kFloat16) return RML_UNARY(uint16_t, float, ToFloat16(a));
  if (to == DType::kBFloat16) return RML_UNARY(uint16_t, float, ToBFloat16(a));
  switch (BitWidth(to)) {
    case 8: return RML_UNARY(uint8_t, uint32_t, Truncated<uint8_t>(a));
    case 16: return RML_UNARY(uint16_t, uint32_t, Truncated<uint16_t>(a));
    default: return RML_UNARY(uint32_t, uint64_t, Truncated<uint32_t>(a));
  }
}

Routine Copying(DType dtype) {
  switch (BitWidth(dtype)) {
    case 8: return RML_UNARY(uint8_t, uint8_t, a);
    case 16: return RML_UNARY(uint16_t, uint16_t, a);
    case 32: return RML_UNARY(uint32_t, uint32_t, a);
    default: return RML_UNARY(uint64_t, uint64_t, a);
  }
}

Routine Find(const code::Function& function) {
  switch (function.form) {
    case Form::kCopy: return Copying(function.to);
    case Form::kSelect: return BitWidth(function.to) == 64 ? Select<uint64_t> : Select<uint32_t>;
    case Form::kWiden: return Widening(function.from);
    case Form::kNarrow: return Narrowing(function.to);
    case Form::kSigmoid: return RML_UNARY(float, float, Sigmoid(a));
    case Form::kQuantize: return Quantize;
    case Form::kDequantize: return Dequantize;
    case Form::kAddClamp: return AddClamp<float, float>;
    case Form::kAddAddClamp: return AddClamp<float, float, float>;
    default: break;
  }
  if (function.op == Op::kCast) return Conversion(function.from, function.to);
  switch (function.from) {
    case DType::kFloat32: return OfFloats(function);
    case DType::kFloat64:
      if (function.op == Op::kDiv) return RML_BINARY(double, double, hn::Div(a, b));
      return Arithmetic<double>(function);
    case DType::kInt32: return OfIntegers<int32_t>(function);
    case DType::kUInt32: return OfIntegers<uint32_t>(function);
    case DType::kInt64: return OfIntegers<int64_t>(function);
    case DType::kUInt64: return OfIntegers<uint64_t>(function);
    default:  // Of an index, only these two differ from those of an int64.
      if (function.op == Op::kDiv)
        return RML_ROUTINE(MapElements<int64_t, int64_t>(call, FloorQuotient));
      return RML_ROUTINE(MapElements<int64_t, int64_t>(call, FloorRemainder));
  }
}

#undef RML_WHERE
#undef RML_BINARY
#undef RML_UNARY
#undef RML_ROUTINE

std::array<float, 2> Exponentials(const float* row, int64_t count, float* terms) {
  const auto inside = [&](int64_t at) HWY_ATTR {
    return hn::FirstN(Floats(), std::min<int64_t>(kWidth, count - at));
  };
  float greatest = -kInfinity;
  const code::Function max{Form::kReduceRows, Op::kMax};
  Reduction<float>(max)({&max,
                         1,
                         count,
                         reinterpret_cast<std::byte*>(&greatest),
                         0,
                         {{{reinterpret_cast<const std::byte*>(row)}}}});
  Vector total = hn::Zero(Floats());
  for (int64_t at = 0; at < count; at += kWidth) {
    const Vector term =
        Exponential(hn::Sub(hn::LoadU(Floats(), row + at), hn::Set(Floats(), greatest)));
    hn::StoreU(term, Floats(), terms + at);
    total = hn::Add(total, hn::IfThenElseZero(inside(at), term));
  }
  return {greatest, hn::ReduceSum(Floats(), total)};
}

void Add(Simd& simd) {
  simd.lanes = kWidth;
  simd.find = Find;
  simd.exponentials = Exponentials;
}

}  // namespace
}  // namespace radeonml::device::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace radeonml::device::cpu {

HWY_EXPORT(Add);

void AddElementwise(int64_t target, Simd& simd) {
  ForTarget(target, HWY_DISPATCH_TABLE(Add))(simd);
}

}  // namespace radeonml::device::cpu
#endif
