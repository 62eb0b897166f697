// The type of this kernel's operands, which is one of those in tensor_core_types.k.
using Operand = ${Operand};
using Vector = VectorOf<Operand>;
#define VECTOR Operand::kCount
