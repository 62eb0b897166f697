// Between the values that a caller has, and the carriers that the lowering computes with.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compile/signature.h"
#include "graph/graph.h"
#include "ops/carriers.h"
#include "ops/value.h"
#include "runtime/device_value.h"

namespace radeonml::compile {

/// The tensor or the map that is inside all of a type's sequences and optionals.
inline const graph::Type& CoreOf(const graph::Type& type) {
  const graph::Type* core = &type;
  while (core->element && core->kind != graph::Type::Kind::kMap) core = core->element.get();
  return *core;
}

/// Whether a run can have values of this type. A map's values are elements of a byte or more.
bool CanCarry(const graph::Type& type);

/// Makes the inputs of a trace, with a symbol for each size that the model leaves open.
class InputMaker {
 public:
  explicit InputMaker(ops::ComplexTable& complexes) : complexes_(complexes) {}

  ops::Value Make(const graph::Type& type, const Signature::Input& input);
  /// Each size takes a number, even if it is fixed.
  size_t symbol_count() const { return symbols_; }
  /// The tensors of all the values made so far, in order, as they lie in memory.
  const std::vector<ir::Tensor>& tensors() const { return tensors_; }

 private:
  ir::Shape SymbolicShape(const graph::Type& type, const Dims& dims);
  ops::Value MakeInside(const graph::Type& core, const Nested<Dims>& shape);
  ir::Tensor MakeTensor(DType dtype, const ir::Shape& shape);

  ops::ComplexTable& complexes_;
  size_t symbols_ = 0;
  std::map<std::string, std::vector<ir::Size>> named_;
  std::vector<ir::Tensor> tensors_;
};

/// The structure and the types of an output, and shapes that have only their ranks. Appends its
/// tensors to `tensors`, as they are to lie in memory.
runtime::DeviceValue LayOutOutput(const graph::Type& type, const ops::Value& value,
                                  const ops::ComplexTable& complexes,
                                  std::vector<ir::Tensor>& tensors);

/// The rows of `grown` along `axis`, from `first` on, as they are to lie in a stack.
ir::Tensor RowsFrom(const ir::Tensor& grown, int axis, const ir::Size& first);
/// From one row to the next, in the stack of a tensor that grows along `axis`.
size_t RowBytes(DType dtype, const Dims& dims, int axis);

}  // namespace radeonml::compile
