#pragma once

#include "device/cuda/context.h"

namespace radeonml::device::cuda {

/// The one queue of a device's copies and runs. It neither waits for the application's default
/// stream, nor holds that up.
class Stream {
 public:
  explicit Stream(const Context& context)
      : context_(context),
        handle_(context.Create("create a stream", &Driver::StreamDestroy, &Driver::StreamCreate,
                               CU_STREAM_NON_BLOCKING)) {}

  CUstream get() const { return handle_.get(); }

  void Wait() const { context_.Call("finish its work", &Driver::StreamSynchronize, get()); }
  /// Call this before releasing what the stream's work may use.
  void Drain() const noexcept { context_.Try(&Driver::StreamSynchronize, get()); }

 private:
  const Context& context_;
  Owned<CUstream> handle_;
};

/// A point in a stream's work.
class Event {
 public:
  explicit Event(const Context& context, CUevent_flags flags = CU_EVENT_DISABLE_TIMING)
      : context_(context),
        handle_(context.Create("create an event", &Driver::EventDestroy, &Driver::EventCreate,
                               flags)) {}

  CUevent get() const { return handle_.get(); }

  void Record(const Stream& stream) {
    context_.Call("record an event", &Driver::EventRecord, get(), stream.get());
  }
  /// Returns at once if it was never recorded.
  void Wait() const { context_.Call("finish its work", &Driver::EventSynchronize, get()); }

 private:
  const Context& context_;
  Owned<CUevent> handle_;
};

}  // namespace radeonml::device::cuda
