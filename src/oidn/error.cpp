#include "oidn/error.h"

#include <new>

#include "cli/handles.h"

namespace radeonml::oidn {
namespace {

Code CodeOf(rml_status status) {
  switch (status) {
    case RML_ERROR_OUT_OF_MEMORY: return Code::kOutOfMemory;
    case RML_ERROR_CANCELLED: return Code::kCancelled;
    case RML_ERROR_DEVICE_NOT_FOUND: return Code::kUnsupportedHardware;
    case RML_ERROR_INTERNAL: return Code::kUnknown;
    default: return Code::kInvalidOperation;
  }
}

}  // namespace

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const cli::LibraryError& error) {
    return {CodeOf(error.status()), error.what()};
  } catch (const std::bad_alloc&) {
    return {Code::kOutOfMemory, "out of host memory"};
  } catch (const std::exception& error) {
    return {Code::kUnknown, error.what()};
  }
}

ErrorSlot& ErrorSlot::OfThisThread() {
  thread_local ErrorSlot slot;
  return slot;
}

void ErrorSlot::Record(const Error& error) {
  if (code_ != Code::kNone) return;
  message_ = error.what();
  code_ = error.code();
}

Code ErrorSlot::Take(const char** message) {
  if (message != nullptr) *message = code_ == Code::kNone ? nullptr : message_.c_str();
  return std::exchange(code_, Code::kNone);
}

}  // namespace radeonml::oidn
