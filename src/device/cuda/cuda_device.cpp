#include "device/cuda/cuda_device.h"

#include <array>

#include "base/parallel.h"
#include "device/cuda/buffer.h"
#include "device/cuda/graph.h"
#include "device/cuda/kernel.h"

namespace radeonml::device::cuda {
namespace {

void LaunchGraph(const Services& services, const Graph& graph) {
  services.context.Call("start a run", &Driver::GraphLaunch, graph.get(), services.stream.get());
}

class CudaRecording final : public Recording {
 public:
  CudaRecording(std::shared_ptr<Services> services, std::span<const Command> commands)
      : services_(std::move(services)),
        finished_(services_->stream),
        graph_(BuildGraph(*services_, commands)) {
    ++services_->counters.recordings;
  }

  std::unique_ptr<Work> Submit() override {
    return std::make_unique<StreamWork>(services_, services_->stream, [&](CUstream /*stream*/) {
      LaunchGraph(*services_, graph_);
    });
  }
  void Run() override {
    LaunchGraph(*services_, graph_);
    services_->stream.DrainOnFailure([&] { finished_.Record(); });
    finished_.Wait();
  }

 private:
  std::shared_ptr<Services> services_;
  Event finished_;
  Graph graph_;
};

}  // namespace

std::shared_ptr<Buffer> CudaDevice::Allocate(size_t bytes) {
  return std::make_shared<CudaBuffer>(services_, bytes);
}

std::shared_ptr<Buffer> CudaDevice::AllocateReadBack(size_t bytes) {
  return std::make_shared<PinnedBuffer>(services_, bytes);
}

void CudaDevice::Upload(size_t total_bytes, const std::function<void(const Uploader&)>& fill) {
  services_->stream.DrainOnFailure([&] {
    fill([&](Buffer& buffer, std::span<const std::byte> bytes) {
      ExpectWithin(buffer, 0, bytes.size());
      ++services_->counters.host_copies;
      services_->copier.Enqueue(buffer.address(), bytes);
    });
  });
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

std::vector<std::shared_ptr<Kernel>> CudaDevice::Load(const executable::Binary& binary) {
  // The driver compiles PTX as it loads it.
  const auto load = [&] { return std::make_shared<const Module>(services_, binary.image); };
  const std::shared_ptr<const Module> module = AsyncOnLargeStack(load).get();
  std::vector<std::shared_ptr<Kernel>> kernels;
  kernels.reserve(binary.entry_points.size());
  for (const executable::EntryPoint& entry_point : binary.entry_points) {
    kernels.push_back(std::make_shared<CudaKernel>(module, entry_point));
  }
  return kernels;
}

std::unique_ptr<Recording> CudaDevice::Record(std::span<const Command> commands) {
  return std::make_unique<CudaRecording>(services_, commands);
}

std::unique_ptr<Work> CudaDevice::Launch(std::span<const Command> commands) {
  services_->stream.get();  // It refuses while the stream is being captured.
  return RecordInto(nullptr, commands);
}

std::unique_ptr<Work> CudaDevice::RecordInto(void* /*command_buffer*/,
                                             std::span<const Command> commands) {
  return std::make_unique<StreamWork>(services_, services_->stream, [&](CUstream stream) {
    for (const Command& command : commands) {
      if (command.workgroups == 0) continue;
      const auto& kernel = KernelOf<CudaKernel>(command, *services_);
      Parameter parameter(command.arguments);
      services_->context.Call("start a kernel", &Driver::LaunchKernel, kernel.function(),
                              command.workgroups, 1U, 1U, kernel.threads(), 1U, 1U,
                              kernel.shared_bytes(), stream, parameter.list(), nullptr);
    }
  });
}

std::vector<double> CudaDevice::Time(std::span<const Command> commands) {
  const Context& context = services_->context;
  std::vector<Event> clocks;
  while (clocks.size() <= commands.size()) clocks.emplace_back(services_->stream, CU_EVENT_DEFAULT);
  // In one graph, the card never waits for the host between an event and a kernel.
  const Graph graph = BuildGraph(*services_, commands, clocks);
  LaunchGraph(*services_, graph);
  services_->stream.Wait();

  std::vector<double> seconds(commands.size());
  for (size_t i = 0; i < commands.size(); ++i) {
    float milliseconds = 0;
    context.Call("read its clock", &Driver::EventElapsedTime, &milliseconds, clocks[i].get(),
                 clocks[i + 1].get());
    seconds[i] = milliseconds / 1e3;
  }
  return seconds;
}

}  // namespace radeonml::device::cuda
