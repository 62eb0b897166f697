#include "driver/memory.h"

#include <sys/mman.h>

#include <cstring>

#include "driver/failure.h"

namespace cuda_sim {
namespace {

constexpr size_t kPage = 4096;
/// All that the driver promises, so no allocation has more.
constexpr size_t kAlignment = 256;
constexpr int kReserve = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

Range Pages(Range range) {
  return {range.begin / kPage * kPage, (range.end + kPage - 1) / kPage * kPage};
}

int Protect(Range range, int protection) {
  const auto [begin, end] = Pages(range);
  return mprotect(Pointer(begin), end - begin, protection);
}

}  // namespace

Mapping::Mapping(size_t size) {
  const void* begin = mmap(nullptr, size, PROT_NONE, kReserve, -1, 0);
  Require(begin != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY, "cannot reserve address space");
  range_ = {AddressOf(begin), AddressOf(begin) + size};
}

Mapping::~Mapping() { munmap(Pointer(range_.begin), range_.end - range_.begin); }

void Mapping::Open(Range range) {
  Require(Protect(range, PROT_READ | PROT_WRITE) == 0, CUDA_ERROR_OUT_OF_MEMORY,
          "the host is out of memory");
}

void Mapping::Close(Range range) { Protect(range, PROT_NONE); }

void Mapping::Discard(Range range) {
  const auto [begin, end] = Pages(range);
  // Unlike madvise, this also frees the page tables, which opening the heap would walk.
  const void* fresh = mmap(Pointer(begin), end - begin, PROT_NONE, kReserve | MAP_FIXED, -1, 0);
  if (fresh == MAP_FAILED) Close(range);
}

Address Heap::Allocate(size_t size, bool is_open) {
  const Range range{next_ + kAlignment, next_ + kAlignment + size};
  Require(space_.range().Holds(range.begin, size), CUDA_ERROR_OUT_OF_MEMORY, "out of addresses");
  Mapping::Open(range);
  std::memset(Pointer(range.begin), kPoison, size);
  if (!is_open) Mapping::Close(range);
  next_ = Pages(range).end;
  sizes_[range.begin] = size;
  bytes_in_use_ += size;
  return range.begin;
}

Address Heap::Share(int file, size_t size) {
  const Range range{next_, next_ + size};
  Require(space_.range().Holds(range.begin, size) &&
              mmap(Pointer(next_), size, PROT_NONE, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED,
          CUDA_ERROR_INVALID_VALUE, "the file cannot be mapped");
  next_ = Pages(range).end;
  sizes_[range.begin] = size;
  bytes_in_use_ += size;
  return range.begin;
}

void Heap::Free(Address address) {
  const size_t size = sizes_.extract(address).mapped();
  Mapping::Discard({address, address + size});
  bytes_in_use_ -= size;
}

std::optional<Range> Heap::Find(Address address, size_t size) const {
  auto found = sizes_.upper_bound(address);
  if (found == sizes_.begin()) return std::nullopt;
  --found;
  const Range range{found->first, found->first + found->second};
  return range.Holds(address, size) ? std::optional(range) : std::nullopt;
}

Range Heap::Extent() const { return {sizes_.empty() ? next_ : sizes_.begin()->first, next_}; }

}  // namespace cuda_sim
