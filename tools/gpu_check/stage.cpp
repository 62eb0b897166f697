#include "gpu_check/stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>

namespace radeonml::gpu_check {

Command Stage::Rml(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), bundle.rml());
  arguments.insert(arguments.end(), {"--device", device.selector});
  return {std::move(arguments), device.variables};
}

std::vector<Workload> Stage::Workloads() const {
  std::vector<Workload> workloads = bundle.Workloads();
  std::erase_if(workloads, [&](const Workload& workload) {
    return options.networks.empty() ? workload.is_small == device.is_gpu
                                    : std::ranges::count(options.networks, workload.name) == 0;
  });
  return workloads;
}

std::vector<std::string> Stage::Precisions() const {
  if (options.precisions.empty()) return {"fp16", "fp32"};
  return options.precisions;
}

Verdict Stage::Admit(const Workload& workload) const {
  if (workload.memory_bytes > device.memory_bytes) {
    return {kSkipped,
            fmt::format("it needs a device of {}", cli::DescribeBytes(workload.memory_bytes))};
  }
  return Clock::now() < caller.limits.deadline ? Verdict() : Verdict{kCut, "out of time"};
}

size_t Stage::Jobs(uint64_t memory_bytes) const {
  if (options.jobs > 0) return options.jobs;
  constexpr uint64_t kContextBytes = uint64_t{1} << 30U;
  constexpr size_t kMost = 16;  // More only queue for the card.
  const size_t cores = std::clamp<size_t>(std::thread::hardware_concurrency(), 1, kMost);
  return std::clamp<size_t>(device.memory_bytes / (memory_bytes + kContextBytes), 1, cores);
}

Json Stage::Result(const std::string& name, const Verdict& verdict) const {
  return {{"part", part},
          {"device", device.selector},
          {"name", name},
          {"status", verdict.status},
          {"cause", verdict.cause}};
}

Verdict ExcuseMissingMatrixUnits(const Verdict& verdict) {
  if (verdict.cause.find("has no matrix units") == std::string::npos) return verdict;
  return {kSkipped, "the device has no matrix units"};
}

void ForEachInParallel(size_t count, size_t threads, const std::function<void(size_t)>& function) {
  std::atomic<size_t> next = 0;
  std::vector<std::future<void>> workers(std::min(count, threads));
  for (std::future<void>& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (size_t i = next++; i < count; i = next++) function(i);
    });
  }
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace radeonml::gpu_check
