#include "gpu_check/stage.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>
#include <utility>

namespace radeonml::gpu_check {
namespace {

template <typename Item>
std::vector<Item> Chosen(const Stage& stage, std::vector<Item> items) {
  const std::vector<std::string>& names = stage.options.networks;
  std::erase_if(items, [&](const Item& item) {
    return names.empty() ? item.is_small == stage.device.is_gpu
                         : std::ranges::count(names, item.name) == 0;
  });
  return items;
}

template <typename Item, typename Function>
std::vector<Item> FirstOfEach(const Stage& stage, std::vector<Item> items, const Function& kind) {
  if (!stage.options.networks.empty()) return items;
  std::set<std::string> seen;
  std::erase_if(items, [&](const Item& item) { return !seen.insert(kind(item)).second; });
  return items;
}

}  // namespace

Command Stage::Rml(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), programs / "rml");
  arguments.insert(arguments.end(), {"--device", device.selector});
  return {std::move(arguments), device.variables};
}

Command Stage::Worker(const std::string& kind, Json job) const {
  job["device"] = device.selector;
  return {{programs / "gpu-check-worker", kind, job.dump()}, device.variables};
}

std::vector<Workload> Stage::Workloads(bool with_built_ins) const {
  std::vector<Workload> workloads = Chosen(*this, bundle.Workloads());
  if (!with_built_ins) std::erase_if(workloads, std::mem_fn(&Workload::is_built_in));
  return workloads;
}

std::vector<Frame> Stage::Frames() const { return Chosen(*this, bundle.Frames()); }

std::vector<Workload> Stage::OneOfEachNetwork(bool with_built_ins) const {
  return FirstOfEach(*this, Workloads(with_built_ins), std::mem_fn(&Workload::network));
}

std::vector<Frame> Stage::OneOfEachFilter() const {
  return FirstOfEach(*this, Frames(),
                     [](const Frame& frame) { return frame.filter + frame.weights.string(); });
}

std::vector<std::string> Stage::Precisions() const {
  if (options.precisions.empty()) return {"fp16", "fp32"};
  return options.precisions;
}

Verdict Stage::Admit(uint64_t memory_bytes) const {
  if (memory_bytes > device.memory_bytes) {
    return {kSkipped, fmt::format("it needs a device of {}", cli::DescribeBytes(memory_bytes))};
  }
  return Clock::now() < caller.limits.deadline ? Verdict() : Verdict{kCut, "out of time"};
}

Stage Stage::Share(double shares) const {
  Stage share = *this;
  const Moment now = Clock::now();
  share.caller.limits.deadline = now + (caller.limits.deadline - now) / shares;
  return share;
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

Json Stage::Measured(const std::string& name, const Reply& reply) const {
  Json result = Result(name, reply);
  if (reply.json.is_object()) result.update(reply.json);
  return result;
}

std::string Stage::Remark(const Reply& reply) const {
  if (!reply.json.contains("median_ms")) return "";
  return fmt::format("{:.3f} ms{}", reply.json.at("median_ms").get<double>(),
                     device.is_gpu ? "" : ", NOT ON A GPU");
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
