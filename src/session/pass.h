#pragma once

#include <optional>
#include <vector>

#include "runtime/arena.h"
#include "session/segment.h"

namespace radeonml::session {

/// Runs the segments of one run, each as it comes: it encodes their dispatches, and takes the
/// host's turns. However it ends, the bindings are left empty and the arena is ready for the next
/// run.
class Pass {
 public:
  /// A blocking run waits for the device once it has encoded so many commands, so that a long loop
  /// needs no more memory than a short one.
  static constexpr size_t kMostCommands = 8192;

  Pass(runtime::Arena& arena, runtime::Bindings& bindings, runtime::CommandList& list)
      : arena_(arena), bindings_(bindings), list_(list) {}
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  ~Pass();

  /// Returns the value that it reads, if any. With `step_seconds`, which has an entry for each
  /// step, the kernels run one at a time and their times are added to it.
  std::optional<HostTensor> Run(const Segment& segment, std::vector<double>* step_seconds);

 private:
  void Encode(const Segment& segment, size_t first, size_t end, std::vector<double>* step_seconds);
  void Interpret(const Segment& segment, const compile::Step& step) const;
  HostTensor Read(const Segment& segment, const executable::Address& address, DType dtype,
                  Dims dims) const;

  runtime::Arena& arena_;
  runtime::Bindings& bindings_;
  runtime::CommandList& list_;
  bool is_counted_ = false;
};

}  // namespace radeonml::session
