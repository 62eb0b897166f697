#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "RadeonML_filter.h"
#include "cli/handles.h"
#include "oidn/abi.h"

namespace radeonml::oidn {

class Job;

/// Bytes that queued work can keep alive. Those of the caller's have no owner.
struct Memory {
  std::shared_ptr<void> owner;
  std::byte* data = nullptr;
  Storage storage = Storage::kUndefined;
};

/// Where a committed device keeps its buffers, and how it orders its work. `Copy` and `Start` only
/// queue theirs.
class Engine {
 public:
  enum class Direction : uint8_t { kToHost, kFromHost };

  virtual ~Engine() = default;

  virtual rml_context context() const = 0;
  /// An undefined storage is one that the host can reach.
  virtual Memory Allocate(size_t bytes, Storage storage) = 0;
  virtual Memory Borrow(void* pointer) = 0;
  /// Makes `image` lie at `pixels`. Returns the tensor that it then refers to, if any.
  virtual cli::TensorHandle Place(rml_image& image, std::byte* pixels, size_t bytes) = 0;

  virtual void Copy(const Memory& memory, void* host, size_t bytes, Direction direction) = 0;
  virtual void Start(std::shared_ptr<const Job> job) = 0;
  /// Waits for all that is queued, and throws its first error.
  virtual void Wait() = 0;
};

/// Takes host pointers, on any of our devices. An empty `selector` is the best, or RML_DEVICE's.
std::unique_ptr<Engine> HostEngine(const std::string& selector, int threads);
/// Works on the caller's stream. A negative `ordinal` is the card of the current CUDA context.
std::unique_ptr<Engine> CudaEngine(int ordinal, void* stream);

}  // namespace radeonml::oidn
