#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "session/context.h"
#include "session/outlook.h"
#include "session/outputs.h"
#include "session/string_store.h"
#include "session/summary.h"
#include "session/walk.h"

namespace radeonml::session {

struct MemoryNeed {
  size_t constant_bytes = 0;
  size_t scratch_bytes = 0;
  /// Of the weights that the session holds now, packed for other sizes.
  size_t unused_bytes = 0;
};

/// Compiles one graph for the sizes that it meets, caches the programs, and encodes their runs.
/// Models and filters are its clients. It serves one thread at a time.
///
/// An error that depends on a size or a value names its node, and leaves the session usable.
class Session {
 public:
  /// The graph takes the float16 that it `bears` wherever the context prefers that.
  Session(std::shared_ptr<Context> context, std::shared_ptr<const graph::CheckedModel> model,
          codegen::Tolerance bears = {});

  // These plan, but compile and allocate nothing. `in_place` says that an output will share its
  // memory with an input.

  /// The shape of each output; none for one that data decides, or that is not a tensor.
  std::vector<std::optional<Dims>> OutputDims(const Signature& signature);
  /// What `Prepare` would allocate in a new session.
  MemoryNeed Memory(const Signature& signature);
  /// Whether the host has a part in a run, beyond starting it, or its loops are too long for one
  /// command list. On the host itself: whether data decides how a run goes on.
  bool NeedsHost(const Signature& signature, bool in_place);
  /// Those of the plan's steps, which `Prepare` may still change.
  std::set<std::string> Schedules(const Signature& signature);

  /// Plans, compiles, uploads and allocates for runs through `list`, as far as is possible without
  /// data.
  void Prepare(const Signature& signature, bool in_place, runtime::CommandList& list);

  /// Adds a run to the list. `inputs` and `outputs` follow the order of the signature, and `inputs`
  /// has each tensor of a sequence or a map in turn. A run that needs the host waits on the list
  /// where it must; if the list is not blocking, it is refused in the name of a node.
  ///
  /// An output that is a tensor with a buffer is the caller's: its type is right, and a shape other
  /// than the result's throws `kBadParameter`. Its buffer may also be an input's. Any other output
  /// is set to a value whose buffers the session owns, and overwrites in a later run unless the
  /// caller still holds it. One that is appended to an input is given as that input's tensor, and
  /// gets the new shape, and a larger buffer if it needs one.
  ///
  /// With `step_seconds` the kernels run one at a time, and it is given the time of each step of
  /// `Summarize`.
  void Encode(const Signature& signature, std::span<const DeviceTensor> inputs,
              std::span<DeviceValue> outputs, runtime::CommandList& list,
              std::vector<double>* step_seconds = nullptr);

  /// The steps of the last run with this signature or, before one, those up to its first read.
  PlanSummary Summarize(const Signature& signature);

  /// Frees the scratch memory, which otherwise stays as large as the largest run has needed.
  void Shrink();

 private:
  struct KnownOutlook {
    Digest start;
    bool is_prepared = false;
    Outlook outlook;
  };

  compile::PlanOptions Options(bool in_order) const;
  /// With `prepares`, it also loads the segments and allocates their memory.
  const Outlook& Look(const Signature& signature, bool in_order, bool prepares);
  void Walk(const Signature& signature, const compile::PlanOptions& options, bool loads,
            Visitor& visitor);
  void Load(Segment& segment);

  std::shared_ptr<Context> context_;
  std::shared_ptr<const graph::CheckedModel> model_;
  codegen::Target target_;
  runtime::Arena arena_;
  StringStore strings_;
  Walker walker_;
  Outputs outputs_;
  runtime::Bindings bindings_;  ///< Empty between runs, and kept for its capacity.
  bool has_warned_of_fallback_ = false;
  std::list<KnownOutlook> outlooks_;  ///< The latest is first.
  /// How the last walk started, with `in_order` left out, if that was a run and came to its end.
  std::optional<Digest> last_run_;
};

}  // namespace radeonml::session
