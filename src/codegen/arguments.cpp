#include "codegen/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "codegen/spelling.h"
#include "ir/guards.h"

namespace radeonml::codegen {
namespace {

/// The margin is for the threads of a last workgroup or tile that lie past the end.
constexpr double kLargestNarrow = (int64_t{1} << 31) - (1 << 20);

}  // namespace

std::string Arguments::Uniform(const ir::Expr& expr) {
  const DType dtype = ComputeType(expr.dtype());
  if (dtype == DType::kIndex) NoteIndex(expr);
  // A template's own counters have 32 bits, so a wide kernel's literals must widen their products.
  if (expr.IsLiteral()) {
    return Spell(dtype == DType::kIndex && wide_ ? DType::kInt64 : dtype, expr.Value());
  }
  const bool is_long = dtype == DType::kIndex ? wide_ : BitWidth(dtype) == 64;
  const bool is_bool = dtype == DType::kBool;
  const std::string operand = Add(expr.id(), 'n',
                                  {.type = std::string(is_bool ? "u32" : ValueType(dtype)),
                                   .size = is_long ? 8U : 4U,
                                   .value = expr});
  return is_bool ? fmt::format("({} != 0u)", operand) : operand;
}

// Granlund and Montgomery's division by an invariant integer.
std::string Arguments::Reciprocal(const ir::Expr& divisor) {
  NoteIndex(divisor);
  const auto wide = [](const ir::Expr& x) { return ir::Cast(x, DType::kUInt64); };
  const ir::Expr d = Clamp(wide(divisor), 1, uint64_t{1} << 31U);
  const ir::Expr shift({.op = Op::kBitWidth, .dtype = DType::kUInt64, .args = {d - 1}});
  const ir::Expr excess = ir::Binary(Op::kShl, ir::Literal(DType::kUInt64, 1), shift) - d;
  const ir::Expr multiplier = ir::Binary(Op::kShl, excess, 32) / d + 1;
  const std::string first = Add(divisor.id(), 'm', {.type = "u32", .size = 4, .value = multiplier});
  return first + ", " + Add(divisor.id(), 's', {.type = "u32", .size = 4, .value = shift});
}

std::string Arguments::PointerTo(const ir::Tensor& tensor) {
  // Some drivers multiply an index by the size of an element in 32 bits.
  if (!operands_.contains({'t', tensor.serial()})) NoteMagnitude(Amount(tensor.Bytes()));
  return Add(
      tensor.serial(), 't',
      {.type = fmt::format("{}_p", StoredType(tensor.dtype())), .size = 8, .pointee = tensor});
}

std::string Arguments::FaultWord() {
  return Add({}, 'w', {.type = "u32_p", .size = 8, .pointee = ir::Tensor()}) + ".v[0]";
}

std::string Arguments::OriginNumber(ir::Origin origin) {
  return Add(origin, 'o', {.type = "u32", .size = 4, .value = ir::Literal(DType::kUInt32, origin)});
}

std::string Arguments::Add(const Key& key, char prefix, Member member) {
  const auto [operand, is_new] = operands_.try_emplace({prefix, key});
  if (is_new) {
    member.name = fmt::format("{}{}", prefix, members_.size());
    operand->second = "P." + member.name;
    members_.push_back(std::move(member));
  }
  return operand->second;
}

void Arguments::NoteIndex(const ir::Expr& index) {
  if (wide_ || needs_wide_ || !noted_.insert(index.id()).second) return;
  if (index->range.high > kLargestNarrow) NoteMagnitude(bounds_.Upper(index));
  if (index->range.low < -kLargestNarrow) NoteMagnitude(-bounds_.Lower(index));
}

void Arguments::NoteMagnitude(const ir::Expr& magnitude) {
  needs_wide_ = needs_wide_ || (!wide_ && Holds(magnitude > kLargestNarrow));
}

Kernel Arguments::Complete(const std::string& body) const {
  std::vector<Member> members = members_;
  std::ranges::stable_sort(members, std::greater{}, &Member::size);  // So that none needs padding.
  Kernel kernel;
  std::string declarations;
  size_t offset = 0;
  for (const Member& member : members) {
    declarations +=
        fmt::format("{}{} {};", declarations.empty() ? "" : " ", member.type, member.name);
    if (member.pointee) {
      kernel.pointers.push_back({offset, *member.pointee});
    } else {
      kernel.uniforms.push_back({offset, member.size, member.value});
    }
    offset += member.size;
  }
  kernel.source = {.text = fmt::format("#define idx {}\nARGUMENTS({})\n{}", wide_ ? "i64" : "i32",
                                       declarations, body),
                   .argument_bytes = offset};
  return kernel;
}

}  // namespace radeonml::codegen
