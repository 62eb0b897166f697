// Packs that a kernel can copy without looking at them.

#include <algorithm>

#include "codegen/emitter.h"
#include "codegen/spelling.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using ir::Expr;
using ir::Op;

bool AreZeros(Emitter::Lanes lanes) {
  return std::ranges::all_of(lanes,
                             [](const Expr& x) { return x.IsLiteral() && x->value.bits == 0; });
}

/// Whether all lanes choose by one condition, and may leave the other side uncomputed.
bool ChooseTogether(Emitter::Lanes lanes) {
  return std::ranges::all_of(lanes, [&](const Expr& x) {
    const bool is_choice = x.op() == Op::kIf || (x.op() == Op::kSelect && !ir::Raises(x));
    return is_choice && x.arg(0).Is(lanes.front().arg(0));
  });
}

}  // namespace

std::optional<Emitter::Pack> Emitter::OctetOf(Lanes lanes) const {
  const Expr& first = lanes.front();
  if (first.op() != Op::kLoad || first.dtype() != DType::kFloat16) return std::nullopt;
  const Expr offset = shop_.layouts.Offset(first);
  for (int lane = 0; const Expr& load : lanes) {
    const bool is_next = load.op() == Op::kLoad && load->tensor == first->tensor &&
                         shop_.layouts.Offset(load).Is(offset + lane++);
    if (!is_next) return std::nullopt;
  }
  const std::optional<Pack> octet = PackOf(offset, DType::kFloat16, kOctet);
  return octet && octet->lane == 0 ? octet : std::nullopt;
}

bool Emitter::MayCopy(Lanes lanes) const {
  return OctetOf(lanes) ||
         (ChooseTogether(lanes) && (MayCopy(Arms(lanes, 1)) || MayCopy(Arms(lanes, 2))));
}

void Emitter::FillPack(std::string_view name, Lanes lanes) {
  if (AreZeros(lanes)) return;
  if (const std::optional<Pack> octet = OctetOf(lanes)) {
    for (const Expr& load : lanes) CheckIndices(load);
    const std::string position = Operand(octet->position);
    Line("{}.source = address_of({}) + u64({}({})) * 16;", name,
         shop_.arguments.PointerTo(ir::Tensor(lanes.front()->tensor)), UnsignedIndex(), position);
  } else if (MayCopy(lanes)) {
    Block(fmt::format("if ({})", Operand(lanes.front().arg(0))),
          [&] { FillPack(name, Arms(lanes, 1)); });
    if (!AreZeros(Arms(lanes, 2))) Block("else", [&] { FillPack(name, Arms(lanes, 2)); });
  } else {
    FillArray(name, lanes);
    Line("{}.is_computed = true;", name);
  }
}

}  // namespace radeonml::codegen
