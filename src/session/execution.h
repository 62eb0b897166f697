#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/arena.h"
#include "session/outputs.h"
#include "session/walk.h"

namespace radeonml::session {

/// Runs the segments of a walk, each as it comes: it encodes their dispatches, and takes the host's
/// turns. However it ends, the bindings are left empty and the arena is ready for the next run.
class Execution final : public Visitor {
 public:
  /// A blocking run waits for the device once it has encoded so many commands, so that a long loop
  /// needs no more memory than a short one.
  static constexpr size_t kMostCommands = 8192;

  /// As for `Session::Encode`.
  struct Request {
    const Signature& signature;
    std::span<DeviceValue> outputs;
    runtime::CommandList& list;
    bool is_timed;
  };

  Execution(const Request& request, runtime::Arena& arena, runtime::Bindings& bindings,
            Outputs& outputs)
      : request_(request),
        list_(request.list),
        arena_(arena),
        bindings_(bindings),
        outputs_(outputs) {}
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution() override;

  bool Visit(const Segment& segment, std::span<const Scalar> symbols, size_t times,
             std::optional<HostTensor>& value) override;

  /// If it is timed: for each segment that the walk lists, the time of each step.
  const std::vector<std::vector<double>>& seconds() const { return seconds_; }

 private:
  void Encode(const Segment& segment, size_t first, size_t end);
  void Interpret(const Segment& segment, const compile::Step& step,
                 std::span<const Scalar> symbols) const;
  void Call(const Segment& segment, const Segment::Call& call) const;
  HostTensor Read(const Segment& segment, const Segment::Place& place) const;
  void Write(const Segment& segment, const executable::Address& address,
             const HostTensor& value) const;

  Request request_;
  runtime::CommandList& list_;
  runtime::Arena& arena_;
  runtime::Bindings& bindings_;
  Outputs& outputs_;
  bool is_counted_ = false;
  std::vector<std::vector<double>> seconds_;
};

}  // namespace radeonml::session
