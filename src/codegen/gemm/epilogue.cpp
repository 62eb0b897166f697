// The epilogue: all that is fused after a GEMM, and the store of its result.

#include <span>
#include <vector>

#include "codegen/gemm/writer.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using namespace ir;

constexpr int kLongestUnrolled = 32;  // In lines.

enum class Part : uint8_t { kValues, kStore, kBoth };

void Guarded(Emitter& emitter, const Expr& condition, const std::function<void()>& body) {
  if (condition.Is(Bool(true))) return body();
  if (!condition.IsLiteral()) {
    emitter.Block(fmt::format("if ({})", emitter.Emit(condition)), body);
  }
}

/// Computes or stores `width` neighbouring elements of the result.
void Write(const GemmWriter& writer, Emitter& emitter, Part part, int width) {
  const Gemm& gemm = writer.gemm;
  const passes::Gemm& definition = gemm.definition;
  const Expr position =
      emitter.Named(writer.config.n / width, part == Part::kBoth ? "n_vec4" : "n_vec");
  const Index variables =
      definition.batch.Joined(definition.n)
          .Joined({definition.accumulators.begin(), definition.accumulators.end()});
  const auto result = [](size_t i) { return fmt::format("result[{}]", i); };
  std::vector<Expr> values(width);
  std::vector<Index> places(width);
  std::vector<Expr> guards(width);
  for (int i = 0; i < width; ++i) {
    const Expr column = writer.tile * writer.config.n + position * width + i;
    Index operands = gemm.Batch(writer.batch).Joined(gemm.Columns(column));
    for (int row = 0; const Expr& sum : definition.accumulators) {
      operands.push_back(emitter.Named(sum.dtype(), fmt::format("sum[{}]", row++ * width + i)));
    }
    Rewriter substitute = Substitution(variables, operands);
    values[i] = part == Part::kStore ? emitter.Named(gemm.group.result.dtype(), result(i))
                                     : substitute(gemm.group.value);
    places[i] = substitute(gemm.group.at);
    guards[i] = substitute(gemm.group.guard) && column < gemm.n;
  }

  const size_t together = guards.front().Is(guards.back()) ? width : 1;
  for (size_t first = 0; first < values.size(); first += together) {
    const std::span some = std::span(values).subspan(first, together);
    Guarded(emitter, guards[first], [&] {
      if (part != Part::kValues) {
        return emitter.Store(gemm.group.result, std::span(places).subspan(first, together), some);
      }
      for (size_t i = first; const std::string& operand : emitter.Emit(some)) {
        emitter.Line("{} = {};", result(i++), operand);
      }
    });
  }
}

int Fill(GemmWriter& writer, std::string_view slot, Part part, int width) {
  return writer.Fill(slot, [&](Emitter& emitter) { Write(writer, emitter, part, width); });
}

}  // namespace

void FillEpilogue(GemmWriter& writer) {
  const bool is_long = Fill(writer, "epilogue", Part::kBoth, kVec4) > kLongestUnrolled;
  writer.text.Set("unroll_epilogue", is_long ? "NO_UNROLL" : "UNROLL")
      .Set("unroll_items", is_long || writer.target.is_software ? "NO_UNROLL" : "UNROLL");
}

void FillEpilogueInTwo(GemmWriter& writer, int width) {
  const bool is_long =
      Fill(writer, "epilogue_values", Part::kValues, width) > kLongestUnrolled * width / 2;
  Fill(writer, "epilogue_store", Part::kStore, width);
  writer.text.Set("Result", ValueType(writer.gemm.group.result.dtype()))
      .Set("epilogue_is_long", is_long)
      .Set("unroll_epilogue", is_long ? "NO_UNROLL" : "UNROLL");
}

}  // namespace radeonml::codegen
