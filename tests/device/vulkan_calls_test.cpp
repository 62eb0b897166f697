// What we ask of a Vulkan driver. The library takes one function from the loader by name, and this
// program's own takes its place, to watch some calls and to change some answers.
#include <doctest/doctest.h>
#include <vulkan/vulkan_core.h>

#include <cstring>
#include <string_view>

#include "base/log.h"
#include "cli/temporary_folder.h"
#include "device/disk_cache.h"
#include "device/support.h"
#include "drivers/shims/loader_hook.h"

namespace {

constexpr std::string_view kBinary =
    "A driver's machine code, which is longer than a cache's header.";

struct Driver {
  /// Whether it poses as a discrete card whose memory is full. Type 1 is then the host's.
  bool is_full = false;
  /// Whether it poses as Meteor Lake, whose type 0 is not cached and whose type 1 is not coherent.
  bool is_meteor_lake = false;

  int shape_queries = 0;
  VkInstanceCreateFlags instance_flags = 0;
  uint32_t push_constant_bytes = 0;
  std::string cache_contents;
  std::string cache_control;  ///< An F for each flush, and an I for each invalidation.
};
Driver driver;

/// Hands out `Hook`, which is given the real function before the call's own arguments.
template <auto Hook, typename Result, typename... Args>
PFN_vkVoidFunction Hooked(Result (*real)(Args...)) {
  static Result (*function)(Args...);
  function = real;
  return reinterpret_cast<PFN_vkVoidFunction>(
      +[](Args... args) { return Hook(function, args...); });
}

VkResult CreateInstance(PFN_vkCreateInstance real, const VkInstanceCreateInfo* info,
                        const VkAllocationCallbacks* allocator, VkInstance* instance) {
  driver.instance_flags = info->flags;
  return real(info, allocator, instance);
}

VkResult GetPhysicalDeviceCooperativeMatrixPropertiesKHR(
    PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR real, VkPhysicalDevice card,
    uint32_t* count, VkCooperativeMatrixPropertiesKHR* shapes) {
  ++driver.shape_queries;
  return real(card, count, shapes);
}

VkResult CreatePipelineLayout(PFN_vkCreatePipelineLayout real, VkDevice device,
                              const VkPipelineLayoutCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkPipelineLayout* layout) {
  driver.push_constant_bytes = info->pPushConstantRanges->size;
  return real(device, info, allocator, layout);
}

VkResult CreatePipelineCache(PFN_vkCreatePipelineCache real, VkDevice device,
                             const VkPipelineCacheCreateInfo* info,
                             const VkAllocationCallbacks* allocator, VkPipelineCache* cache) {
  driver.cache_contents.assign(static_cast<const char*>(info->pInitialData), info->initialDataSize);
  const VkPipelineCacheCreateInfo empty{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
  return real(device, &empty, allocator, cache);
}

VkResult GetPipelineCacheData(PFN_vkGetPipelineCacheData /*real*/, VkDevice /*device*/,
                              VkPipelineCache /*cache*/, size_t* size, void* data) {
  *size = kBinary.size();
  if (data != nullptr) std::memcpy(data, kBinary.data(), kBinary.size());
  return VK_SUCCESS;
}

void GetPhysicalDeviceProperties(PFN_vkGetPhysicalDeviceProperties real, VkPhysicalDevice card,
                                 VkPhysicalDeviceProperties* properties) {
  real(card, properties);
  if (driver.is_full) properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

void GetPhysicalDeviceMemoryProperties(PFN_vkGetPhysicalDeviceMemoryProperties real,
                                       VkPhysicalDevice card,
                                       VkPhysicalDeviceMemoryProperties* memory) {
  real(card, memory);
  if (driver.is_meteor_lake) {
    const VkMemoryPropertyFlags all = memory->memoryTypes[0].propertyFlags;
    memory->memoryTypeCount = 2;
    memory->memoryTypes[0] = {all & ~VK_MEMORY_PROPERTY_HOST_CACHED_BIT};
    memory->memoryTypes[1] = {all & ~VK_MEMORY_PROPERTY_HOST_COHERENT_BIT};
  }
  if (!driver.is_full) return;
  memory->memoryTypeCount = 2;
  memory->memoryTypes[1] = {memory->memoryTypes[0].propertyFlags &
                            ~VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  memory->memoryTypes[0] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
}

void GetBufferMemoryRequirements2(PFN_vkGetBufferMemoryRequirements2 real, VkDevice device,
                                  const VkBufferMemoryRequirementsInfo2* info,
                                  VkMemoryRequirements2* needs) {
  real(device, info, needs);
  if (driver.is_full || driver.is_meteor_lake) needs->memoryRequirements.memoryTypeBits = 0b11;
}

VkResult AllocateMemory(PFN_vkAllocateMemory real, VkDevice device,
                        const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* allocator,
                        VkDeviceMemory* memory) {
  VkMemoryAllocateInfo own = *info;
  if (driver.is_full && own.memoryTypeIndex == 0) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  own.memoryTypeIndex = 0;
  return real(device, &own, allocator, memory);
}

VkResult FlushMappedMemoryRanges(PFN_vkFlushMappedMemoryRanges real, VkDevice device,
                                 uint32_t count, const VkMappedMemoryRange* ranges) {
  driver.cache_control += 'F';
  return real(device, count, ranges);
}

VkResult InvalidateMappedMemoryRanges(PFN_vkInvalidateMappedMemoryRanges real, VkDevice device,
                                      uint32_t count, const VkMappedMemoryRange* ranges) {
  driver.cache_control += 'I';
  return real(device, count, ranges);
}

PFN_vkVoidFunction Wrapped(std::string_view name, PFN_vkVoidFunction real);

PFN_vkVoidFunction GetDeviceProcAddr(PFN_vkGetDeviceProcAddr real, VkDevice device,
                                     const char* name) {
  return Wrapped(name, real(device, name));
}

PFN_vkVoidFunction Wrapped(std::string_view name, PFN_vkVoidFunction real) {
  if (real == nullptr) return real;
#define HOOK(function) \
  if (name == "vk" #function) return Hooked<function>(reinterpret_cast<PFN_vk##function>(real));
  HOOK(AllocateMemory)
  HOOK(CreateInstance)
  HOOK(CreatePipelineCache)
  HOOK(CreatePipelineLayout)
  HOOK(FlushMappedMemoryRanges)
  HOOK(GetBufferMemoryRequirements2)
  HOOK(GetDeviceProcAddr)
  HOOK(GetPhysicalDeviceCooperativeMatrixPropertiesKHR)
  HOOK(GetPhysicalDeviceMemoryProperties)
  HOOK(GetPhysicalDeviceProperties)
  HOOK(GetPipelineCacheData)
  HOOK(InvalidateMappedMemoryRanges)
  return real;
}

}  // namespace

PFN_vkVoidFunction Intercepted(std::string_view name, PFN_vkVoidFunction real) {
  return Wrapped(name, real);
}

namespace radeonml::device::testing {
namespace {

struct Watching {
  Watching() { driver = {}; }

  /// The selector of lavapipe, whose one type of memory the pose relies on.
  static std::string Software() {
    const std::vector<Info> devices = ListDevices().devices;
    return SelectorOf(*std::ranges::find(devices, Kind::kSoftware, &Info::kind));
  }
};

TEST_CASE_FIXTURE(Watching, "listing asks for portability drivers, and for no matrix shapes") {
  const std::string selector = Software();
  CHECK(driver.instance_flags == VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR);
  CHECK(driver.shape_queries == 0);
  CHECK(OpenDevice(selector)->info().capabilities.matrix);
}

TEST_CASE_FIXTURE(Watching, "a kernel declares the push constants that it has, and no more") {
  CompileOne(*OpenDevice(Software()), StepSource());
  CHECK(driver.push_constant_bytes == StepSource().argument_bytes);
}

TEST_CASE_FIXTURE(Watching, "the driver gets back what it cached for the same kernel") {
  const radeonml::testing::TemporaryFolder folder;
  DiskCache::Set(folder.Path(), uint64_t{64} << 20U);
  KernelSource other = StepSource();
  other.text.insert(0, "const u32 kOther = 12345u;\n");
  for (const auto& [source, contents] :
       {std::pair{StepSource(), std::string_view()}, {StepSource(), kBinary}, {other, {}}}) {
    CompileOne(*OpenDevice(Software()), source);
    CHECK(driver.cache_contents == contents);
  }
  DiskCache::Set(std::nullopt, 0);
}

TEST_CASE_FIXTURE(Watching, "the host reads from cached memory even where that is not coherent") {
  const std::string selector = Software();
  driver.is_meteor_lake = true;
  const auto x = Upload<uint32_t>(*OpenDevice(selector), {1, 2});
  CHECK(driver.cache_control == "");
  CHECK(Download<uint32_t>(*x) == Words{1, 2});
  CHECK(driver.cache_control == "I");
  x->Fetch();
  CHECK(driver.cache_control == "IFI");
}

TEST_CASE_FIXTURE(Watching, "a card that is full takes the host's memory, and says so once") {
  const std::string selector = Software();
  driver.is_full = true;
  const std::shared_ptr<Device> device = OpenDevice(selector);
  std::vector<std::string> warnings;
  SetLogSink([&](LogLevel, const char* message) { warnings.emplace_back(message); });
  const auto x = Upload<uint32_t>(*device, {1, 2});
  const auto y = Upload<uint32_t>(*device, {3});
  SetLogSink({});
  Run(*device, {Step(CompileOne(*device, StepSource()), *x)});
  CHECK(Download<uint32_t>(*x) == Words{3, 7});
  REQUIRE(warnings.size() == 1);
  CHECK(warnings.front().find("is full") != std::string::npos);
}

}  // namespace
}  // namespace radeonml::device::testing
