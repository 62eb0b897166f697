// Memory and semaphores that are shared with other APIs and devices, by the system's handles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/system/system.h"
#include "device/device.h"

namespace radeonml::device {

/// Owns a file descriptor, or on Windows a handle. It may be empty.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(system::OsHandle owned) : handle_(owned) {}
  /// Drivers may take over what they import, so they get a copy. Throws unless the caller's is
  /// open.
  static Descriptor CopyOf(system::OsHandle callers) {
    return Descriptor(system::CopyHandle(callers));
  }

  Descriptor(Descriptor&& other) noexcept : handle_(other.Release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Descriptor() {
    if (handle_ != system::kNoHandle) system::CloseOsHandle(handle_);
  }

  system::OsHandle get() const { return handle_; }
  system::OsHandle Release() { return std::exchange(handle_, system::kNoHandle); }
  /// Call it once a driver has imported the handle.
  void MarkImported() {
    if (system::kImportTakesHandle) Release();
  }

 private:
  system::OsHandle handle_ = system::kNoHandle;
};

/// A whole allocation, as Vulkan exports one, and a place in it.
struct ExternalMemory {
  Descriptor file;
  uint64_t size = 0;
  uint64_t offset = 0;
  std::optional<uint32_t> type;  ///< Vulkan's index.
};

class Semaphore {
 public:
  virtual ~Semaphore() = default;
};

/// Buffers that pass between this device and another API.
struct Handover {
  bool is_taking = false;
  std::vector<std::shared_ptr<Buffer>> buffers;
  std::shared_ptr<Semaphore> semaphore;  ///< Optional. Taking waits for it; giving signals it.
  uint64_t value = 0;                    ///< For a timeline.
  /// In place of a semaphore: Linux's sync file, which giving fills in.
  std::optional<Descriptor> sync_file;
};

/// What a device cannot do throws `kNotImplemented`, with the cause.
class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual std::shared_ptr<Buffer> Import(ExternalMemory memory, size_t bytes) = 0;
  /// Allocates, and fills in `memory`.
  virtual std::shared_ptr<Buffer> Export(size_t bytes, ExternalMemory& memory) = 0;
  virtual std::shared_ptr<Semaphore> ImportSemaphore(bool is_timeline, Descriptor file) = 0;
  virtual std::shared_ptr<Semaphore> ExportSemaphore(bool is_timeline, Descriptor& file) = 0;
  /// Queues it like a run. The buffers and the semaphore must outlive the work.
  virtual std::unique_ptr<Work> HandOver(Handover& handover) = 0;
};

}  // namespace radeonml::device
