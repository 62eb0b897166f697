#include "codegen/cpu/context.h"

#include <utility>

#include "codegen/cpu/listing.h"

namespace radeonml::codegen::cpu {
namespace {

constexpr size_t kWord = sizeof(uint64_t);

}  // namespace

code::Argument Context::Uniform(const ir::Expr& value) {
  const auto [known, is_new] = uniforms_.try_emplace(value.id(), count_);
  if (is_new) kernel_.uniforms.push_back({kWord * count_++, kWord, value});
  return known->second;
}

code::Argument Context::PointerTo(const ir::Tensor& tensor) {
  const auto [known, is_new] = pointers_.try_emplace(tensor.IsNull() ? 0 : tensor.serial(), count_);
  if (is_new) kernel_.pointers.push_back({kWord * count_++, tensor});
  return known->second;
}

code::ProgramId Context::Add(code::Program program) {
  programs_.push_back(std::move(program));
  return static_cast<code::ProgramId>(programs_.size()) - 1;
}

Kernel Context::Complete(code::Kernel::Nest nest, std::string_view schedule) && {
  auto kernel = std::make_shared<code::Kernel>(code::Kernel{std::move(nest), std::move(programs_)});
  kernel_.source = {.text = fmt::format("{} arguments\n{}", count_, Listing(*kernel)),
                    .argument_bytes = kWord * count_,
                    .for_cpu = std::move(kernel)};
  kernel_.schedule = schedule;
  kernel_.groups = 1;  // The device shares the work out, since it knows the threads.
  return std::move(kernel_);
}

}  // namespace radeonml::codegen::cpu
