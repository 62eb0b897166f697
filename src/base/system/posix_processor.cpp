#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "base/system/cgroups.h"
#include "base/system/system.h"

namespace radeonml::system {

namespace {

using CoreSets = std::array<cpu_set_t, 8>;  // Linux supports up to 8,192 cores.

/// Each thread has an affinity of its own, and `taskset` shows the main thread's as the process's.
bool ReadProcessAffinity(CoreSets& sets) {
  return sched_getaffinity(getpid(), sizeof sets, sets.data()) == 0;
}

}  // namespace

std::function<void()> ProcessAffinity() {
  CoreSets sets{};
  if (!ReadProcessAffinity(sets)) return [] {};
  return [sets] { sched_setaffinity(0, sizeof sets, sets.data()); };
}

int UsableCores() {
  CoreSets sets{};
  const int cores = ReadProcessAffinity(sets) ? CPU_COUNT_S(sizeof sets, sets.data()) : 1;
  return static_cast<int>(
      std::min<double>(cores, std::ceil(ReadCgroupLimits("/").cores.value_or(cores))));
}

uint64_t UsableMemoryBytes() {
  return std::min(PhysicalMemoryBytes(), ReadCgroupLimits("/").memory_bytes.value_or(UINT64_MAX));
}

std::string ProcessorName() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "";
}

void PreferLargePages(void* memory, size_t bytes) noexcept {
  constexpr uintptr_t kLargePage = 2 << 20;
  const uintptr_t first =
      (reinterpret_cast<uintptr_t>(memory) + kLargePage - 1) & ~(kLargePage - 1);
  const uintptr_t end = (reinterpret_cast<uintptr_t>(memory) + bytes) & ~(kLargePage - 1);
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_HUGEPAGE);
}

}  // namespace radeonml::system
