// An application's thread may flush denormals, round upwards, trap on NaN, or read decimal commas.
// Our constants, and those that libonnx parses, must not depend on that.
#pragma once

#include <utility>

#include "base/system/thread_arithmetic.h"
#include "base/system/thread_locale.h"

namespace radeonml::api {

/// The floating-point environment and the C locale of one thread. The destructor puts back those
/// that the constructor found.
class SavedModes {
 public:
  SavedModes() = default;
  ~SavedModes() { Apply(); }
  SavedModes(const SavedModes&) = delete;
  SavedModes& operator=(const SavedModes&) = delete;

  void Apply() const noexcept {
    arithmetic_.Apply();
    locale_.Apply();
  }

 private:
  system::ThreadArithmetic arithmetic_;
  system::ThreadLocale locale_;
};

/// While it lives, this thread has IEEE 754's default arithmetic and the "C" locale.
class StandardModes {
 public:
  StandardModes() : outer_(std::exchange(Innermost(), &callers_)) {
    system::ThreadArithmetic::ApplyDefault();
    system::ThreadLocale::ApplyClassic();
  }
  ~StandardModes() { Innermost() = outer_; }
  StandardModes(const StandardModes&) = delete;
  StandardModes& operator=(const StandardModes&) = delete;

  /// The application's modes, as the innermost call on this thread found them.
  static const SavedModes*& Innermost() {
    thread_local const SavedModes* modes = nullptr;
    return modes;
  }

 private:
  SavedModes callers_;
  const SavedModes* outer_;
};

/// While it lives, this thread has the application's modes again, for a callback.
class CallersModes {
 public:
  CallersModes() {
    if (const SavedModes* modes = StandardModes::Innermost()) modes->Apply();
  }

 private:
  SavedModes ours_;
};

}  // namespace radeonml::api
