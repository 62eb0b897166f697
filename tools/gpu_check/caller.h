// Asking programs for JSON, within limits.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "gpu_check/process.h"
#include "gpu_check/report.h"

namespace radeonml::gpu_check {

/// How a call went, in the terms of a result.
struct Verdict {
  std::string_view status = kPassed;
  std::string cause;
};

struct Reply : Verdict {
  Json json;  ///< An object, if the call passed. A measurement may keep one though it has failed.
};

/// Its `errors` end with the end of what was printed.
struct Transcript : Outcome {
  std::string printed;
};

/// Work for a program that prints a line of JSON when it is ready, and then one for each item.
struct Errand {
  size_t count = 0;
  /// For the items from `first` on.
  std::function<Command(size_t first)> command;
  /// Returns whether the process is fit to go on. If not, a new one takes over.
  std::function<bool(size_t item, const Json& line)> take;
  /// The process crashed, hung or ended during this item. A new one takes over from the next.
  std::function<void(size_t item, const std::string& cause)> lose;
};

/// It has failed if a process did not get ready, or crashed or hung after its last item.
struct Progress : Verdict {
  size_t done = 0;  ///< The items that were taken or lost.
};

/// Any thread may use it.
struct Caller {
  Report& report;
  Limits limits;

  /// For programs that compile much in silence, or that share the cores with others.
  Caller Patient() const { return {report, {limits.deadline, 3 * limits.patience}}; }

  /// For a program that prints one object.
  Reply Call(const Command& command) const;
  Progress Run(const Errand& errand) const;
  /// For a program that prints for people.
  Transcript Record(const Command& command) const;
};

}  // namespace radeonml::gpu_check
