#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <unordered_map>
#include <utility>

namespace radeonml {

/// Shared values by hash. When it is full, it drops the one that was used longest ago.
template <typename Value>
class LruCache {
 public:
  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  /// Null if it is absent. Allocates nothing.
  std::shared_ptr<Value> Find(uint64_t key) {
    const auto found = positions_.find(key);
    if (found == positions_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->second;
  }

  /// The key must be absent.
  std::shared_ptr<Value> Insert(uint64_t key, Value value) {
    Entries entry = {{key, std::make_shared<Value>(std::move(value))}};
    positions_.emplace(key, entry.begin());
    entries_.splice(entries_.begin(), entry);
    if (entries_.size() > capacity_) {
      positions_.erase(entries_.back().first);
      entries_.pop_back();
    }
    return entries_.front().second;
  }

 private:
  using Entries = std::list<std::pair<uint64_t, std::shared_ptr<Value>>>;

  size_t capacity_;
  Entries entries_;
  std::unordered_map<uint64_t, typename Entries::iterator> positions_;
};

}  // namespace radeonml
