#include "codegen/cpu/arithmetic.h"

namespace radeonml::codegen::cpu {
namespace {

using namespace executable::cpu;
using Form = Function::Form;

bool IsNarrow(DType dtype) { return dtype != DType::kIndex && BitWidth(dtype) < 32; }

ValueId EmitInteger(Assembler& assembler, int64_t value) {
  return EmitLiteral(assembler, DType::kInt32, Scalar::FromInt(value));
}

ValueId EmitIntegerCast(Assembler& assembler, DType from, DType to, ValueId a) {
  if (LaneBytes(from) < LaneBytes(to)) {
    return assembler.Compute({Form::kWiden, Op::kLiteral, LaneType(from), DType::kInt64}, {a}, 8);
  }
  if (LaneBytes(from) > LaneBytes(to)) {
    a = assembler.Compute({Form::kNarrow, Op::kLiteral, DType::kInt64, DType::kInt32}, {a}, 4);
  }
  const bool fits = from == DType::kBool || (from == DType::kUInt8 && BitWidth(to) > 8);
  return fits ? a : EmitFit(assembler, to, a);
}

ValueId EmitCast(Assembler& assembler, DType from, DType to, ValueId a) {
  const DType lanes = LaneType(from);
  if (to == DType::kBool) {
    const ValueId zero = EmitLiteral(assembler, lanes, {});
    return EmitUnary(assembler, Op::kNot, to, to,
                     EmitBinary(assembler, Op::kEqual, lanes, a, zero));
  }
  if (!IsFloat(from) && !IsFloat(to)) return EmitIntegerCast(assembler, from, to, a);
  if (lanes == LaneType(to)) return EmitFit(assembler, to, a);
  if (!IsFloat(from) && IsNarrow(from) && IsNarrow(to)) {
    return EmitFit(assembler, to, EmitCast(assembler, from, DType::kFloat32, a));
  }
  if (lanes == DType::kFloat32 && IsNarrow(to)) {
    a = EmitCast(assembler, lanes, DType::kInt32, a);
    a = EmitBinary(assembler, Op::kMax, DType::kInt32, a,
                   EmitLiteral(assembler, to, Identity(Op::kMax, to)));
    return EmitBinary(assembler, Op::kMin, DType::kInt32, a,
                      EmitLiteral(assembler, to, Identity(Op::kMin, to)));
  }
  return assembler.Compute({Form::kPlain, Op::kCast, lanes, to}, {a}, LaneBytes(to));
}

}  // namespace

Function FunctionOf(Form form, DType dtype, Op op) {
  return {form, op, LaneType(dtype), LaneType(dtype)};
}

ValueId EmitLiteral(Assembler& assembler, DType dtype, Scalar value) {
  const auto bits = static_cast<int64_t>(Encode(LaneType(dtype), value));
  return assembler.Emit({.code = Code::kLiteral, .number = bits}, LaneBytes(dtype));
}

ValueId EmitUnary(Assembler& assembler, Op op, DType from, DType to, ValueId a) {
  if (op == Op::kConvert) return a;
  if (op == Op::kCast) return EmitCast(assembler, from, to, a);
  if (op == Op::kBitcast) return EmitWiden(assembler, to, EmitNarrow(assembler, from, a));
  if (op == Op::kNot) {
    const ValueId ones = from == DType::kBool
                             ? EmitInteger(assembler, 1)
                             : EmitLiteral(assembler, from, Decode(from, ~uint64_t{0}));
    return EmitBinary(assembler, Op::kXor, from, a, ones);
  }
  const ValueId result =
      assembler.Compute({Form::kPlain, op, LaneType(from), LaneType(to)}, {a}, LaneBytes(to));
  return IsFloat(from) ? result : EmitFit(assembler, to, result);
}

ValueId EmitBinary(Assembler& assembler, Op op, DType dtype, ValueId a, ValueId b) {
  const bool is_shift = op == Op::kShl || op == Op::kShr;
  const bool floors = dtype == DType::kIndex && (op == Op::kDiv || op == Op::kRem);
  DType lanes = floors ? dtype : LaneType(dtype);
  if (is_shift && IsNarrow(dtype) && IsUnsigned(dtype)) lanes = DType::kUInt32;
  const DType to = IsComparison(op) ? DType::kInt32 : lanes;
  const ValueId result = assembler.Compute({Form::kPlain, op, lanes, to}, {a, b}, LaneBytes(to));
  const bool may_overflow = IsInteger(dtype) && (op <= Op::kPow || is_shift);
  return may_overflow ? EmitFit(assembler, dtype, result) : result;
}

ValueId EmitWiden(Assembler& assembler, DType dtype, ValueId stored) {
  if (!IsNarrow(dtype)) return stored;
  return assembler.Compute({Form::kWiden, Op::kLiteral, dtype, LaneType(dtype)}, {stored}, 4);
}

ValueId EmitNarrow(Assembler& assembler, DType dtype, ValueId lanes) {
  if (!IsNarrow(dtype)) return lanes;
  return assembler.Compute({Form::kNarrow, Op::kLiteral, LaneType(dtype), dtype}, {lanes},
                           BitWidth(dtype) / 8);
}

ValueId EmitFit(Assembler& assembler, DType dtype, ValueId lanes) {
  return dtype == DType::kBool ? lanes
                               : EmitWiden(assembler, dtype, EmitNarrow(assembler, dtype, lanes));
}

}  // namespace radeonml::codegen::cpu
