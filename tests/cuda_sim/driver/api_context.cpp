// Entry points: contexts.
#include <utility>

#include "driver/driver.h"

using namespace cuda_sim;

namespace {

CUcontext HandleOf(Context* context) { return reinterpret_cast<CUcontext>(context); }

Context& FindContext(Driver& driver, CUcontext handle) {
  for (Context& context : driver.contexts) {
    if (HandleOf(&context) == handle && context.is_alive) return context;
  }
  throw Failure(CUDA_ERROR_INVALID_CONTEXT, "the handle names no live context");
}

}  // namespace

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return Guard(__func__, [&](Driver& driver) {
    RequireDevice(device);
    Deref(context) = HandleOf(&driver.primary());
    driver.primary().is_alive = true;
    driver.primary_references++;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return Guard(__func__, [&](Driver& driver) {
    RequireDevice(device);
    Require(driver.primary_references > 0, CUDA_ERROR_INVALID_CONTEXT,
            "the primary context is not retained");
    if (--driver.primary_references == 0) driver.Destroy(driver.primary());
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return Guard(__func__, [&](Driver& driver) {
    RequireDevice(device);
    Deref(flags) = 0;
    Deref(active) = driver.primary().is_alive ? 1 : 0;
  });
}

CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams*, unsigned, CUdevice device) {
  return Guard(__func__, [&](Driver& driver) {
    RequireDevice(device);
    CUcontext& result = Deref(context);
    Context& created = driver.contexts.emplace_back(Context{.is_alive = true});
    ThisThread().contexts.push_back(&created);
    result = HandleOf(&created);
  });
}

CUresult cuCtxDestroy(CUcontext handle) {
  return Guard(__func__, [&](Driver& driver) {
    Context& context = FindContext(driver, handle);
    Require(&context != &driver.primary(), CUDA_ERROR_INVALID_CONTEXT,
            "the primary context is released, not destroyed");
    driver.Destroy(context);
    std::vector<Context*>& stack = ThisThread().contexts;
    if (!stack.empty() && stack.back() == &context) stack.pop_back();
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return Guard(__func__, [&](Driver& driver) {
    ThisThread().contexts.push_back(&FindContext(driver, context));
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return Guard(__func__, [&](Driver&) {
    std::vector<Context*>& stack = ThisThread().contexts;
    Require(!stack.empty(), CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    if (context != nullptr) *context = HandleOf(stack.back());
    stack.pop_back();
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return Guard(__func__, [&](Driver& driver) {
    Context* context = handle == nullptr ? nullptr : &FindContext(driver, handle);
    std::vector<Context*>& stack = ThisThread().contexts;
    if (!stack.empty()) stack.pop_back();
    if (context != nullptr) stack.push_back(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return Guard(__func__, [&](Driver&) {
    const std::vector<Context*>& stack = ThisThread().contexts;
    Deref(context) = stack.empty() ? nullptr : HandleOf(stack.back());
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return Guard(__func__, [&](Driver&) {
    Driver::Current();
    Deref(device) = 0;
  });
}

CUresult cuCtxSynchronize() {
  return Guard(__func__, [&](Driver&) {
    Context& context = Driver::Current();
    context.CompleteAll();
    context.ThrowIfFaulted();
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return Guard(__func__, [&](Driver&) { std::swap(Deref(mode), ThisThread().capture_mode); });
}
