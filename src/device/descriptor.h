#pragma once

#include <utility>

namespace radeonml::device {

/// Owns a file descriptor, or is -1.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int owned) : number_(owned) {}
  /// Drivers take over what they import, so they get a copy. Throws unless the caller's is open.
  static Descriptor CopyOf(int callers);

  Descriptor(Descriptor&& other) noexcept : number_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int Release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

}  // namespace radeonml::device
