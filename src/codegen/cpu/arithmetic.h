// The IR's operations on each element type, as vector operations on the few types of lanes.
#pragma once

#include "codegen/cpu/assembler.h"

namespace radeonml::codegen::cpu {

using executable::cpu::ValueId;

executable::cpu::Function FunctionOf(executable::cpu::Function::Form form, DType dtype,
                                     Op op = Op::kLiteral);

ValueId EmitLiteral(Assembler& assembler, DType dtype, Scalar value);
ValueId EmitUnary(Assembler& assembler, Op op, DType from, DType to, ValueId a);
ValueId EmitBinary(Assembler& assembler, Op op, DType dtype, ValueId a, ValueId b);

/// From the bits that a tensor stores to lanes, and back.
ValueId EmitWiden(Assembler& assembler, DType dtype, ValueId stored);
ValueId EmitNarrow(Assembler& assembler, DType dtype, ValueId lanes);
/// Rounds or wraps lanes to the values that `dtype` has.
ValueId EmitFit(Assembler& assembler, DType dtype, ValueId lanes);

}  // namespace radeonml::codegen::cpu
