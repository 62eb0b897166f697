#include "runtime/constants.h"

#include <algorithm>

#include "base/parallel.h"

namespace radeonml::runtime {

Buffers Constants::Upload(std::span<const executable::Constant> constants,
                          const ConstantSource& source) {
  constexpr size_t kWorthAThread = size_t{64} << 10U;
  std::erase_if(buffers_, [](const auto& entry) { return entry.second.expired(); });
  // They are held here alone until all are filled, so that a failure leaves none to be found.
  std::unordered_map<Digest, std::shared_ptr<device::Buffer>> fresh;
  size_t fresh_bytes = 0;
  std::vector<size_t> small;
  std::vector<size_t> large;
  Buffers buffers;
  for (const auto& [digest, bytes] : constants) {
    const std::shared_ptr<device::Buffer> buffer = buffers_[digest].lock();
    if (!buffer && !fresh.contains(digest)) {
      fresh[digest] = device_.Allocate(bytes);
      fresh_bytes += bytes;
      (bytes < kWorthAThread ? small : large).push_back(buffers.size());
    }
    buffers.push_back(buffer ? buffer : fresh.at(digest));
  }
  if (fresh.empty()) return buffers;
  device_.Upload(fresh_bytes, [&](const device::Uploader& upload) {
    const auto fill = [&](size_t i) {
      const bool is_on_host = device_.info().backend == device::Backend::kCpu;
      const std::span<std::byte> room =
          is_on_host ? buffers[i]->HostView() : std::span<std::byte>();
      const HostTensor tensor = source(i, room);
      if (!is_on_host || tensor.bytes().data() != room.data()) upload(*buffers[i], tensor.bytes());
    };
    std::ranges::for_each(small, fill);
    ParallelFor(large.size(), [&](size_t i) { fill(large[i]); }, device_.info().threads);
  });
  for (const auto& [digest, buffer] : fresh) buffers_[digest] = buffer;
  return buffers;
}

size_t Constants::Bytes(const std::unordered_set<Digest>& exceptions) const {
  size_t bytes = 0;
  for (const auto& [digest, weak] : buffers_) {
    const std::shared_ptr<device::Buffer> buffer = weak.lock();
    if (buffer && !exceptions.contains(digest)) bytes += buffer->size();
  }
  return bytes;
}

}  // namespace radeonml::runtime
