// The calls for buffers.

#include "oidn/buffer.h"
#include "oidn/guard.h"

namespace radeonml::oidn {
namespace {

using enum Engine::Direction;

void Copy(Buffer* buffer, size_t offset, size_t bytes, const void* host,
          Engine::Direction direction, bool waits) {
  Guard(buffer, [&] {
    Engine& engine = buffer->device().engine();
    const Memory part = buffer->Part(offset, bytes);
    if (bytes > 0)
      engine.Copy(part, const_cast<void*>(NotNull(host, "host pointer")), bytes, direction);
    if (waits) engine.Wait();
  });
}

}  // namespace

Buffer* oidnNewBuffer(Device* device, size_t bytes) {
  return oidnNewBufferWithStorage(device, bytes, Storage::kUndefined);
}

Buffer* oidnNewBufferWithStorage(Device* device, size_t bytes, Storage storage) {
  return Guard(device, [&] {
    Engine& engine = device->engine();
    if (storage < Storage::kUndefined || storage > Storage::kManaged)
      Fail(Code::kInvalidArgument, "{} is no kind of storage", static_cast<int>(storage));
    // No machine has as much, and an allocator's own rounding could overflow.
    constexpr size_t kMostBytes = size_t{1} << 46U;
    if (bytes > kMostBytes) Fail(Code::kOutOfMemory, "no buffer can have {} bytes", bytes);
    return new Buffer(*device, engine.Allocate(bytes, storage), bytes);
  });
}

Buffer* oidnNewSharedBuffer(Device* device, void* pointer, size_t bytes) {
  return Guard(device, [&] {
    Engine& engine = device->engine();
    if (bytes > 0) NotNull(pointer, "pointer");
    return new Buffer(*device, engine.Borrow(pointer), bytes);
  });
}

size_t oidnGetBufferSize(Buffer* buffer) {
  return Guard(buffer, [&] { return buffer->bytes(); });
}

Storage oidnGetBufferStorage(Buffer* buffer) {
  return Guard(buffer, [&] { return buffer->memory().storage; });
}

void* oidnGetBufferData(Buffer* buffer) {
  return Guard(buffer, [&]() -> void* { return buffer->memory().data; });
}

void oidnReadBuffer(Buffer* buffer, size_t offset, size_t bytes, void* to) {
  Copy(buffer, offset, bytes, to, kToHost, /*waits=*/true);
}

void oidnReadBufferAsync(Buffer* buffer, size_t offset, size_t bytes, void* to) {
  Copy(buffer, offset, bytes, to, kToHost, /*waits=*/false);
}

void oidnWriteBuffer(Buffer* buffer, size_t offset, size_t bytes, const void* from) {
  Copy(buffer, offset, bytes, from, kFromHost, /*waits=*/true);
}

void oidnWriteBufferAsync(Buffer* buffer, size_t offset, size_t bytes, const void* from) {
  Copy(buffer, offset, bytes, from, kFromHost, /*waits=*/false);
}

void oidnRetainBuffer(Buffer* buffer) { RetainHandle(buffer); }
void oidnReleaseBuffer(Buffer* buffer) { ReleaseHandle(buffer); }

}  // namespace radeonml::oidn
