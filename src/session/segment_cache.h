#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "session/segment.h"

namespace radeonml::session {

/// The segments of one model. A key names a point of a run. Its *alternatives* are the segments
/// that may come next, which differ in their guards. When it is full, the least recently used ones
/// go.
class SegmentCache {
 public:
  /// Of host memory. It may be exceeded by one segment.
  static constexpr size_t kMostBytes = size_t{256} << 20U;
  /// A miss tries them all.
  static constexpr size_t kMostAlternatives = 64;

  /// The alternative that admits the symbols, or null. It allocates nothing for the same ones
  /// again.
  std::shared_ptr<Segment> Find(const Digest& key, std::span<const Scalar> symbols);
  /// Makes room with the segments of earlier walks. If the cache is still full, it adds nothing.
  void Insert(const Digest& key, std::shared_ptr<Segment> segment, uint64_t walk);
  /// Drops the least recently used segment, unless that walk has used it. Returns whether it did.
  bool EvictBefore(uint64_t walk);

  template <typename Function>
  void ForEach(const Function& function) const {
    for (const Entry& entry : entries_) function(*entry.segment);
  }

 private:
  struct Entry {
    Digest key;
    std::shared_ptr<Segment> segment;
  };
  using Position = std::list<Entry>::iterator;

  void Erase(Position entry);

  // In both, the one that was used last is first.
  std::list<Entry> entries_;
  std::unordered_map<Digest, std::vector<Position>> alternatives_;
  size_t bytes_ = 0;
};

}  // namespace radeonml::session
