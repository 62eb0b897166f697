#include "ort/allocator.h"

#include <algorithm>
#include <new>
#include <string>
#include <vector>

namespace radeonml::ort {
namespace {

constexpr size_t kAlignment = 256;
constexpr size_t kMostSpareBlocks = 1024;

bool IsReachable(const OrtMemoryDevice* device) {
  return IsOurs(device) ||
         Ort::GetEpApi().MemoryDevice_GetDeviceType(device) == OrtMemoryInfoDeviceType_CPU;
}

void Copy(Memory& memory, const OrtValue* from, OrtValue* to) {
  const View source{Ort::ConstValue(from)};
  const View target{Ort::ConstValue(to)};
  if (source.type == RML_ELEMENT_STRING) {
    const std::vector<std::string> strings = StringsOf(Ort::ConstValue(from));
    for (size_t i = 0; i < strings.size(); ++i) SetString(Ort::UnownedValue(to), i, strings[i]);
  } else if (source.bytes.size() != target.bytes.size()) {
    throw Ort::Exception("a tensor is copied to one of another size", ORT_INVALID_ARGUMENT);
  } else if (!IsOurs(from)) {
    memory.Write(target, source.bytes.data());
  } else if (!IsOurs(to)) {
    memory.Read(source, target.bytes.data());
  } else {
    std::vector<std::byte> bytes(source.bytes.size());
    memory.Read(source, bytes.data());
    memory.Write(target, bytes.data());
  }
}

struct DataTransfer : OrtDataTransferImpl {
  std::shared_ptr<Memory> memory;
};

}  // namespace

Allocator::Allocator(std::shared_ptr<Memory> memory, const OrtMemoryInfo* info)
    : OrtAllocator{.version = kApiVersion}, memory_(std::move(memory)), info_(info) {
  Alloc = [](OrtAllocator* self, size_t size) noexcept -> void* {
    try {
      return static_cast<Allocator*>(self)->Take(size);
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  };
  Free = [](OrtAllocator* self, void* block) noexcept {
    static_cast<Allocator*>(self)->Return(block);
  };
  Info = [](const OrtAllocator* self) noexcept {
    return static_cast<const Allocator*>(self)->info_;
  };
}

Allocator::~Allocator() {
  while (!spare_.empty()) FreeOldest();
}

void* Allocator::Take(size_t size) {
  const std::scoped_lock lock(mutex_);
  std::byte* block = nullptr;
  // The lowest address, so that the order of returns does not matter.
  if (const auto found = spare_.lower_bound({size, nullptr});
      found != spare_.end() && found->first.first == size) {
    block = found->first.second;
    spare_.erase(found);
    spare_bytes_ -= size;
  } else {
    block = static_cast<std::byte*>(operator new(size, std::align_val_t{kAlignment}));
  }
  taken_.emplace(block, size);
  taken_bytes_ += size;
  most_taken_bytes_ = std::max(most_taken_bytes_, taken_bytes_);
  return block;
}

void Allocator::Return(void* block) {
  const std::scoped_lock lock(mutex_);
  const auto entry = taken_.extract(static_cast<std::byte*>(block));
  if (entry.empty()) return;
  const size_t size = entry.mapped();
  memory_->Discard({entry.key(), size}, /*is_reused=*/true);
  spare_.emplace(std::pair(size, entry.key()), ++clock_);
  taken_bytes_ -= size;
  spare_bytes_ += size;
  while (spare_bytes_ > 2 * most_taken_bytes_ || spare_.size() > kMostSpareBlocks) FreeOldest();
}

void Allocator::FreeOldest() {
  const auto oldest =
      std::ranges::min_element(spare_, {}, [](const auto& entry) { return entry.second; });
  const auto [size, block] = oldest->first;
  spare_.erase(oldest);
  spare_bytes_ -= size;
  memory_->Discard({block, size}, /*is_reused=*/false);
  operator delete(block, std::align_val_t{kAlignment});
}

OrtDataTransferImpl* NewDataTransfer(std::shared_ptr<Memory> memory) {
  auto* transfer = new DataTransfer{{.ort_version_supported = kApiVersion}, std::move(memory)};
  transfer->Release = [](OrtDataTransferImpl* self) noexcept {
    delete static_cast<DataTransfer*>(self);
  };
  // NOLINTNEXTLINE(bugprone-exception-escape): GetEpApi throws only before the plugin is set up.
  transfer->CanCopy = [](const OrtDataTransferImpl*, const OrtMemoryDevice* from,
                         const OrtMemoryDevice* to) noexcept {
    return (IsOurs(from) || IsOurs(to)) && IsReachable(from) && IsReachable(to);
  };
  transfer->CopyTensors = [](OrtDataTransferImpl* self, const OrtValue** from, OrtValue** to,
                             OrtSyncStream**, size_t count) noexcept {
    return Guard([&] {
      for (size_t i = 0; i < count; ++i)
        Copy(*static_cast<DataTransfer*>(self)->memory, from[i], to[i]);
    });
  };
  return transfer;
}

}  // namespace radeonml::ort
