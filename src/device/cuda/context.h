#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include "device/cuda/api.h"

namespace radeonml::device::cuda {

/// A handle of the driver's, and the way to release it.
template <typename Handle>
class Owned {
 public:
  Owned() = default;
  Owned(Handle handle, std::function<void(Handle)> release)
      : handle_(handle), release_(std::move(release)) {}
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    std::swap(release_, other.release_);
    return *this;
  }
  ~Owned() {
    if (release_) release_(handle_);
  }

  Handle get() const { return handle_; }

 private:
  Handle handle_{};
  std::function<void(Handle)> release_;
};

/// A stream of the application's, and the context that it is in.
struct BorrowedStream {
  CUcontext context = nullptr;
  CUstream stream = nullptr;
};

/// The application's context, or else a share in a card's primary one, which CUDA's runtime and so
/// most applications use. It is current only during a call made through this class, on any thread.
class Context {
 public:
  Context(const Driver& driver, CUdevice device, CUcontext borrowed = nullptr);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const Driver& driver() const { return driver_; }
  CUdevice device() const { return device_; }

  /// Calls a function of the driver, and throws if it fails. `action` completes "CUDA could not".
  template <typename Function, typename... Arguments>
  void Call(std::string_view action, Function Driver::* function, Arguments... arguments) const {
    driver_.Check(Try(function, arguments...), action);
  }

  /// For destructors, which can do nothing about a lost device or a driver that has shut down.
  template <typename Function, typename... Arguments>
  CUresult Try(Function Driver::* function, Arguments... arguments) const noexcept {
    const Visit visit(*this);
    return visit.result() == CUDA_SUCCESS ? (driver_.*function)(arguments...) : visit.result();
  }

  /// Calls `create(&handle, arguments...)`. The context must outlive the handle.
  template <typename Handle, typename Function, typename... Arguments>
  Owned<Handle> Create(std::string_view action, CUresult (CUDAAPI* Driver::*destroy)(Handle),
                       Function Driver::* create, Arguments... arguments) const {
    Handle handle{};
    Call(action, create, &handle, arguments...);
    return {handle, [this, destroy](Handle owned) { Try(destroy, owned); }};
  }

 private:
  /// Makes the context current, and afterwards puts the thread back as it was.
  class Visit {
   public:
    explicit Visit(const Context& context) noexcept;
    ~Visit();
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;

    CUresult result() const { return result_; }

   private:
    const Driver& driver_;
    CUresult result_;
    bool pushed_;
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
  };

  Driver driver_;
  CUdevice device_;
  CUcontext handle_;
  bool is_borrowed_;
};

}  // namespace radeonml::device::cuda
