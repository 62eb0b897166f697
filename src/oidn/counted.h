#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

namespace radeonml::oidn {

/// An object behind a handle. It starts with the caller's reference.
class Counted {
 public:
  Counted() = default;
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() = default;

  void Retain() { ++references_; }
  /// Returns whether that was the last reference. The caller then deletes the object.
  bool Drop() { return --references_ == 0; }

 private:
  std::atomic<size_t> references_ = 1;
};

struct Releaser {
  void operator()(Counted* object) const {
    if (object->Drop()) delete object;
  }
};

template <typename T>
using Reference = std::unique_ptr<T, Releaser>;

template <typename T>
Reference<T> Retained(T& object) {
  object.Retain();
  return Reference<T>(&object);
}

}  // namespace radeonml::oidn
