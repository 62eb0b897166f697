// The rules of the boundary: a call that fails records its error, and returns zero, false or null.
#pragma once

#include <exception>
#include <memory>
#include <mutex>
#include <string_view>

#include "oidn/device.h"
#include "oidn/error.h"

namespace radeonml::oidn {

/// For a call that has no device.
template <typename Body>
auto Guard(const Body& body) -> decltype(body()) {
  try {
    return body();
  } catch (const std::exception&) {
    ErrorSlot::OfThisThread().Record(CurrentError());
    return decltype(body())();
  }
}

/// For a call on a device, a buffer or a filter. It holds the device's lock.
template <typename Object, typename Body>
auto Guard(Object* object, const Body& body) -> decltype(body()) {
  if (object == nullptr) {
    Guard([&] { NotNull(object, "handle"); });
    return decltype(body())();
  }
  Device& device = object->device();
  try {
    const std::scoped_lock lock(device.mutex());
    return body();
  } catch (const std::exception&) {
    device.Report(CurrentError());
    return decltype(body())();
  }
}

template <typename Object>
void RetainHandle(Object* object) {
  Guard([&] { NotNull(object, "handle")->Retain(); });
}

/// The last release waits for queued work, since the caller may then free memory that it shared.
template <typename Object>
void ReleaseHandle(Object* object) {
  if (!Guard([&] { return NotNull(object, "handle")->Drop(); })) return;
  const std::unique_ptr<Object> last(object);
  Guard(object, [&] { object->device().Wait(); });
}

inline std::string_view NameOf(const char* name) { return NotNull(name, "name"); }

}  // namespace radeonml::oidn
