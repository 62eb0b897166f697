#include "api/guard.h"

#include <exception>
#include <new>
#include <string>

#include "base/escape.h"
#include "base/log.h"
#include "base/system/system.h"

namespace radeonml::api {
namespace {

constexpr const char* kOutOfHostMemory = "out of host memory";
/// Catches a `struct_size` that was never set, before it is used as a length.
constexpr size_t kMaxStructSize = 4096;

[[maybe_unused]] const bool kStaysLoaded = (system::StayLoaded(), true);

struct ThreadState {
  std::string storage;
  const char* message = "";
};

ThreadState& ThisThread() {
  thread_local ThreadState state;
  return state;
}

rml_status Record(rml_status status, const char* function, const char* message,
                  bool logs = true) noexcept {
  ThreadState& state = ThisThread();
  try {
    state.storage =
        EscapeLines(function != nullptr ? fmt::format("{}: {}", function, message) : message);
    state.message = state.storage.c_str();
  } catch (const std::exception&) {
    state.message = kOutOfHostMemory;
  }
  if (!logs) return status;
  // The callback may make a call that fails. Its message must not replace this one.
  std::string own = std::move(state.storage);
  const bool is_stored = state.message != kOutOfHostMemory;
  if (is_stored) state.message = own.c_str();
  Log(LogLevel::kError, state.message);
  state.storage = std::move(own);
  state.message = is_stored ? state.storage.c_str() : kOutOfHostMemory;
  return status;
}

/// The `struct_size` that begins each struct of RadeonML_ext.h.
size_t StructSize(const void* given, std::string_view name) {
  const size_t size = *static_cast<const size_t*>(NotNull(given, name));
  if (size < sizeof size || size > kMaxStructSize) {
    Refuse("{}->struct_size is {}; set it to the size of the struct", name, size);
  }
  return size;
}

}  // namespace

rml_status ToC(Status status) {
  switch (status) {
    case Status::kBadModel: return RML_ERROR_BAD_MODEL;
    case Status::kBadParameter: return RML_ERROR_BAD_PARAMETER;
    case Status::kCancelled: return RML_ERROR_CANCELLED;
    case Status::kDeviceNotFound: return RML_ERROR_DEVICE_NOT_FOUND;
    case Status::kFileNotFound: return RML_ERROR_FILE_NOT_FOUND;
    case Status::kInternal: return RML_ERROR_INTERNAL;
    case Status::kModelNotReady: return RML_ERROR_MODEL_NOT_READY;
    case Status::kNotImplemented: return RML_ERROR_NOT_IMPLEMENTED;
    case Status::kOutOfMemory: return RML_ERROR_OUT_OF_MEMORY;
    case Status::kUnsupportedData: return RML_ERROR_UNSUPPORTED_DATA;
  }
  return RML_ERROR_INTERNAL;
}

rml_status RecordFailure(const char* function) noexcept {
  try {
    throw;
  } catch (const ArgumentError& error) {
    return Record(ToC(error.status()), function, error.what());
  } catch (const ReportedError& error) {
    return Record(ToC(error.status()), nullptr, error.what(), /*logs=*/false);
  } catch (const Error& error) {
    return Record(ToC(error.status()), nullptr, error.what());
  } catch (const std::bad_alloc&) {
    return Record(RML_ERROR_OUT_OF_MEMORY, function, kOutOfHostMemory);
  } catch (const std::length_error&) {
    return Record(RML_ERROR_OUT_OF_MEMORY, function, kOutOfHostMemory);
  } catch (const std::exception& error) {
    return Record(RML_ERROR_INTERNAL, function, error.what());
  } catch (...) {
    return Record(RML_ERROR_INTERNAL, function, "an exception of unknown type");
  }
}

const char* LastError() noexcept { return ThisThread().message; }

void RequireKnownFlags(uint64_t flags, uint64_t known, std::string_view kind) {
  if ((flags & ~known) == 0) return;
  Fail(Status::kNotImplemented, "the {} flags {:#x} are not all known to this library", kind,
       flags);
}

void ReadStruct(const void* given, std::span<std::byte> known, std::string_view name) {
  const std::span bytes(static_cast<const std::byte*>(given), StructSize(given, name));
  if (bytes.size() % alignof(size_t) != 0) {
    Refuse("{}->struct_size is {}, which ends inside a field", name, bytes.size());
  }
  const size_t common = std::min(bytes.size(), known.size());
  if (std::ranges::any_of(bytes.subspan(common), [](std::byte b) { return b != std::byte{}; })) {
    throw ArgumentError(
        Status::kNotImplemented,
        fmt::format("{} sets a field past the {} bytes that this library knows", name, common));
  }
  std::ranges::copy(bytes.first(common), known.begin());
}

void WriteStruct(std::span<const std::byte> known, void* given, std::string_view name) {
  const std::span bytes(static_cast<std::byte*>(given), StructSize(given, name));
  const size_t common = std::min(bytes.size(), known.size());
  std::ranges::copy(known.first(common).subspan(sizeof(size_t)), bytes.begin() + sizeof(size_t));
  std::ranges::fill(bytes.subspan(common), std::byte{});
}

}  // namespace radeonml::api
