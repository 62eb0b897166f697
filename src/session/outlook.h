#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "ir/interpreter.h"
#include "runtime/arena.h"
#include "session/walk.h"

namespace radeonml::session {

/// What a run comes to, as far as that is known without data.
struct Outlook {
  /// Of each output; none for one that data decides, or that is not a tensor.
  std::vector<std::optional<Dims>> output_dims;
  /// The first reason why the run cannot be left to the device, if any.
  std::optional<ir::NodeError> hosts_part;
  bool stops_early = false;  ///< Whether it ends before the run does.
  size_t dispatches = 0;
  bool sets_words = false;
  std::set<std::string> schedules;
  std::unordered_set<Digest> constants;
  size_t constant_bytes = 0;
  size_t scratch_bytes = 0;
};

/// Makes an outlook from a walk that runs nothing, and stops at the first read.
class Lookout final : public Visitor {
 public:
  /// With an arena, it also allocates the memory of the segments.
  Lookout(const graph::CheckedModel& model, const Signature& signature, runtime::Arena* arena);
  Lookout(const Lookout&) = delete;
  Lookout& operator=(const Lookout&) = delete;
  ~Lookout() override;

  bool Visit(const Segment& segment, std::span<const Scalar> symbols, size_t times,
             std::optional<HostTensor>& value) override;
  Outlook Finish(const Walker& walker);

 private:
  void NoteSteps(const Segment& segment);

  const graph::CheckedModel& model_;
  const Signature& signature_;
  runtime::Arena* arena_;
  Outlook outlook_;
  size_t jumps_ = 0;
};

}  // namespace radeonml::session
