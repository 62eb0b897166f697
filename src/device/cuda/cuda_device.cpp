#include "device/cuda/cuda_device.h"

#include <array>
#include <future>
#include <thread>

#include "device/cuda/buffer.h"
#include "device/cuda/graph.h"
#include "device/cuda/kernel.h"
#include "device/cuda/program.h"
#include "device/launches.h"

namespace radeonml::device::cuda {
namespace {

class CudaRecording final : public Recording {
 public:
  CudaRecording(std::shared_ptr<Services> services, std::span<const Launch> launches)
      : services_(std::move(services)), finished_(services_->stream), graph_(services_, launches) {
    ++services_->counters.recordings;
  }

  void Submit() override {
    graph_.Start();
    finished_.Record();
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

std::shared_ptr<Buffer> CudaDevice::AllocateMailbox(size_t bytes) {
  return std::make_shared<Mailbox>(services_, bytes);
}

void CudaDevice::Upload(size_t total_bytes, const std::function<void(const Uploader&)>& fill) {
  try {
    fill([&](Buffer& buffer, std::span<const std::byte> bytes) {
      ExpectWithin(buffer, 0, bytes.size());
      ++services_->counters.host_copies;
      services_->copier.Enqueue(buffer.address(), bytes);
    });
  } catch (...) {
    services_->stream.Drain();  // The caller is about to free the buffers.
    throw;
  }
  if (total_bytes > 0) services_->stream.Wait();
}

std::shared_ptr<Buffer> CudaDevice::Wrap(CUdeviceptr address, size_t bytes) {
  std::array attributes = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                           CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  unsigned type = 0;
  int card = 0;
  CUdeviceptr start = 0;
  size_t size = 0;
  std::array<void*, 4> answers = {&type, &card, &start, &size};
  services_->context.Call("describe a pointer", &Driver::PointerGetAttributes,
                          unsigned{attributes.size()}, attributes.data(), answers.data(), address);
  if (type == 0) Fail(Status::kBadParameter, "{:#x} is not in memory that CUDA allocated", address);
  if (type == CU_MEMORYTYPE_DEVICE && card != services_->context.device()) {
    Fail(Status::kBadParameter, "the memory is on cuda:{}, and the context on cuda:{}", card,
         info().index);
  }
  RequireFit(address, start + size - address, bytes);
  return std::make_shared<CudaBuffer>(services_, bytes, Owned<CUdeviceptr>(address, nullptr));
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

std::unique_ptr<Work> CudaDevice::Start(std::span<const Launch> launches) {
  auto parameters = PlaceArguments(launches, NeedsArgumentBuffer, RefuseToPlace);
  return std::make_unique<StreamWork>(services_, services_->stream, [&](CUstream stream) {
    for (size_t i = 0; i < launches.size(); ++i) {
      if (launches[i].groups == 0) continue;
      const auto& kernel = KernelOf<CudaKernel>(launches[i], *services_);
      void* parameter = Padded(parameters[i]);
      services_->context.Call("start a kernel", &Driver::LaunchKernel, kernel.function(),
                              launches[i].groups, 1U, 1U, static_cast<unsigned>(kernel.threads()),
                              1U, 1U, 0U, stream, parameter != nullptr ? &parameter : nullptr,
                              nullptr);
    }
  });
}

std::vector<double> CudaDevice::Time(std::span<const Launch> launches) {
  const Context& context = services_->context;
  std::vector<Event> clocks;
  while (clocks.size() <= launches.size()) clocks.emplace_back(services_->stream, CU_EVENT_DEFAULT);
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
