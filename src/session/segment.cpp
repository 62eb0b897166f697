#include "session/segment.h"

#include <utility>

#include "compile/link.h"

namespace radeonml::session {

Segment::Segment(compile::Segment planned, const graph::CheckedModel& model)
    : compile::Segment(std::move(planned)) {
  Relink(model);
}

void Segment::Relink(const graph::CheckedModel& model) {
  if (linked_revision == plan.revision) return;
  compile::Linked linked = Link(plan, &model);
  program = std::make_shared<runtime::Program>(std::move(linked.executable));
  tensors = std::move(linked.tensors);
  linked_revision = plan.revision;
}

bool Segment::Admits(std::span<const Scalar> symbols) {
  if (!program->instance.Resize(program->executable, symbols)) return false;
  auto size = program->executable.exports.begin();
  for (runtime::DeviceValue& output : outputs) {
    output.ForEach([&](runtime::DeviceTensor& tensor) {
      for (int64_t& dim : tensor.dims) dim = instance()[*size++].AsInt();
    });
  }
  return true;
}

}  // namespace radeonml::session
