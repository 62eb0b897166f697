// The rules of the C boundary: arguments are checked, and no exception crosses it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "RadeonML.h"
#include "api/thread_modes.h"
#include "base/arguments.h"
#include "base/fork.h"

namespace radeonml::api {

rml_status ToC(Status status);

/// A failure that the caller has been handed a report of, and that is therefore not logged.
class ReportedError : public Error {
 public:
  using Error::Error;
};

/// Makes the exception in flight this thread's last error, and returns its status.
rml_status RecordFailure(const char* function) noexcept;
const char* LastError() noexcept;

/// Runs the body of a C function.
template <typename Body>
rml_status Guard(const char* function, const Body& body) noexcept {
  try {
    const ForkHazard in_call;
    const StandardModes modes;
    body();
    return RML_OK;
  } catch (...) {
    return RecordFailure(function);
  }
}

/// Deletes a handle, but not in a forked child, where that could wait for ever.
template <typename Handle>
void Release(Handle* handle) noexcept {
  if (!ForkHazard::IsInherited()) delete handle;
}

template <typename T>
T* NotNull(T* pointer, std::string_view name) {
  if (pointer == nullptr) Refuse("{} is NULL", name);
  return pointer;
}

/// An array, which may be NULL if it is empty.
template <typename T>
std::span<T> Array(T* items, size_t count, std::string_view name) {
  return {count == 0 ? items : NotNull(items, name), count};
}

template <typename List>
const typename List::value_type& At(const List& list, size_t index) {
  if (index >= list.size()) Refuse("index is {}, but there are {} entries", index, list.size());
  return list[index];
}

/// Checks and clears an output argument. Call it first, so that any failure leaves NULL there.
template <typename Handle>
Handle& NewHandle(Handle* out, std::string_view name) {
  return *NotNull(out, name) = nullptr;
}

/// `Guard` for a function that stores what `make` returns in `*out`, which is NULL after a failure.
template <typename Handle, typename Make>
rml_status Produce(const char* function, Handle* out, std::string_view name,
                   const Make& make) noexcept {
  return Guard(function, [&] {
    Handle& result = NewHandle(out, name);
    result = make();
  });
}

/// A flag of a later version is refused as not implemented. `kind` says what the flags are of.
void RequireKnownFlags(uint64_t flags, uint64_t known, std::string_view kind);

void ReadStruct(const void* given, std::span<std::byte> known, std::string_view name);
void WriteStruct(std::span<const std::byte> known, void* given, std::string_view name);

/// Copies a caller's struct, which may be of an older or a newer version. Missing fields are 0.
template <typename Struct>
Struct Read(const Struct* given, std::string_view name) {
  Struct known{};
  ReadStruct(given, std::as_writable_bytes(std::span(&known, 1)), name);
  return known;
}

/// The same for an item of an array.
template <typename Struct>
Struct ItemOf(const Struct* array, size_t index, std::string_view name) {
  const size_t offset = index == 0 ? 0 : index * array->struct_size;
  const auto* item = reinterpret_cast<const std::byte*>(array) + offset;
  return Read(reinterpret_cast<const Struct*>(item), name);
}

/// `Read`, where NULL means every default.
template <typename Struct>
Struct ReadOptions(const Struct* given) {
  return given != nullptr ? Read(given, "options") : Struct{};
}

/// Fills a caller's struct of any version, and leaves its `struct_size` as it is.
template <typename Struct>
void Write(const Struct& known, Struct* given, std::string_view name) {
  WriteStruct(std::as_bytes(std::span(&known, 1)), given, name);
}

}  // namespace radeonml::api
