#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "device/cuda/exchange.h"
#include "device/cuda/services.h"
#include "device/device.h"

namespace radeonml::device::cuda {

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(std::shared_ptr<Services> services) : services_(std::move(services)) {}

  const Info& info() const override { return services_->info; }
  const Counters& counters() const override { return services_->counters; }

  std::shared_ptr<Buffer> Allocate(size_t bytes) override;
  std::shared_ptr<Buffer> AllocateReadBack(size_t bytes) override;
  std::shared_ptr<Buffer> Wrap(CUdeviceptr address, size_t bytes);
  void Upload(size_t total_bytes, const std::function<void(const Uploader&)>& fill) override;
  std::vector<std::shared_ptr<Kernel>> Load(const executable::Binary& binary) override;
  std::unique_ptr<Recording> Record(std::span<const Command> commands) override;
  bool CanLaunch() const override { return true; }
  std::unique_ptr<Work> Launch(std::span<const Command> commands) override;
  /// Launches kernel by kernel, because the launch of a graph cannot be captured.
  std::unique_ptr<Work> RecordInto(void* command_buffer,
                                   std::span<const Command> commands) override;
  std::vector<double> Time(std::span<const Command> commands) override;
  bool IsCaptured() const override { return services_->stream.IsCaptured(); }
  Exchange* exchange() override { return &exchange_; }

 private:
  std::shared_ptr<Services> services_;
  CudaExchange exchange_{services_};
};

}  // namespace radeonml::device::cuda
