#include "codegen/cpu/generator.h"

#include <utility>

#include "codegen/cpu/families.h"

namespace radeonml::codegen::cpu {

Kernel Generate(const passes::FusedGroup& group, const passes::Layouts& layouts,
                const Target& target) {
  Context context(layouts, target);
  const auto complete = [&](code::Kernel::Nest nest, std::string_view schedule) {
    return std::move(context).Complete(std::move(nest), schedule);
  };
  if (const auto nest = AttentionNest(group, context)) return complete(*nest, "attention");
  if (const auto nest = ConvolutionNest(group, context)) {
    return complete(*nest,
                    nest->method == code::Convolution::Method::kWinograd ? "winograd" : "direct");
  }
  if (const auto nest = GemmNest(group, context)) return complete(*nest, "gemm");
  if (const auto nest = DepthwiseNest(group, context)) return complete(*nest, "depthwise");
  return complete(LoopNest(group, context), "map");
}

}  // namespace radeonml::codegen::cpu
