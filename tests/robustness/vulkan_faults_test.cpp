// Fails each Vulkan call in turn. The library takes one function from the loader by name, and this
// program's own takes its place.
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <string_view>

#include "drivers/shims/loader_hook.h"
#include "robustness/support.h"

namespace {

struct Saboteur {
  std::atomic<int> until_failure = -1;
  std::atomic<int> live_objects = 0;
  VkResult error = VK_SUCCESS;
  bool lasts = false;
  std::atomic<bool> has_failed = false;

  bool Fails() {
    return (until_failure-- == 0 && !has_failed.exchange(true)) || (lasts && has_failed);
  }
};
Saboteur saboteur;

enum class Effect : uint8_t { kNone, kCreates, kDestroys, kSubmits, kWaits };

template <int kLine, Effect kEffect, typename Result, typename... Args>
PFN_vkVoidFunction Wrapped(Result (*real)(Args...)) {
  static std::atomic<Result (*)(Args...)> function;
  function = real;
  return reinterpret_cast<PFN_vkVoidFunction>(+[](Args... args) -> Result {
    if constexpr (kEffect == Effect::kDestroys) {
      --saboteur.live_objects;
      return function.load()(args...);
    } else {
      // Of these calls, only two may say that the device is lost.
      const bool may_fail = !saboteur.lasts || kEffect >= Effect::kSubmits;
      const bool fails = may_fail && saboteur.Fails();
      // A device that is lost runs nothing any more.
      const bool is_called = !fails || (kEffect == Effect::kWaits && saboteur.lasts);
      const VkResult result = is_called ? function.load()(args...) : saboteur.error;
      if (kEffect == Effect::kCreates && result == VK_SUCCESS) ++saboteur.live_objects;
      return fails ? saboteur.error : result;
    }
  });
}

PFN_vkVoidFunction Wrapped(std::string_view name, PFN_vkVoidFunction real) {
  if (real == nullptr) return real;
#define WRAP(function, effect) \
  if (name == #function)       \
    return Wrapped<__LINE__, Effect::effect>(reinterpret_cast<PFN_##function>(real));
#define WRAP_OBJECT(create, destroy) WRAP(create, kCreates) WRAP(destroy, kDestroys)
  WRAP_OBJECT(vkCreateInstance, vkDestroyInstance)
  WRAP_OBJECT(vkCreateDevice, vkDestroyDevice)
  WRAP_OBJECT(vkCreateCommandPool, vkDestroyCommandPool)
  WRAP_OBJECT(vkCreateComputePipelines, vkDestroyPipeline)
  WRAP_OBJECT(vkCreatePipelineLayout, vkDestroyPipelineLayout)
  WRAP_OBJECT(vkCreateSemaphore, vkDestroySemaphore)
  WRAP_OBJECT(vkCreateShaderModule, vkDestroyShaderModule)
  WRAP_OBJECT(vkCreateBuffer, vkDestroyBuffer)
  WRAP_OBJECT(vkAllocateMemory, vkFreeMemory)
  WRAP(vkEnumeratePhysicalDevices, kNone)
  WRAP(vkEnumerateDeviceExtensionProperties, kNone)
  WRAP(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR, kNone)
  WRAP(vkAllocateCommandBuffers, kNone)
  WRAP(vkBeginCommandBuffer, kNone)
  WRAP(vkEndCommandBuffer, kNone)
  WRAP(vkBindBufferMemory, kNone)
  WRAP(vkBindBufferMemory2, kNone)
  WRAP(vkMapMemory, kNone)
  WRAP(vkQueueSubmit, kSubmits)
  WRAP(vkWaitSemaphores, kWaits)
  if (name != "vkGetDeviceProcAddr") return real;
  static std::atomic<PFN_vkGetDeviceProcAddr> get;
  get = reinterpret_cast<PFN_vkGetDeviceProcAddr>(real);
  return reinterpret_cast<PFN_vkVoidFunction>(
      +[](VkDevice device, const char* own) { return Wrapped(own, get.load()(device, own)); });
}

}  // namespace

PFN_vkVoidFunction Intercepted(std::string_view name, PFN_vkVoidFunction real) {
  return Wrapped(name, real);
}

namespace radeonml::testing {
namespace {

void FailEachInTurn(VkResult error, bool lasts, rml_status expected, const char* words) {
  saboteur.error = error;
  saboteur.lasts = lasts;
  int refusals = 0;
  for (int nth = 0;; ++nth) {
    CAPTURE(nth);
    saboteur.until_failure = nth;
    const rml_status status = StatusOf([] {
      const ContextHandle context = NewContext();
      LoadAndRun(context);
      SubmitWithState(context);
      LoadAndRun(context);  // With its kernels compiled, and after submitted work.
    });
    saboteur.until_failure = -1;
    const bool has_failed = saboteur.has_failed.exchange(false);
    INFO(std::string(rmlGetLastError()));
    REQUIRE(saboteur.live_objects == 0);
    if (!has_failed) {
      CHECK(status == RML_OK);  // So a new context works.
      break;
    }
    // The allocator tries again with less, and `LoadAndRun` has then checked the answer.
    if (status == RML_OK) continue;
    ++refusals;
    CHECK(status == expected);
    CHECK(LastErrorSays(words));
  }
  MESSAGE(refusals, " refusals");
  CHECK(refusals > 10);
}

TEST_CASE("a call that runs out of memory gives that status, and leaks nothing") {
  FailEachInTurn(VK_ERROR_OUT_OF_DEVICE_MEMORY, /*lasts=*/false, RML_ERROR_OUT_OF_MEMORY,
                 "out of memory");
}

TEST_CASE("a device that is lost at any call gives that status, and leaks nothing") {
  FailEachInTurn(VK_ERROR_DEVICE_LOST, /*lasts=*/true, RML_ERROR_DEVICE_NOT_FOUND,
                 "the device was lost");
}

}  // namespace
}  // namespace radeonml::testing
