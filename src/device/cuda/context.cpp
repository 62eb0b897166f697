#include "device/cuda/context.h"

namespace radeonml::device::cuda {

Context::Context(const Driver& driver, CUdevice device, CUcontext borrowed)
    : driver_(driver), device_(device), handle_(borrowed), is_borrowed_(borrowed != nullptr) {
  if (is_borrowed_) return;
  driver_.Check(driver_.DevicePrimaryCtxRetain(&handle_, device_), "open the device");
}

Context::~Context() {
  if (!is_borrowed_) driver_.DevicePrimaryCtxRelease(device_);
}

Context::Visit::Visit(const Context& context) noexcept
    : driver_(context.driver_),
      result_(driver_.CtxPushCurrent(context.handle_)),
      pushed_(result_ == CUDA_SUCCESS) {
  // While any thread of the application captures a stream, an allocation or a wait in another mode
  // would fail, and spoil that capture. Ours touch no stream that is being captured.
  if (pushed_) result_ = driver_.ThreadExchangeStreamCaptureMode(&mode_);
}

Context::Visit::~Visit() {
  if (result_ == CUDA_SUCCESS) driver_.ThreadExchangeStreamCaptureMode(&mode_);
  CUcontext popped = nullptr;
  if (pushed_) driver_.CtxPopCurrent(&popped);
}

}  // namespace radeonml::device::cuda
