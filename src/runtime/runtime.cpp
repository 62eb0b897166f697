#include "runtime/runtime.h"

#include <algorithm>

#include "base/parallel.h"

namespace radeonml::runtime {

Kernels Runtime::Load(const CompiledKernels& kernels) {
  std::unique_lock lock(loaded_mutex_);
  std::vector<std::shared_ptr<const executable::Binary>> missing;
  for (const auto& kernel : kernels) {
    if (loaded_.contains(kernel->binary) || std::ranges::count(missing, kernel->binary) > 0)
      continue;
    missing.push_back(kernel->binary);
  }
  if (!missing.empty()) {
    std::erase_if(loaded_, [](const auto& entry) { return entry.first.expired(); });
    lock.unlock();  // Other models go on meanwhile.
    std::vector<Kernels> fresh(missing.size());
    ParallelFor(
        missing.size(), [&](size_t i) { fresh[i] = device_.Load(*missing[i]); },
        device_.info().threads);
    lock.lock();
    for (size_t i = 0; i < missing.size(); ++i) loaded_.emplace(missing[i], std::move(fresh[i]));
  }
  Kernels loaded;
  loaded.reserve(kernels.size());
  for (const auto& kernel : kernels) {
    loaded.push_back(loaded_.find(kernel->binary)->second.at(kernel->entry_point));
  }
  return loaded;
}

std::shared_ptr<ReadBack> Runtime::TakeReadBack() {
  pending_.Sweep();
  const std::scoped_lock lock(read_backs_mutex_);
  const auto free =
      std::ranges::find_if(read_backs_, [](const auto& ring) { return ring.use_count() == 1; });
  if (free != read_backs_.end()) return *free;
  // Many at a time, so that a steady frame allocates nothing however its runs overlap.
  constexpr size_t kCount = 64;
  const auto page = device_.AllocateReadBack(kCount * ReadBack::Bytes(1));
  for (size_t i = 0; i < kCount; ++i) {
    read_backs_.push_back(std::make_shared<ReadBack>(page, i * ReadBack::Bytes(1), 1));
  }
  return read_backs_.back();
}

}  // namespace radeonml::runtime
