// Our memory, in the two forms that ONNX Runtime asks for: an allocator, and a way to copy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "ort/memory.h"

namespace radeonml::ort {

/// ONNX Runtime allocates the inputs and outputs anew in every run. This hands out the same blocks
/// again, so that a steady run has the same tensors, and replays its recording.
class Allocator : public OrtAllocator {
 public:
  Allocator(std::shared_ptr<Memory> memory, const OrtMemoryInfo* info);
  ~Allocator();
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;

 private:
  void* Take(size_t size);
  void Return(void* block);
  void FreeOldest();

  std::shared_ptr<Memory> memory_;
  const OrtMemoryInfo* info_;
  std::mutex mutex_;
  std::map<std::byte*, size_t> taken_;
  /// By size and address, each with the time of its return.
  std::map<std::pair<size_t, std::byte*>, uint64_t> spare_;
  uint64_t clock_ = 0;
  size_t taken_bytes_ = 0;
  size_t most_taken_bytes_ = 0;
  size_t spare_bytes_ = 0;
};

/// ONNX Runtime releases it.
OrtDataTransferImpl* NewDataTransfer(std::shared_ptr<Memory> memory);

}  // namespace radeonml::ort
