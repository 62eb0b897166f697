#include "compile/boundary.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "ir/guards.h"
#include "ops/carriers.h"
#include "ops/repeater.h"

namespace radeonml::compile {
namespace {

using graph::Type;
using runtime::DeviceTensor;
using runtime::DeviceValue;

bool IsPacked(DType dtype) { return BitWidth(dtype) > 0 && BitWidth(dtype) < 8; }

DeviceTensor LayOutTensor(DType dtype, const ir::Tensor& tensor, const ops::ComplexTable& complexes,
                          std::vector<ir::Tensor>& tensors) {
  Expect(tensor.dtype() == ops::CarrierOf(dtype), "an output in the carrier of its type");
  if (dtype == DType::kComplex128) {
    tensors.push_back(complexes.Bits(tensor));
  } else {
    tensors.push_back(IsPacked(dtype) && !tensor.IsEmpty() ? ops::Packed(tensor, dtype) : tensor);
  }
  return {dtype, Dims(tensor.Rank())};
}

}  // namespace

bool CanCarry(const Type& type) {
  const Type& core = CoreOf(type);
  const bool is_map = core.kind == Type::Kind::kMap;
  const Type& tensor = is_map ? *core.element : core;
  return tensor.kind == Type::Kind::kTensor && ops::CarrierOf(tensor.dtype) != DType::kUndefined &&
         !(is_map && IsPacked(tensor.dtype));
}

ir::Shape InputMaker::SymbolicShape(const Type& type, const Dims& dims) {
  ir::Shape shape;
  for (size_t axis = 0; axis < dims.size(); ++axis, ++symbols_) {
    const bool is_fixed = type.shape && (*type.shape)[axis].size;
    shape.push_back(
        is_fixed ? ir::Size(dims[axis])
                 : ir::Size(ir::Symbol(symbols_, DType::kInt64, Scalar::FromInt(dims[axis]))));
  }
  return shape;
}

ops::Value InputMaker::Make(const Type& type, const Signature::Input& input) {
  if (type.kind != Type::Kind::kTensor) return MakeInside(CoreOf(type), input.shape);
  // Dimensions of one name share their symbol where they are equal. Inside a sequence they never
  // do.
  ir::Shape sizes = SymbolicShape(type, input.shape.tensor());
  for (size_t axis = 0; type.shape && axis < sizes.size(); ++axis) {
    const std::string& name = (*type.shape)[axis].name;
    if (name.empty()) continue;
    std::vector<ir::Size>& earlier = named_[name];
    const auto same = std::ranges::find(earlier, sizes[axis]);
    sizes[axis] = same != earlier.end() ? *same : earlier.emplace_back(sizes[axis]);
  }
  if (!input.growth) return MakeTensor(type.dtype, sizes);
  const int axis = input.growth->axis;
  const ir::Shape row = sizes.Without(axis);
  const ir::Tensor stack = MakeTensor(type.dtype, {sizes[axis], ops::RowStride(type.dtype, row)});
  return ir::Map(sizes, [&](const ir::Index& at) {
    return stack[{at[axis], Flatten(at.Without(axis), row)}];
  });
}

ops::Value InputMaker::MakeInside(const Type& core, const Nested<Dims>& shape) {
  switch (shape.kind()) {
    case Nesting::kTensor: return MakeTensor(core.dtype, SymbolicShape(core, shape.tensor()));
    case Nesting::kMap: {
      const ir::Shape entries = SymbolicShape({}, shape.keys());
      const ir::Tensor keys = MakeTensor(core.dtype, entries);
      const ir::Shape values = SymbolicShape({}, shape.values());
      return ops::Value::Map(
          keys, MakeTensor(core.element->dtype, values.With(values.Rank() - 1, entries[0])));
    }
    case Nesting::kSequence: {
      ops::Values items;
      for (const Nested<Dims>& item : shape.items()) items.push_back(MakeInside(core, item));
      return ops::Value::Sequence(std::move(items));
    }
    default: return {};
  }
}

ir::Tensor InputMaker::MakeTensor(DType dtype, const ir::Shape& shape) {
  if (dtype == DType::kComplex128) {
    return complexes_.Numbered(tensors_.emplace_back(ir::Input(DType::kUInt64, shape.Joined({2}))));
  }
  if (!IsPacked(dtype) || shape.Count() == 0) {
    return tensors_.emplace_back(ir::Input(ops::CarrierOf(dtype), shape));
  }
  const ir::Size bytes = CeilDiv(shape.Count() * BitWidth(dtype), 8);
  return ops::Unpacked(tensors_.emplace_back(ir::Input(DType::kUInt8, {bytes})), dtype, shape);
}

DeviceValue LayOutOutput(const Type& type, const ops::Value& value,
                         const ops::ComplexTable& complexes, std::vector<ir::Tensor>& tensors) {
  const Type& core = CoreOf(type);
  switch (value.kind()) {
    case ops::Value::Kind::kTensor:
      return LayOutTensor(core.dtype, value.tensor(), complexes, tensors);
    case ops::Value::Kind::kMap: {
      Expect(core.kind == Type::Kind::kMap, "a map to have the type of one");
      DeviceTensor keys = LayOutTensor(core.dtype, value.items()[0].tensor(), complexes, tensors);
      return DeviceValue::Map(
          std::move(keys),
          LayOutTensor(core.element->dtype, value.items()[1].tensor(), complexes, tensors));
    }
    case ops::Value::Kind::kSequence: {
      std::vector<DeviceValue> items;
      for (const ops::Value& item : value.items()) {
        items.push_back(LayOutOutput(core, item, complexes, tensors));
      }
      return {Nesting::kSequence, std::move(items)};
    }
    default: return {};
  }
}

ir::Tensor RowsFrom(const ir::Tensor& grown, int axis, const ir::Size& first) {
  const ir::Shape row = grown.shape().Without(axis);
  return ir::Map({grown.Dim(axis) - first, ops::RowStride(grown.dtype(), row)},
                 [&](const ir::Index& at) {
                   return If(at[1] < row.Count(),
                             grown[Unflatten(at[1], row).Inserted(axis, first + at[0])], 0);
                 });
}

size_t RowBytes(DType dtype, const Dims& dims, int axis) {
  int64_t bytes = BitWidth(dtype) / 8;
  for (int other = 0; other < std::ssize(dims); ++other) {
    if (other != axis) bytes = CheckedMul(bytes, dims[other]);
  }
  return RoundUp(bytes, ops::kRowAlignment);
}

}  // namespace radeonml::compile
