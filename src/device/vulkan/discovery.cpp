#include "device/vulkan/discovery.h"

#include <memory>
#include <utility>

#include "base/companions.h"
#include "base/error.h"
#include "base/system/system.h"
#include "device/shared_library.h"
#include "device/vulkan/gpu.h"
#include "device/vulkan/vulkan_device.h"

namespace radeonml::device::vulkan {
namespace {

struct Instance {
  std::shared_ptr<ValidationLog> validation;
  InstanceFunctions vk;
  Owned<VkInstance> handle;
  Owned<VkDebugUtilsMessengerEXT> messenger;
};

/// The system's loader is the one that the application and its layers use. A container or a server
/// may have a driver and no loader, so the packages carry a spare.
SharedLibrary OpenLoader() {
  constexpr std::string_view kWhat = "Vulkan's loader";
  const std::string file = system::VulkanLoaderFile();
  try {
    return {file, kWhat};
  } catch (const Error&) {
    const std::filesystem::path spare = CompanionFolder() / file;
    if (std::error_code unreachable; !std::filesystem::exists(spare, unreachable)) throw;
    return {spare, kWhat};
  }
}

PFN_vkGetInstanceProcAddr EntryOfLoader() {
  PFN_vkGetInstanceProcAddr entry = nullptr;
  OpenLoader().Bind(entry, "vkGetInstanceProcAddr");
  return entry;
}

bool LoaderHas(PFN_vkGetInstanceProcAddr get, std::string_view extension) {
  const auto list = reinterpret_cast<PFN_vkEnumerateInstanceExtensionProperties>(
      get(nullptr, "vkEnumerateInstanceExtensionProperties"));
  return HasExtension(Enumerate(VkExtensionProperties{}, list, nullptr), extension);
}

VkInstance CreateInstanceHandle(PFN_vkGetInstanceProcAddr get, bool validated) {
  constexpr VkApplicationInfo kApplication{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pEngineName = "RadeonML",
                                           .apiVersion = VK_API_VERSION_1_3};
  constexpr const char* kLayer = "VK_LAYER_KHRONOS_validation";
  constexpr VkBool32 kOn = VK_TRUE;
  const VkLayerSettingEXT sync{kLayer, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &kOn};
  const VkLayerSettingsCreateInfoEXT settings{
      .sType = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
      .settingCount = 1,
      .pSettings = &sync};

  VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                            .pApplicationInfo = &kApplication};
  std::vector<const char*> extensions;
  // Without this, the loader hides drivers that are layered on another API, as MoltenVK is.
  if (LoaderHas(get, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
    extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
  }
  if (validated) {
    info.pNext = &settings;
    info.enabledLayerCount = 1;
    info.ppEnabledLayerNames = &kLayer;
    extensions.insert(extensions.end(),
                      {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_LAYER_SETTINGS_EXTENSION_NAME});
  }
  info.enabledExtensionCount = extensions.size();
  info.ppEnabledExtensionNames = extensions.data();
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(get(nullptr, "vkCreateInstance"));
  VkInstance handle = VK_NULL_HANDLE;
  CheckResult(create(&info, nullptr, &handle), "start");
  return handle;
}

void AttachValidationLog(Instance& instance) {
  instance.validation = std::make_shared<ValidationLog>();
  const VkDebugUtilsMessengerCreateInfoEXT info = instance.validation->MessengerInfo();
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  CheckResult(
      instance.vk.CreateDebugUtilsMessengerEXT(instance.handle.get(), &info, nullptr, &messenger),
      "attach to the validation layer");
  instance.messenger = {messenger,
                        [destroy = instance.vk.DestroyDebugUtilsMessengerEXT,
                         parent = instance.handle.get()](auto* h) { destroy(parent, h, nullptr); }};
}

std::shared_ptr<const Instance> CreateInstance() {
  auto instance = std::make_shared<Instance>();
  const bool validated = system::Variable("RML_VALIDATE") == "1";
  const PFN_vkGetInstanceProcAddr get = EntryOfLoader();
  VkInstance handle = CreateInstanceHandle(get, validated);
  instance->vk = InstanceFunctions::Load(get, handle);
  instance->handle = {handle,
                      [destroy = instance->vk.DestroyInstance](auto* h) { destroy(h, nullptr); }};
  if (validated) AttachValidationLog(*instance);
  return instance;
}

VkDevice CreateDeviceHandle(const Instance& instance, VkPhysicalDevice physical_device,
                            const Profile& profile) {
  constexpr float kPriority = 0.5F;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = profile.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &kPriority};
  Features features = profile.features;
  void* chain = features.ChainEnabled();
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, chain,
      VK_TRUE};
  const VkDeviceCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = profile.reports_statistics ? &statistics : chain,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<uint32_t>(profile.extensions.size()),
      .ppEnabledExtensionNames = profile.extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  CheckResult(instance.vk.CreateDevice(physical_device, &info, nullptr, &device),
              "open the device");
  return device;
}

Gpu CreateGpu(const std::shared_ptr<const Instance>& instance, VkPhysicalDevice physical_device,
              Profile profile) {
  VkDevice device = CreateDeviceHandle(*instance, physical_device, profile);
  Gpu gpu{.instance_functions = instance->vk,
          .vk = DeviceFunctions::Load(instance->vk.GetDeviceProcAddr, device),
          .instance = instance->handle.get(),
          .physical_device = physical_device,
          .device = device,
          .profile = std::move(profile),
          .validation = instance->validation,
          .owner = {device, [instance](VkDevice h) { instance->vk.DestroyDevice(h, nullptr); }}};
  instance->vk.GetDeviceQueue(device, gpu.profile.queue_family, 0, &gpu.queue);
  return gpu;
}

Profile ProfileToOpen(const Instance& instance, VkPhysicalDevice device, const Offer& offer,
                      const OpenOptions& options) {
  Profile profile = QueryProfile(instance.vk, device, offer);
  profile.reports_statistics = offer.reports_statistics && options.keeps_statistics;
  if (profile.reports_statistics) {
    profile.extensions.push_back(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  }
  return profile;
}

}  // namespace

std::vector<Candidate> Discover(const OfferQuery& query) {
  const std::shared_ptr<const Instance> instance = CreateInstance();
  std::vector<Candidate> candidates;
  for (VkPhysicalDevice device : Enumerate(
           VkPhysicalDevice{}, instance->vk.EnumeratePhysicalDevices, instance->handle.get())) {
    const Offer offer = query(instance->vk, device, VK_API_VERSION_1_3);
    Info info = MakeProfile(offer).info;
    const int index = info.index = static_cast<int>(candidates.size());
    const auto open = [=](const OpenOptions& options) {
      Profile profile = ProfileToOpen(*instance, device, offer, options);
      profile.info.index = index;
      return std::make_shared<VulkanDevice>(CreateGpu(instance, device, std::move(profile)));
    };
    candidates.push_back({std::move(info), open});
  }
  if (candidates.empty()) Fail(Status::kDeviceNotFound, "the Vulkan drivers found no device");
  return candidates;
}

}  // namespace radeonml::device::vulkan
