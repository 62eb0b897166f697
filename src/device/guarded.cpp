#include "device/guarded.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "device/accounting.h"

namespace radeonml::device {
namespace {

constexpr size_t kGuardBytes = 1024;
constexpr std::byte kGuard{0xFF};

class GuardedBuffer final : public Buffer {
 public:
  GuardedBuffer(Device& device, size_t bytes) : whole_(device.Allocate(bytes + 2 * kGuardBytes)) {
    whole_->Write(0, std::vector(whole_->size(), kGuard));
  }

  uint64_t address() const override { return whole_->address() + kGuardBytes; }
  size_t size() const override { return whole_->size() - 2 * kGuardBytes; }

  void Write(size_t offset, std::span<const std::byte> bytes) override {
    ExpectWithin(*this, offset, bytes.size());
    whole_->Write(kGuardBytes + offset, bytes);
  }
  void Read(size_t offset, std::span<std::byte> bytes) override {
    ExpectWithin(*this, offset, bytes.size());
    whole_->Read(kGuardBytes + offset, bytes);
  }

  std::span<std::byte> HostView() override {
    // A mirror is published whole, so it must have the guards too.
    if (!std::exchange(has_view_, true)) whole_->Fetch();
    return whole_->HostView().subspan(kGuardBytes, size());
  }
  void Fetch() override { whole_->Fetch(); }
  void Publish() override { whole_->Publish(); }
  bool mirrors_reads() const override { return whole_->mirrors_reads(); }
  bool mirrors_writes() const override { return whole_->mirrors_writes(); }

  void Check() {
    for (const size_t offset : {size_t{0}, kGuardBytes + size()}) {
      std::array<std::byte, kGuardBytes> guard{};
      whole_->Read(offset, guard);
      if (std::cmp_equal(std::ranges::count(guard, kGuard), kGuardBytes)) continue;
      Fail(Status::kInternal, "internal error: a kernel wrote {} a buffer of {} bytes",
           offset == 0 ? "before" : "past", size());
    }
  }

 private:
  std::shared_ptr<Buffer> whole_;
  bool has_view_ = false;
};

class Buffers {
 public:
  void Add(const std::shared_ptr<GuardedBuffer>& buffer) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(all_, [](const auto& other) { return other.expired(); });
    all_.push_back(buffer);
  }

  void Check() {
    const std::scoped_lock lock(mutex_);
    for (const std::weak_ptr<GuardedBuffer>& known : all_) {
      if (const auto buffer = known.lock()) buffer->Check();
    }
  }

 private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<GuardedBuffer>> all_;
};

class GuardedRecording final : public Recording {
 public:
  GuardedRecording(std::unique_ptr<Recording> recording, std::shared_ptr<Buffers> buffers)
      : recording_(std::move(recording)), buffers_(std::move(buffers)) {}

  std::unique_ptr<Work> Submit() override { return recording_->Submit(); }
  void Run() override {
    recording_->Run();
    buffers_->Check();
  }

 private:
  std::unique_ptr<Recording> recording_;
  std::shared_ptr<Buffers> buffers_;
};

class GuardedDevice final : public Device {
 public:
  explicit GuardedDevice(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  const Info& info() const override { return device_->info(); }
  const Counters& counters() const override { return device_->counters(); }

  std::shared_ptr<Buffer> Allocate(size_t bytes) override {
    auto buffer = std::make_shared<GuardedBuffer>(*device_, bytes);
    buffers_->Add(buffer);
    return buffer;
  }
  std::shared_ptr<Buffer> AllocateReadBack(size_t bytes) override {
    return device_->AllocateReadBack(bytes);
  }
  std::vector<std::shared_ptr<Kernel>> Load(const executable::Binary& binary) override {
    return device_->Load(binary);
  }
  std::unique_ptr<Recording> Record(std::span<const Command> commands) override {
    return std::make_unique<GuardedRecording>(device_->Record(commands), buffers_);
  }
  std::unique_ptr<Work> RecordInto(void* command_buffer,
                                   std::span<const Command> commands) override {
    return device_->RecordInto(command_buffer, commands);
  }
  std::vector<double> Time(std::span<const Command> commands) override {
    return device_->Time(commands);
  }

 private:
  std::shared_ptr<Device> device_;
  std::shared_ptr<Buffers> buffers_ = std::make_shared<Buffers>();
};

}  // namespace

std::shared_ptr<Device> Guarded(std::shared_ptr<Device> device) {
  return std::make_shared<GuardedDevice>(std::move(device));
}

}  // namespace radeonml::device
