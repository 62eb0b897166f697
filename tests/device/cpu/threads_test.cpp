// The CPU device as a guest in someone else's process.
#include <doctest/doctest.h>
#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>

#include "base/error.h"
#include "base/system/system.h"
#include "device/cpu/cpu_device.h"
#include "device/cpu/support.h"
#include "device/cpu/thread_pool.h"

namespace radeonml::session {
namespace {

using device::cpu::ThreadPool;

/// The state of each thread but the calling one: 'S' for one that sleeps.
std::string OtherThreads() {
  std::string states;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (task.path().filename() == std::to_string(gettid())) continue;
    std::string line;
    std::getline(std::ifstream(task.path() / "stat"), line);
    if (!line.empty()) states += line.at(line.rfind(')') + 2);
  }
  return states;
}

void RunLargeProduct(const std::shared_ptr<device::Device>& device) {
  const HostTensor x = Seeded(DType::kFloat32, {100, 100});
  Harness("(float[100,100] x) => (y) { y = MatMul(x, x) }", {}, device).Run({x});
}

TEST_CASE("each task runs once, however many threads there are") {
  for (const int threads : {1, 2, 7}) {
    ThreadPool pool(threads);
    for (int tasks = 0; tasks < 300; ++tasks) {
      std::vector<int> runs(tasks);
      pool.ForEach(tasks, [&](int64_t task, int /*thread*/) { ++runs[task]; });
      REQUIRE(std::ranges::count(runs, 1) == tasks);
    }
  }
}

TEST_CASE("cancelling the caller stops the tasks of the other threads, and the pool then works") {
  ThreadPool pool(3);
  Canceller canceller;
  {
    const Canceller::Scope scope(canceller);
    std::atomic<int> started = 0;
    const auto endless = [&](int64_t /*task*/, int /*thread*/) {
      if (++started == 3) canceller.Cancel();
      for (;; std::this_thread::yield()) ThrowIfCancelled();
    };
    CHECK_THROWS_WITH(pool.ForEach(3, endless), "it was cancelled");
  }
  std::atomic<int> runs = 0;
  pool.ForEach(50, [&](int64_t /*task*/, int /*thread*/) { ++runs; });
  CHECK(runs == 50);
}

TEST_CASE("an error on another thread reaches the caller") {
  ThreadPool pool(2);
  std::atomic<bool> has_failed = false;
  const auto task = [&](int64_t /*task*/, int thread) {
    if (thread != 0 && !has_failed.exchange(true)) Fail(Status::kInternal, "planted");
    while (!has_failed) std::this_thread::yield();
  };
  CHECK_THROWS_WITH(pool.ForEach(2, task), "planted");
}

TEST_CASE("a device starts no more threads than it may, they fall asleep, and they end with it") {
  std::thread([] {}).join();  // A sanitizer starts one of its own with the first.
  const auto settle_at = [](size_t count) {
    while (OtherThreads() != std::string(count, 'S')) std::this_thread::yield();
  };
  while (OtherThreads().find_first_not_of('S') != std::string::npos) std::this_thread::yield();
  const size_t before = OtherThreads().size();
  for (const int limit : {1, 2, 1000}) {
    const std::shared_ptr<device::Device> device = Cpu(limit);
    CHECK(device->info().threads == std::min(limit, system::UsableCores()));
    RunLargeProduct(device);
    settle_at(before + device->info().threads - 1);
  }
  settle_at(before);
}

struct Pinning {
  Pinning() { sched_getaffinity(0, sizeof all, &all); }
  ~Pinning() { sched_setaffinity(0, sizeof all, &all); }
  static void PinThisThread() {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
  }

  cpu_set_t all{};
};

TEST_CASE_FIXTURE(Pinning, "the process's affinity limits the threads") {
  PinThisThread();
  CHECK(Cpu()->info().threads == 1);
}

TEST_CASE_FIXTURE(Pinning, "a caller that is pinned to a core does not pin the other threads") {
  std::atomic<int> cores = 0;
  ThreadPool pool(2);
  PinThisThread();
  pool.ForEach(2, [&](int64_t /*task*/, int thread) {
    cpu_set_t own{};
    sched_getaffinity(0, sizeof own, &own);
    if (thread != 0) cores = CPU_COUNT(&own);
    while (cores == 0) std::this_thread::yield();
  });
  CHECK(cores == CPU_COUNT(&all));
}

TEST_CASE("more threads than cores give the bits of one") {
  const std::string graph = fmt::format(R"((float[1,8,H,W] x) => (y) <{}> {{
      c = Conv<pads=[1,1,1,1]>(x, w)  t = Tanh(c)  s = Softmax(t)  u = Transpose<perm=[0,1,3,2]>(s)
      p = MatMul(t, u)  y = LogSoftmax<axis=1>(p) }})",
                                        Weights("w", {130, 8, 3, 3}));
  const HostTensor x = Seeded(DType::kFloat32, {1, 8, 30, 50});
  const HostTensor alone = Harness(graph, {}, Cpu(1)).Run({x}).front();
  for (const int threads : {3, 16}) {
    CHECK(HaveSameBits(Harness(graph, {}, device::cpu::Open(threads)).Run({x}).front(), alone));
  }
}

}  // namespace
}  // namespace radeonml::session
