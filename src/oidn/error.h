#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "oidn/abi.h"

namespace radeonml::oidn {

class Error : public std::runtime_error {
 public:
  Error(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}
  Code code() const { return code_; }

 private:
  Code code_;
};

template <typename... Args>
[[noreturn]] void Fail(Code code, fmt::format_string<Args...> format, Args&&... args) {
  throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

template <typename T>
T* NotNull(T* pointer, const char* what) {
  if (pointer == nullptr) Fail(Code::kInvalidArgument, "the {} is null", what);
  return pointer;
}

/// The exception in flight, which may be a failure of RadeonML's.
Error CurrentError();

/// Calls `then` even if `first` throws, so that a failure of queued work does not drop the work
/// that follows it. That failure is thrown afterwards.
template <typename First, typename Then>
void Regardless(const First& first, const Then& then) {
  try {
    first();
  } catch (...) {
    then();
    throw;
  }
  then();
}

/// Keeps the first error until it is read.
class ErrorSlot {
 public:
  /// For errors that have no device.
  static ErrorSlot& OfThisThread();

  void Record(const Error& error);
  /// The message lasts until the next error is recorded. `message` may be null.
  Code Take(const char** message);

 private:
  Code code_ = Code::kNone;
  std::string message_;
};

}  // namespace radeonml::oidn
