// Loads and stores.

#include <fmt/ranges.h>

#include <algorithm>

#include "base/digest.h"
#include "codegen/emitter.h"
#include "codegen/spelling.h"
#include "ir/polynomial.h"

namespace radeonml::codegen {
namespace {

constexpr std::string_view kMembers = "xyzw";
constexpr int kWordBytes = 4;

/// How many elements one load can take, the most first.
std::vector<int> LoadWidths(DType dtype) {
  if (IsByte(dtype)) return {kVectorBytes, kWordBytes};
  if (dtype == DType::kFloat16) return {kVec8, kVec4};
  return HasVec4(dtype) ? std::vector{kVec4} : std::vector<int>{};
}

/// The types, in memory and in registers, of the vector that one load brings.
struct VectorType {
  std::string stored;
  std::string type;
  int per_member;
};

VectorType VectorTypeOf(DType dtype, int width, bool in_pairs) {
  if (IsByte(dtype) && width == kWordBytes) return {"u32", "u32", kWordBytes};
  if (width > kVec4) return {"u32x4", "u32x4", width / kVec4};
  if (dtype == DType::kFloat32 && in_pairs) return {"u64x2", "u64x2", 2};
  return {fmt::format("{}x4", StoredType(dtype)), fmt::format("{}x4", ValueType(dtype)), 1};
}

/// The element at position `component` of those that fill a member.
std::string Unpacked(DType dtype, std::string_view word, int component) {
  if (dtype == DType::kFloat32)
    return fmt::format("f32_of_bits(u32({} >> {}))", word, 32 * component);
  if (dtype == DType::kUInt8) return fmt::format("{} >> {} & 0xffu", word, 8 * component);
  if (dtype == DType::kInt8) return fmt::format("i32({} << {}) >> 24", word, 24 - 8 * component);
  return fmt::format("{}_f16({})", component == 0 ? "low" : "high", word);
}

}  // namespace

using ir::Expr;

std::optional<Emitter::Vector> Emitter::VectorOf(const Expr& offset, int width) {
  const int64_t constant = ir::Polynomial::Of(offset).constant;
  const int64_t component = (constant % width + width) % width;
  if (ir::KnownDivisor(offset - component) % width != 0) return std::nullopt;
  return Vector{(offset - component) / width, width, static_cast<int>(component)};
}

/// The widest first.
std::vector<Emitter::Vector> Emitter::VectorsOf(const Expr& load) const {
  const Expr offset = context_.layouts.Offset(load);
  std::vector<Vector> vectors;
  for (const int width : LoadWidths(load.dtype())) {
    if (const std::optional<Vector> vector = VectorOf(offset, width)) vectors.push_back(*vector);
  }
  return vectors;
}

Digest Emitter::KeyOf(const Expr& load, const Vector& vector) {
  return Digester().Add(load->tensor->serial).Add(vector.position.id()).Add(vector.width).Finish();
}

void Emitter::BindAddress(const ir::Tensor& tensor, std::string_view address) {
  pointers_[tensor.serial()] = fmt::format("{}_p({})", StoredType(tensor.dtype()), address);
}

std::string Emitter::Pointer(const ir::Tensor& tensor) {
  const auto bound = pointers_.find(tensor.serial());
  return bound != pointers_.end() ? bound->second : context_.arguments.PointerTo(tensor);
}

std::string Emitter::Address(const ir::Tensor& tensor, const Expr& position, int bytes) {
  const std::string at = Operand(position);
  return fmt::format("address_of({}) + u64(i64({}) * {})", Pointer(tensor), at, bytes);
}

std::string Emitter::AddressOf(const Expr& load) {
  return Address(ir::Tensor(load->tensor), context_.layouts.Offset(load),
                 BitWidth(load.dtype()) / 8);
}

std::string Emitter::Element(const ir::Tensor& tensor, std::string_view type, int bytes,
                             const Expr& position) {
  ir::Polynomial immediate;
  for (const ir::Term& term : ir::Polynomial::Of(position).terms) {
    const bool is_unrolled =
        std::ranges::count(unrolled_, term.factors.front().id(), &Expr::id) > 0;
    if (is_unrolled && term.factors.size() == 1 && term.coefficient > 0) {
      immediate.terms.push_back(term);
    }
  }
  if (context_.arguments.wide() || !immediate.terms.empty()) {
    const std::string address = Address(tensor, position - immediate.ToExpr(), bytes);
    return fmt::format("{}_p({}).v[i32({})]", type, address, Operand(immediate.ToExpr()));
  }
  const std::string at = Operand(position);
  const std::string pointer = Pointer(tensor);
  if (type == StoredType(tensor.dtype())) return fmt::format("{}.v[{}]", pointer, at);
  return fmt::format("{}_p(address_of({})).v[{}]", type, pointer, at);
}

std::string Emitter::Load(const Expr& load) {
  const ir::Tensor tensor(load->tensor);
  const DType dtype = load.dtype();
  const int bytes = BitWidth(dtype) / 8;
  for (const Expr& index : load->args) {
    if (index->reads) Operand(index);  // Its check counts even if the offset does not use it.
  }
  for (const Vector& vector :
       scopes_.back().vector_readers.empty() ? std::vector<Vector>{} : VectorsOf(load)) {
    const Digest key = KeyOf(load, vector);
    if (2 * scopes_.back().vector_readers[key] <= vector.width) continue;
    const VectorType vector_type = VectorTypeOf(dtype, vector.width, loads_pairs_);
    if (Known(key) == nullptr) {
      const std::string element =
          Element(tensor, vector_type.stored, bytes * vector.width, vector.position);
      const std::string& name = scopes_.back().operands[key] = NewName();
      Line("{0} {1} = {0}({2});", vector_type.type, name, element);
    }
    std::string member = *Known(key);
    if (vector_type.per_member < vector.width) {
      member += fmt::format(".{}", kMembers[vector.component / vector_type.per_member]);
    }
    if (vector_type.per_member == 1) return member;
    return Let(dtype, Unpacked(dtype, member, vector.component % vector_type.per_member));
  }
  return Let(dtype, FromStored(dtype, Element(tensor, StoredType(dtype), bytes,
                                              context_.layouts.Offset(load))));
}

void Emitter::Store(const ir::Tensor& tensor, std::span<const ir::Index> at, Elements values) {
  const DType dtype = tensor.dtype();
  const int bytes = BitWidth(dtype) / 8;
  const Operands operands = Emit(values);
  std::vector<Expr> offsets;
  for (const ir::Index& index : at) offsets.push_back(context_.layouts.Offset(tensor, index));
  const auto vector_at = [&](size_t first, int width) -> std::optional<Vector> {
    if (first + width > offsets.size()) return std::nullopt;
    for (int component = 1; component < width; ++component) {
      if (!offsets[first + component].Is(offsets[first] + component)) return std::nullopt;
    }
    const std::optional<Vector> vector = VectorOf(offsets[first], width);
    return vector && vector->component == 0 ? vector : std::nullopt;
  };
  // `pack_f16` is sure to round to nearest on a device with matrix units.
  const bool has_vec8 = dtype == DType::kFloat16 && context_.target.capabilities.matrix;

  for (size_t i = 0; i < offsets.size();) {
    if (const std::optional<Vector> vec8 = has_vec8 ? vector_at(i, kVec8) : std::nullopt) {
      Operands pairs;
      for (const size_t end = i + kVec8; i < end; i += 2) {
        pairs.push_back(fmt::format("pack_f16({}, {})", operands[i], operands[i + 1]));
      }
      Line("{} = u32x4({});", Element(tensor, "u32x4", kVectorBytes, vec8->position),
           fmt::join(pairs, ", "));
    } else if (const auto vec4 = HasVec4(dtype) ? vector_at(i, kVec4) : std::nullopt) {
      const std::string type = fmt::format("{}x4", StoredType(dtype));
      std::string value = fmt::format("{}x4({})", ValueType(dtype),
                                      fmt::join(std::span(operands).subspan(i, kVec4), ", "));
      if (bytes < 4) value = fmt::format("{}({})", type, value);
      Line("{} = {};", Element(tensor, type, bytes * kVec4, vec4->position), value);
      i += kVec4;
    } else {
      Line("{} = {};", Element(tensor, StoredType(dtype), bytes, offsets[i]),
           ToStored(dtype, operands[i]));
      ++i;
    }
  }
}

}  // namespace radeonml::codegen
