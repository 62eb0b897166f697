// Memory and semaphores that are shared with other APIs and devices, as file descriptors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "device/descriptor.h"
#include "device/device.h"

namespace radeonml::device {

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
  std::shared_ptr<Semaphore> semaphore;  ///< If any: waited for to take, and signalled to give.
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
