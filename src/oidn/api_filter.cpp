// The calls for filters.

#include <cstdint>

#include "oidn/buffer.h"
#include "oidn/filter.h"
#include "oidn/guard.h"

namespace radeonml::oidn {

Filter* oidnNewFilter(Device* device, const char* type) {
  return Guard(device, [&] {
    device->engine();
    return new Filter(*device, NotNull(type, "type"));
  });
}

void oidnRetainFilter(Filter* filter) { RetainHandle(filter); }
void oidnReleaseFilter(Filter* filter) { ReleaseHandle(filter); }

void oidnSetFilterImage(Filter* filter, const char* name, Buffer* buffer, int format, size_t width,
                        size_t height, size_t offset, size_t pixel_stride, size_t row_stride) {
  Guard(filter, [&] {
    if (&NotNull(buffer, "buffer")->device() != &filter->device())
      Fail(Code::kInvalidArgument, "the buffer is of another device");
    Image image = Image::Of(format, width, height, pixel_stride, row_stride);
    image.memory = buffer->Part(offset, image.bytes);
    filter->SetImage(NameOf(name), image);
  });
}

void oidnSetSharedFilterImage(Filter* filter, const char* name, void* pointer, int format,
                              size_t width, size_t height, size_t offset, size_t pixel_stride,
                              size_t row_stride) {
  Guard(filter, [&] {
    if (pointer == nullptr && (width == 0 || height == 0))
      return filter->SetImage(NameOf(name), std::nullopt);
    Image image = Image::Of(format, width, height, pixel_stride, row_stride);
    const size_t room = UINTPTR_MAX - reinterpret_cast<uintptr_t>(NotNull(pointer, "pointer"));
    if (offset > room || image.bytes > room - offset)
      Fail(Code::kInvalidArgument, "an offset of {} bytes is too large", offset);
    image.memory = filter->device().engine().Borrow(static_cast<std::byte*>(pointer) + offset);
    filter->SetImage(NameOf(name), image);
  });
}

void oidnUnsetFilterImage(Filter* filter, const char* name) {
  Guard(filter, [&] { filter->SetImage(NameOf(name), std::nullopt); });
}

void oidnSetSharedFilterData(Filter* filter, const char* name, void* data, size_t bytes) {
  Guard(filter, [&] {
    if (bytes > 0) NotNull(data, "data");
    filter->SetData(NameOf(name), std::span(static_cast<const std::byte*>(data), bytes));
  });
}

void oidnUpdateFilterData(Filter* filter, const char* name) {
  Guard(filter, [&] { filter->SetData(NameOf(name), std::nullopt); });
}

void oidnUnsetFilterData(Filter* filter, const char* name) {
  oidnSetSharedFilterData(filter, name, nullptr, 0);
}

void oidnSetFilterBool(Filter* filter, const char* name, bool value) {
  oidnSetFilterInt(filter, name, value ? 1 : 0);
}

bool oidnGetFilterBool(Filter* filter, const char* name) {
  return oidnGetFilterInt(filter, name) != 0;
}

void oidnSetFilterInt(Filter* filter, const char* name, int value) {
  Guard(filter, [&] { filter->SetInt(NameOf(name), value); });
}

int oidnGetFilterInt(Filter* filter, const char* name) {
  return Guard(filter, [&] { return filter->GetInt(NameOf(name)); });
}

void oidnSetFilterFloat(Filter* filter, const char* name, float value) {
  Guard(filter, [&] { filter->SetFloat(NameOf(name), value); });
}

float oidnGetFilterFloat(Filter* filter, const char* name) {
  return Guard(filter, [&] { return filter->GetFloat(NameOf(name)); });
}

void oidnSetFilterProgressMonitorFunction(Filter* filter, ProgressFunction function, void* user) {
  Guard(filter, [&] { filter->SetProgress({function, user}); });
}

void oidnCommitFilter(Filter* filter) {
  Guard(filter, [&] { filter->Commit(); });
}

void oidnExecuteFilter(Filter* filter) {
  Guard(filter, [&] {
    const std::shared_ptr<const Job> job = filter->NewJob();
    Regardless([&] { filter->device().Wait(); },
               [&] {
                 if (job) job->Run();
               });
  });
}

void oidnExecuteFilterAsync(Filter* filter) {
  Guard(filter, [&] {
    if (const std::shared_ptr<const Job> job = filter->NewJob())
      filter->device().engine().Start(job);
  });
}

}  // namespace radeonml::oidn
