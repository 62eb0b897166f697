#include "session/pass.h"

#include <utility>

#include "ir/interpreter.h"

namespace radeonml::session {

Pass::~Pass() {
  bindings_.inputs.clear();
  bindings_.outputs.clear();
  arena_.EndRun();
}

std::optional<HostTensor> Pass::Run(const Segment& segment, std::vector<double>* step_seconds) {
  arena_.Reserve(*segment.program, &list_);
  if (segment.program->executable.reads_run_number && !std::exchange(is_counted_, true))
    arena_.CountRun(list_);
  const std::vector<compile::Step>& steps = segment.plan.steps;
  size_t first = 0;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].kernel) continue;
    Encode(segment, std::exchange(first, i + 1), i, step_seconds);
    list_.Wait();
    Interpret(segment, steps[i]);
  }
  Encode(segment, first, steps.size(), step_seconds);

  if (segment.jump) {
    for (const auto& [state, next] : segment.jump->swaps) arena_.Swap(state, next);
    if (list_.is_blocking() && list_.size() >= kMostCommands) {
      list_.ExpectNoReplay();
      list_.Wait();
    }
  }
  if (!segment.read) return std::nullopt;
  list_.Wait();
  return Read(segment, segment.read->address, segment.read->dtype, segment.read->dims);
}

void Pass::Encode(const Segment& segment, size_t first, size_t end,
                  std::vector<double>* step_seconds) {
  arena_.Encode(segment.program, bindings_, list_, first, end);
  if (step_seconds == nullptr) return;
  // From the back, since any per-size dispatches come first.
  std::vector<double> seconds;
  list_.Wait(&seconds);
  for (size_t i = end; i-- > first;) {
    if (segment.instance().Skips(segment.program->executable.dispatches[i])) continue;
    step_seconds->at(i) += seconds.back();
    seconds.pop_back();
  }
}

void Pass::Interpret(const Segment& segment, const compile::Step& step) const {
  ir::Valuation sizes(segment.instance().symbols());
  ir::Bindings operands;
  for (const ir::Tensor& operand : step.Operands()) {
    operands.emplace(operand.serial(), Read(segment, segment.AddressOf(operand), operand.dtype(),
                                            sizes(operand.shape())));
  }
  const ir::Tensor& result = step.group.result;
  const auto [buffer, offset] =
      arena_.Locate(*segment.program, bindings_, segment.AddressOf(result));
  buffer->Write(offset,
                ir::Interpret({&result, 1}, std::move(operands), std::move(sizes)).front().bytes());
}

HostTensor Pass::Read(const Segment& segment, const executable::Address& address, DType dtype,
                      Dims dims) const {
  std::vector<std::byte> bytes(ByteSize(dtype, dims));
  if (!bytes.empty()) {
    const auto [buffer, offset] = arena_.Locate(*segment.program, bindings_, address);
    buffer->Read(offset, bytes);
  }
  return {dtype, std::move(dims), std::move(bytes)};
}

}  // namespace radeonml::session
