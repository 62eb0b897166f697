#include "compile/standalone_step.h"

#include "runtime/evaluate.h"

namespace radeonml::compile {

StandaloneStep::StandaloneStep(Compiler& compiler, const passes::FusedGroup& group)
    : compiler_(compiler), arena_(compiler.runtime()), commands_(compiler.runtime()) {
  plan_.steps = {{group}};
  plan_.addresses[group.result.serial()] = {Space::kOutput};
  bindings_.outputs = {{compiler.device().Allocate(ByteSize(group.result))}};
}

device::Buffer& StandaloneStep::AddInput(uint64_t serial, size_t bytes) {
  plan_.addresses[serial] = {Space::kInput, bindings_.inputs.size()};
  bindings_.inputs.push_back({compiler_.device().Allocate(bytes)});
  return *bindings_.inputs.back().buffer;
}

StandaloneStep::Program StandaloneStep::Load(const codegen::Kernel& kernel) {
  plan_.steps.front().kernel = kernel;
  ListConstants(plan_);
  return compiler_.LoadAsPlanned(plan_, arena_);
}

HostTensor StandaloneStep::Evaluate(const Program& program) {
  const ir::Tensor& result = plan_.steps.front().group.result;
  return {result.dtype(), result.shape().dims(),
          runtime::Evaluate(arena_, program, bindings_, commands_)};
}

double StandaloneStep::Seconds(const Program& program) {
  std::vector<double> seconds;
  commands_.Execute({}, [&] {
    arena_.Encode(program, bindings_, commands_);
    commands_.Wait(&seconds);
  });
  return seconds.front();
}

}  // namespace radeonml::compile
