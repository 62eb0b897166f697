#pragma once

#include <cstddef>
#include <map>
#include <optional>

#include "program/link.h"

namespace cuda_sim {

/// What fresh memory holds: NaN in every floating-point type, and -1 in every integer.
inline constexpr int kPoison = 0xFF;

inline void* Pointer(Address address) { return reinterpret_cast<void*>(address); }
inline Address AddressOf(const void* pointer) { return reinterpret_cast<Address>(pointer); }

/// Address space that is reserved, and out of reach until it is opened.
class Mapping {
 public:
  explicit Mapping(size_t size);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  Range range() const { return range_; }

  // These widen a range to whole pages.
  static void Open(Range range);
  static void Close(Range range);
  static void Discard(Range range);

 private:
  Range range_;
};

/// Opens a range for a scope.
class Opened {
 public:
  explicit Opened(Range range) : range_(range) { Mapping::Open(range); }
  Opened(const Opened&) = delete;
  Opened& operator=(const Opened&) = delete;
  ~Opened() { Mapping::Close(range_); }

 private:
  Range range_;
};

/// Allocations of one kind. An address is never used twice, so a stale one is always caught.
class Heap {
 public:
  /// The host can reach the allocation only if `is_open`.
  Address Allocate(size_t size, bool is_open);
  /// One that is the start of a file.
  Address Share(int file, size_t size);
  void Free(Address address);

  /// The live allocation that holds all of these bytes.
  std::optional<Range> Find(Address address, size_t size) const;
  /// Whether `address` is of this kind, live or not.
  bool Owns(Address address) const { return space_.range().Holds(address, 1); }
  /// Covers all live allocations.
  Range Extent() const;
  size_t bytes_in_use() const { return bytes_in_use_; }

 private:
  Mapping space_{size_t{1} << 40U};
  Address next_ = space_.range().begin;
  std::map<Address, size_t> sizes_;
  size_t bytes_in_use_ = 0;
};

struct Memory {
  Heap device, pinned;
};

}  // namespace cuda_sim
