// The holes that finish a product's sums and store them.

#include <algorithm>
#include <span>

#include "codegen/product_kernel.h"
#include "codegen/spelling.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using namespace ir;

constexpr int kLongestUnrolledStore = 32;  // In lines.

void Guarded(Emitter& emitter, const Expr& condition, const std::function<void()>& body) {
  if (condition.Is(Bool(true))) return body();
  if (!condition.IsLiteral()) {
    emitter.Block(fmt::format("if ({})", emitter.Emit(condition)), body);
  }
}

}  // namespace

ProductKernel::Quad ProductKernel::BindQuad(Emitter& emitter) const {
  const Expr position = Named(emitter, tiling_.columns / kQuad, "quad");
  const Index variables =
      product_.batch.Joined(product_.columns).Joined({product_.sums.begin(), product_.sums.end()});
  Quad quad;
  for (int lane = 0; lane < kQuad; ++lane) {
    const Expr column = tile_ * tiling_.columns + position * kQuad + lane;
    Index operands = Batch(batch_).Joined(Columns(column));
    for (int i = 0; const Expr& sum : product_.sums) {
      operands.push_back(Named(emitter, sum.dtype(), fmt::format("sum[{}]", i++ * kQuad + lane)));
    }
    Rewriter substitute = Substitution(variables, operands);
    quad.values.push_back(substitute(group_.value));
    quad.places.push_back(substitute(group_.at));
    quad.guards.push_back(substitute(group_.guard) && column < size_.columns);
  }
  return quad;
}

std::string ProductKernel::Store(Step step) const {
  return Hole([&](Emitter& emitter) {
    Quad quad = BindQuad(emitter);
    const auto result = [](size_t lane) { return fmt::format("result[{}]", lane); };
    for (size_t lane = 0; step == Step::kPut && lane < kQuad; ++lane) {
      quad.values[lane] = Named(emitter, group_.result.dtype(), result(lane));
    }
    const size_t together = quad.guards.front().Is(quad.guards.back()) ? kQuad : 1;
    for (size_t first = 0; first < kQuad; first += together) {
      const std::span values = std::span(quad.values).subspan(first, together);
      Guarded(emitter, quad.guards[first], [&] {
        if (step != Step::kFinish) {
          emitter.Store(group_.result, std::span(quad.places).subspan(first, together), values);
          return;
        }
        for (size_t lane = first; const std::string& operand : emitter.Emit(values)) {
          emitter.Line("{} = {};", result(lane++), operand);
        }
      });
    }
  });
}

void ProductKernel::FillStore(Template& text) const {
  const bool is_cut = tiling_.is_mma && tiling_.form != Form::kSlices;
  const std::string store = Store(is_cut ? Step::kFinish : Step::kBoth);
  const auto lines = std::ranges::count(store, '\n');
  if (is_cut) {
    text.Set("finish", store).Set("put", Store(Step::kPut));
    text.Set("Result", ValueType(group_.result.dtype()))
        .Set("finish_is_long", lines > 2 * kLongestUnrolledStore);
  } else {
    text.Set("store", store);
  }
  const int longest = is_cut ? 2 * kLongestUnrolledStore : kLongestUnrolledStore;
  text.Set("unroll_store", lines > longest ? "NO_UNROLL" : "UNROLL");
  text.Set("unroll_items", lines > longest || shop_.target.is_software ? "NO_UNROLL" : "UNROLL");
}

}  // namespace radeonml::codegen
