#include "session/segment_cache.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace radeonml::session {

std::shared_ptr<Segment> SegmentCache::Find(const Digest& key, std::span<const Scalar> symbols) {
  const auto known = alternatives_.find(key);
  if (known == alternatives_.end()) return nullptr;
  std::vector<Position>& all = known->second;
  const auto found =
      std::ranges::find_if(all, [&](Position entry) { return entry->segment->Admits(symbols); });
  if (found == all.end()) return nullptr;
  std::rotate(all.begin(), found, found + 1);
  entries_.splice(entries_.begin(), entries_, all.front());
  return all.front()->segment;
}

void SegmentCache::Insert(const Digest& key, std::shared_ptr<Segment> segment, uint64_t walk) {
  while (bytes_ + segment->host_bytes > kMostBytes && EvictBefore(walk)) {
  }
  // A run that outgrows the cache keeps its start, through which alone the rest can be found.
  if (bytes_ >= kMostBytes) return;
  std::list<Entry> added = {{key, std::move(segment)}};
  std::vector<Position>& all = alternatives_[key];
  all.insert(all.begin(), added.begin());
  bytes_ += added.front().segment->host_bytes;
  entries_.splice(entries_.begin(), added);
  if (all.size() > kMostAlternatives) Erase(all.back());
}

bool SegmentCache::EvictBefore(uint64_t walk) {
  if (entries_.empty() || entries_.back().segment->last_walk == walk) return false;
  Erase(std::prev(entries_.end()));
  return true;
}

void SegmentCache::Erase(Position entry) {
  const auto all = alternatives_.find(entry->key);
  std::erase(all->second, entry);
  if (all->second.empty()) alternatives_.erase(all);
  bytes_ -= entry->segment->host_bytes;
  entries_.erase(entry);
}

}  // namespace radeonml::session
