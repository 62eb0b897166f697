#include "session/execution.h"

#include <utility>

#include "ir/interpreter.h"

namespace radeonml::session {
namespace {

/// Of a loop that waits in each. More recordings would only drive each other out of the cache.
constexpr size_t kMostRecordedTrips = 256;

}  // namespace

Execution::~Execution() {
  bindings_.inputs.clear();
  bindings_.outputs.clear();
  arena_.EndRun();
}

bool Execution::Visit(const Segment& segment, std::span<const Scalar> symbols, size_t times,
                      std::optional<HostTensor>& value) {
  const std::vector<compile::Step>& steps = segment.plan.steps;
  if (request_.is_timed && times == 1) seconds_.emplace_back(steps.size());
  if (segment.is_last()) {
    outputs_.Bind(request_.signature, segment.outputs, request_.outputs, bindings_.outputs, list_);
  }
  arena_.Reserve(*segment.program, &list_);
  if (segment.program->executable.reads_run_number && !std::exchange(is_counted_, true))
    arena_.CountRun(list_);
  size_t first = 0;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].kernel) continue;
    Encode(segment, std::exchange(first, i + 1), i);
    list_.Wait();
    Interpret(segment, steps[i], symbols);
  }
  Encode(segment, first, steps.size());

  if (segment.jump) arena_.Swap(segment.jump->swaps);
  const bool is_full = segment.jump && list_.is_blocking() && list_.size() >= kMostCommands;
  if (!segment.read && !segment.call && !is_full) return true;
  if (is_full || times > kMostRecordedTrips) list_.ExpectNoReplay();
  list_.Wait();
  if (segment.read) value = Read(segment, segment.read->place);
  if (segment.call) Call(segment, *segment.call);
  return true;
}

void Execution::Call(const Segment& segment, const Segment::Call& call) const {
  std::vector<HostTensor> inputs;
  inputs.reserve(call.inputs.size());
  for (const Segment::Place& input : call.inputs) inputs.push_back(Read(segment, input));
  for (size_t i = 0; const HostTensor& result : call.function(std::move(inputs))) {
    Write(segment, call.outputs[i++].address, result);
  }
}

void Execution::Encode(const Segment& segment, size_t first, size_t end) {
  arena_.Encode(segment.program, bindings_, list_, first, end);
  if (!request_.is_timed) return;
  std::vector<double> seconds;
  list_.Wait(&seconds);
  // The list may begin with the per-size dispatches, which do not count. So this goes from its end.
  for (size_t i = end; segment.visit < seconds_.size() && i-- > first;) {
    if (segment.instance().Skips(segment.program->executable.dispatches[i])) continue;
    seconds_[segment.visit][i] += seconds.back();
    seconds.pop_back();
  }
}

void Execution::Interpret(const Segment& segment, const compile::Step& step,
                          std::span<const Scalar> symbols) const {
  ir::Valuation sizes(symbols);
  ir::Bindings operands;
  for (const ir::Tensor& operand : step.Operands()) {
    operands.emplace(operand.serial(), Read(segment, {operand.dtype(), sizes(operand.shape()),
                                                      segment.AddressOf(operand)}));
  }
  const ir::Tensor& result = step.group.result;
  Write(segment, segment.AddressOf(result),
        ir::Interpret({&result, 1}, std::move(operands), std::move(sizes)).front());
}

HostTensor Execution::Read(const Segment& segment, const Segment::Place& place) const {
  std::vector<std::byte> bytes(ByteSize(place.dtype, place.dims));
  if (!bytes.empty()) {
    const auto [buffer, offset] = arena_.Locate(*segment.program, bindings_, place.address);
    buffer->Read(offset, bytes);
  }
  return {place.dtype, place.dims, std::move(bytes)};
}

void Execution::Write(const Segment& segment, const executable::Address& address,
                      const HostTensor& value) const {
  if (value.bytes().empty()) return;
  const auto [buffer, offset] = arena_.Locate(*segment.program, bindings_, address);
  buffer->Write(offset, value.bytes());
}

}  // namespace radeonml::session
