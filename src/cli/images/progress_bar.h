#pragma once

#include <cstddef>

#include "cli/output.h"

namespace radeonml::cli {

/// Draws on standard error, if that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(size_t frames);

  /// `done` frames and a fraction of the next.
  void Show(size_t done, double fraction) const;
  /// Makes room for a line of text.
  void Clear() const;

 private:
  size_t frames_;
  bool is_shown_;
  Stopwatch stopwatch_;
};

}  // namespace radeonml::cli
