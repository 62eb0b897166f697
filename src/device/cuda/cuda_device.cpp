#include "device/cuda/cuda_device.h"

#include <future>
#include <thread>

#include "device/cuda/buffer.h"
#include "device/cuda/graph.h"
#include "device/cuda/kernel.h"
#include "device/cuda/program.h"

namespace radeonml::device::cuda {
namespace {

class CudaRecording final : public Recording {
 public:
  CudaRecording(std::shared_ptr<Services> services, std::span<const Launch> launches)
      : services_(std::move(services)), finished_(services_->context), graph_(services_, launches) {
    ++services_->counters.recordings;
  }

  void Submit() override {
    graph_.Start();
    finished_.Record(services_->stream);
  }
  void Wait() override { finished_.Wait(); }

 private:
  std::shared_ptr<Services> services_;
  Event finished_;
  Graph graph_;
};

}  // namespace

std::shared_ptr<Buffer> CudaDevice::Allocate(size_t bytes) {
  return std::make_shared<CudaBuffer>(services_, bytes);
}

std::vector<std::shared_ptr<Kernel>> CudaDevice::Compile(std::span<const KernelSource> sources) {
  const auto programs = DealIntoPrograms(sources, std::thread::hardware_concurrency());
  std::vector<std::shared_ptr<Kernel>> kernels(sources.size());
  const auto load = [&](size_t program) {
    const auto module = std::make_shared<const Module>(services_, programs[program]);
    for (size_t i = program; i < sources.size(); i += programs.size()) {
      kernels[i] = std::make_shared<CudaKernel>(module, i / programs.size(), sources[i]);
    }
  };
  // None compiles on the caller's thread, whose stack may be too small for NVRTC.
  // A future of `std::async` waits in its destructor, so no thread outlives an exception.
  std::vector<std::future<void>> loads;
  loads.reserve(programs.size());
  for (size_t i = 0; i < programs.size(); ++i) {
    loads.push_back(std::async(std::launch::async, load, i));
  }
  for (std::future<void>& loaded : loads) loaded.get();
  return kernels;
}

std::unique_ptr<Recording> CudaDevice::Record(std::span<const Launch> launches) {
  return std::make_unique<CudaRecording>(services_, launches);
}

std::vector<double> CudaDevice::Time(std::span<const Launch> launches) {
  const Context& context = services_->context;
  std::vector<Event> clocks;
  while (clocks.size() <= launches.size()) clocks.emplace_back(context, CU_EVENT_DEFAULT);
  // In one graph, the card never waits for the host between an event and a kernel.
  const Graph graph(services_, launches, clocks);
  graph.Start();
  services_->stream.Wait();

  std::vector<double> seconds(launches.size());
  for (size_t i = 0; i < launches.size(); ++i) {
    float milliseconds = 0;
    context.Call("read its clock", &Driver::EventElapsedTime, &milliseconds, clocks[i].get(),
                 clocks[i + 1].get());
    seconds[i] = milliseconds / 1e3;
  }
  return seconds;
}

}  // namespace radeonml::device::cuda
