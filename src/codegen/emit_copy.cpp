// Vectors that a kernel can copy without looking at them.

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "codegen/emitter.h"
#include "codegen/spelling.h"
#include "ir/rounding.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using ir::Expr;

bool IsZero(const Expr& x) { return x.IsLiteral() && x.Value().bits == 0; }

bool ReadsData(const Expr& x) { return x->reads; }

/// Whether all elements branch on one condition, of positions alone. Padding by `Select` may as
/// well.
bool ChooseTogether(Emitter::Elements elements) {
  return std::ranges::all_of(elements, [&](const Expr& x) {
    const bool is_padding = x.op() == Op::kSelect && IsZero(x.arg(2)) && !ir::Raises(x);
    return (x.op() == Op::kIf || is_padding) && x.arg(0).Is(elements.front().arg(0)) &&
           !ReadsData(x.arg(0));
  });
}

}  // namespace

std::optional<Emitter::Vector> Emitter::WholeVectorOf(Elements elements) const {
  const Expr& first = elements.front();
  if (first.op() != Op::kLoad) return std::nullopt;
  const Expr offset = context_.layouts.Offset(first);
  for (int component = 0; const Expr& load : elements) {
    const bool is_next = load.op() == Op::kLoad && load->tensor == first->tensor &&
                         std::ranges::none_of(load->args, ReadsData) &&
                         context_.layouts.Offset(load).Is(offset + component++);
    if (!is_next) return std::nullopt;
  }
  const std::optional<Vector> vector = VectorOf(offset, static_cast<int>(elements.size()));
  return vector && vector->component == 0 ? vector : std::nullopt;
}

bool Emitter::MayCopy(Elements elements) const {
  return WholeVectorOf(elements) ||
         (ChooseTogether(elements) && (MayCopy(Arms(elements, 1)) || MayCopy(Arms(elements, 2))));
}

// An address is worked out whether or not it is used. Without branches, a thread's vectors share
// most of that arithmetic, and the compiler spreads it between the matrix instructions.
void Emitter::FillVector(std::string_view name, Elements elements, const Expr& condition) {
  if (std::ranges::all_of(elements, IsZero)) return;
  if (const std::optional<Vector> vector = WholeVectorOf(elements)) {
    const Operands operands = Emit(std::array{condition, vector->position});
    Line("copy_if({}, {}, address_of({}) + u64({}({})) * 16);", name, operands[0],
         context_.arguments.PointerTo(ir::Tensor(elements.front()->tensor)), UnsignedIndex(),
         operands[1]);
  } else if (MayCopy(elements)) {
    const Expr& choice = elements.front().arg(0);
    FillVector(name, Arms(elements, 1), condition && choice);
    FillVector(name, Arms(elements, 2), condition && !choice);
  } else {
    std::vector<Expr> values(elements.size());
    std::ranges::transform(elements, values.begin(), ir::WithoutFinalRounding);
    Block(fmt::format("if ({})", Operand(condition)),
          [&] { Line("set_vector({}, {});", name, fmt::join(Emit(values), ", ")); });
  }
}

}  // namespace radeonml::codegen
