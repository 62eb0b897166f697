#include "device/cpu/kernel.h"

#include <algorithm>
#include <utility>

namespace radeonml::device::cpu {
namespace {

int64_t WantedTasks(double work, int threads) {
  // Handing a task to another thread takes about as long as a tenth of this.
  constexpr double kLeastWork = 100'000;
  constexpr double kTasksForThread = 4;
  return threads == 1
             ? 1
             : static_cast<int64_t>(std::clamp(work / kLeastWork, 1.0, kTasksForThread * threads));
}

}  // namespace

Kernel::Kernel(std::shared_ptr<const code::Kernel> definition, const Simd& routines)
    : code(std::move(definition)), simd(routines) {
  for (const code::Program& program : code->programs) {
    register_bytes = std::max(register_bytes, evaluators.emplace_back(program, simd).bytes());
  }
}

Launch::Launch(const Command& command, int threads)
    : kernel_(static_cast<const Kernel&>(*command.kernel)),
      simd_(kernel_.simd),
      arguments_(command.arguments.data()),
      threads_(threads),
      wanted_tasks_(WantedTasks(command.work, threads)),
      workspace_bytes_(
          RoundUp(static_cast<int64_t>(kernel_.register_bytes), code::kLanes * sizeof(float))) {}

}  // namespace radeonml::device::cpu
