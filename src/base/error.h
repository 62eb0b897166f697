#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace radeonml {

/// Why a call failed. The C boundary maps each to its `rml_status`.
enum class Status : uint8_t {
  kBadModel,
  kBadParameter,
  kCancelled,
  kDeviceNotFound,
  kFileNotFound,
  kInternal,
  kModelNotReady,
  kNotImplemented,
  kOutOfMemory,
  kUnsupportedData,
};

/// What the library throws. The message is written for the user of the library.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

template <typename... Args>
[[noreturn]] void Fail(Status status, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(status, fmt::format(format, std::forward<Args>(args)...));
}

/// States an invariant of our own code. We live in someone else's process, so it never aborts.
inline void Expect(bool holds, const char* invariant) {
  if (!holds) Fail(Status::kInternal, "internal error: expected {}", invariant);
}

}  // namespace radeonml
