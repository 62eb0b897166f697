#include "codegen/generator.h"

#include "base/error.h"
#include "codegen/bodies.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

double Work(const passes::Group& group) {
  const auto count = [](const ir::Index& variables) {
    return static_cast<double>(ir::Extents(variables).Count().value());
  };
  if (group.product) {
    const passes::Product& product = *group.product;
    const double channels = product.attention ? count(product.attention->channels) : 0;
    return 2 * count(product.batch) * count(product.rows) * count(product.window) *
           count(product.depth) * (product.is_of_bytes ? 4 : 1) *
           (count(product.columns) + channels);
  }
  // Such kernels wait for memory, and an element takes as long as this many operations.
  constexpr double kElementCost = 64;
  const double rows = count(ir::UsedBy(ir::OuterReductions(group.value), group.variables));
  const double looping = ir::OuterReductions(group.value).empty() ? count(group.variables) : rows;
  return kElementCost * (count(group.variables) + looping * ir::LoopSteps(group.value));
}

}  // namespace

Kernel Generate(const passes::Group& group, const passes::Layouts& layouts, const Target& target) {
  for (bool wide = target.always_wide;; wide = true) {
    Arguments arguments(wide);
    const Workshop shop{layouts, target, arguments};
    const Body body = group.product ? ProductBody(group, shop) : MapBody(group, shop);
    if (arguments.needs_wide() && !wide) continue;
    if (body.groups > std::numeric_limits<int32_t>::max()) {
      Fail(Status::kOutOfMemory, "a kernel of {} groups is too large to launch", body.groups);
    }
    Kernel kernel = arguments.Complete(body.text);
    kernel.source.threads = body.threads;
    kernel.source.uses_matrix_units = body.matrix_config.has_value();
    kernel.source.needs_full_subgroups = body.needs_full_subgroups;
    kernel.schedule = body.schedule;
    kernel.tile = body.tile;
    kernel.matrix_config = body.matrix_config;
    kernel.groups = static_cast<uint32_t>(body.groups.value());
    kernel.work = Work(group);
    return kernel;
  }
}

bool CanCompute(const ir::Expr& expr, const Target& target) {
  bool uses_float64 = false;
  if (target.capabilities.float64) return true;
  ir::Visit(expr, [&](const ir::Expr& x) {
    uses_float64 |= x.dtype() == DType::kFloat64;
    return !x.IsUniform();  // The host computes the inside of that.
  });
  return !uses_float64;
}

}  // namespace radeonml::codegen
