#include "device/host.h"

#include <cstdint>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/system/system.h"
#include "device/host_memory.h"

namespace radeonml::device {
namespace {

class HostDevice final : public Device {
 public:
  explicit HostDevice(Info info) : info_(std::move(info)) {}

  const Info& info() const override { return info_; }
  const Counters& counters() const override { return *counters_; }

  std::shared_ptr<Buffer> Allocate(size_t bytes) override {
    return std::make_shared<HostBuffer>(counters_, bytes, info_);
  }
  std::shared_ptr<Buffer> AllocateReadBack(size_t bytes) override { return Allocate(bytes); }

  std::vector<std::shared_ptr<Kernel>> Load(const executable::Binary& /*binary*/) override {
    Refuse();
  }
  std::unique_ptr<Recording> Record(std::span<const Command> /*commands*/) override { Refuse(); }
  std::unique_ptr<Work> RecordInto(void* /*command_buffer*/,
                                   std::span<const Command> /*commands*/) override {
    Refuse();
  }
  std::vector<double> Time(std::span<const Command> /*commands*/) override { Refuse(); }

 private:
  [[noreturn]] static void Refuse() {
    Fail(Status::kInternal, "internal error: the host runs no kernels");
  }

  Info info_;
  std::shared_ptr<Counters> counters_ = std::make_shared<Counters>();
};

}  // namespace

Candidate HostCandidate() {
  const Info info{
      .backend = Backend::kHost,
      .kind = Kind::kSoftware,
      .name = "host",
      .driver = "interpreter",
      .memory_bytes = system::PhysicalMemoryBytes(),
      .capabilities = {.float64 = true, .max_buffer_bytes = std::numeric_limits<ptrdiff_t>::max()}};
  return {info, [info](const OpenOptions&) { return std::make_shared<HostDevice>(info); }};
}

}  // namespace radeonml::device
