#include "base/log.h"

#include <atomic>
#include <cstdio>

namespace radeonml {
namespace {

std::atomic<bool>& Enabled() {
  static std::atomic<bool> enabled{true};
  return enabled;
}

}  // namespace

void Log(std::string_view message) noexcept {
  if (!Enabled()) return;
  (void)std::fprintf(stderr, "RadeonML: %.*s\n", static_cast<int>(message.size()), message.data());
}

void SetLoggingEnabled(bool enabled) noexcept { Enabled() = enabled; }

}  // namespace radeonml
