#include "device/cpu/cpu_device.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/system/system.h"
#include "device/accounting.h"
#include "device/cpu/kernel.h"
#include "device/cpu/queue.h"
#include "device/host_memory.h"

namespace radeonml::device::cpu {
namespace {

/// The host's memory, which it uses only once the submitted runs are done with it.
class QueuedBuffer final : public HostBuffer {
 public:
  template <typename... Memory>
  explicit QueuedBuffer(std::shared_ptr<Queue> queue, Memory&&... memory)
      : HostBuffer(std::forward<Memory>(memory)...), queue_(std::move(queue)) {}

  void Fetch() override { queue_->Drain(); }
  std::span<std::byte> WriteOnlyView() override {
    Fetch();
    return HostView();
  }

 private:
  std::shared_ptr<Queue> queue_;
};

class SubmittedRun final : public Work {
 public:
  SubmittedRun(std::shared_ptr<Queue> queue, std::span<const Command> commands)
      : queue_(std::move(queue)), number_(queue_->Submit(commands)) {}
  ~SubmittedRun() override { queue_->WaitFor(number_, kForever); }
  SubmittedRun(const SubmittedRun&) = delete;
  SubmittedRun& operator=(const SubmittedRun&) = delete;

  bool WaitFor(std::chrono::nanoseconds timeout) override {
    const bool has_finished = queue_->WaitFor(number_, timeout);
    queue_->ThrowIfFailed();
    return has_finished;
  }

 private:
  std::shared_ptr<Queue> queue_;
  uint64_t number_;
};

class CpuRecording final : public Recording {
 public:
  CpuRecording(std::shared_ptr<Queue> queue, std::span<const Command> commands)
      : queue_(std::move(queue)), commands_(commands.begin(), commands.end()) {
    queue_->Prepare(commands_);
    ++queue_->counters.recordings;
  }

  std::unique_ptr<Work> Submit() override {
    return std::make_unique<SubmittedRun>(queue_, commands_);
  }
  void Run() override { queue_->Run(commands_); }

 private:
  std::shared_ptr<Queue> queue_;
  std::vector<Command> commands_;
};

class CpuDevice final : public Device {
 public:
  CpuDevice(Info info, const Simd& simd) : info_(std::move(info)), simd_(simd) {}

  const Info& info() const override { return info_; }
  const Counters& counters() const override { return queue_->counters; }

  std::shared_ptr<Buffer> Allocate(size_t bytes) override {
    return std::make_shared<QueuedBuffer>(
        queue_, std::shared_ptr<Counters>(queue_, &queue_->counters), bytes, info_);
  }
  std::shared_ptr<Buffer> AllocateReadBack(size_t bytes) override { return Allocate(bytes); }
  std::shared_ptr<Buffer> Borrow(std::span<std::byte> memory) override {
    return std::make_shared<QueuedBuffer>(queue_, memory);
  }
  void Upload(size_t /*total_bytes*/, const std::function<void(const Uploader&)>& fill) override {
    fill([](Buffer& buffer, std::span<const std::byte> bytes) {
      ExpectWithin(buffer, 0, bytes.size());
      std::ranges::copy(bytes, buffer.HostView().begin());
    });
  }

  std::vector<std::shared_ptr<device::Kernel>> Load(const executable::Binary& binary) override {
    Expect(binary.for_cpu != nullptr, "a kernel for the CPU");
    ++queue_->counters.compilations;
    return {std::make_shared<Kernel>(binary.for_cpu, simd_)};
  }

  std::unique_ptr<Recording> Record(std::span<const Command> commands) override {
    return std::make_unique<CpuRecording>(queue_, commands);
  }
  std::unique_ptr<Work> RecordInto(void* /*command_buffer*/,
                                   std::span<const Command> /*commands*/) override {
    Fail(Status::kBadParameter, "the cpu device cannot record into the application's commands");
  }
  std::vector<double> Time(std::span<const Command> commands) override {
    std::vector<double> seconds;
    queue_->Prepare(commands);
    queue_->Run(commands, &seconds);
    return seconds;
  }

 private:
  Info info_;
  Simd simd_;
  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>(info_.threads);
};

Info Describe(const Simd& simd, int threads) {
  const std::string name = system::ProcessorName();
  return {.backend = Backend::kCpu,
          .kind = Kind::kCpu,
          .name = name.empty() ? "processor" : name,
          .driver = fmt::format("{}, {} thread{}", simd.name, threads, threads == 1 ? "" : "s"),
          .memory_bytes = system::UsableMemoryBytes(),
          .threads = threads,
          .capabilities = {.float64 = true,
                           .max_buffer_bytes = std::numeric_limits<ptrdiff_t>::max() / 2,
                           .has_slow_bytes = !std::string_view(simd.name).ends_with("vnni"),
                           .argument_bytes = std::numeric_limits<size_t>::max()}};
}

}  // namespace

Candidate Discover() {
  const int cores = system::UsableCores();
  return {Describe(ChooseSimd(), cores), [cores](const OpenOptions& options) {
            return Open(options.most_threads == 0 ? cores : std::min(options.most_threads, cores));
          }};
}

std::shared_ptr<Device> Open(int threads) {
  const Simd simd = ChooseSimd();
  return std::make_shared<CpuDevice>(Describe(simd, threads), simd);
}

void RunAlone(const std::shared_ptr<const code::Kernel>& kernel, std::vector<std::byte> arguments) {
  const Command command{.kernel = std::make_shared<Kernel>(kernel, ChooseSimd()),
                        .arguments = std::move(arguments)};
  Executor executor(1);
  executor.Prepare({&command, 1});
  executor.Execute({&command, 1});
}

}  // namespace radeonml::device::cpu
