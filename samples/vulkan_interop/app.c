#include "app.h"

#include <stdio.h>
#include <stdlib.h>

enum { kMostOfAKind = 16 };

void CheckVk(VkResult result) {
  if (result >= VK_SUCCESS) return;
  fprintf(stderr, "Vulkan failed with error %d\n", result);
  exit(EXIT_FAILURE);
}

static VKAPI_ATTR VkBool32 VKAPI_CALL Complain(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                               VkDebugUtilsMessageTypeFlagsEXT type,
                                               const VkDebugUtilsMessengerCallbackDataEXT* data,
                                               void* app) {
  (void)severity, (void)type;
  fprintf(stderr, "validation: %s\n", data->pMessage);
  ++((App*)app)->complaints;
  return VK_FALSE;
}

static void CreateInstance(App* app) {
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const char* extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                              VK_EXT_LAYER_SETTINGS_EXTENSION_NAME};
  const VkBool32 on = VK_TRUE;
  const VkLayerSettingEXT sync = {layer, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on};
  const VkLayerSettingsCreateInfoEXT settings = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                                 NULL, 1, &sync};
  const VkApplicationInfo version = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = app->vk.api_version};
  const VkInstanceCreateInfo plain = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &version};
  const VkInstanceCreateInfo validated = {plain.sType, &settings, 0, &version,
                                          1,           &layer,    2, extensions};
  if (vkCreateInstance(&validated, NULL, &app->vk.instance) != VK_SUCCESS) {
    CheckVk(vkCreateInstance(&plain, NULL, &app->vk.instance));
    return;
  }
  const VkDebugUtilsMessengerCreateInfoEXT messenger = {
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT, .pfnUserCallback = Complain,
      .pUserData = app};
  CheckVk(((PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
      app->vk.instance, "vkCreateDebugUtilsMessengerEXT"))(app->vk.instance, &messenger, NULL,
                                                           &app->messenger));
}

// Of those that RadeonML can use: a discrete GPU, or else any GPU, or else any.
static VkPhysicalDevice BestDevice(rml_vk_device vk) {
  VkPhysicalDevice all[kMostOfAKind], best = VK_NULL_HANDLE;
  uint32_t count = kMostOfAKind;
  int best_rank = 0;
  CheckVk(vkEnumeratePhysicalDevices(vk.instance, &count, all));
  for (uint32_t i = 0; i < count; ++i) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(all[i], &properties);
    const int rank = 1 + (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) +
                     (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
    rml_vk_requirements needs = {sizeof needs};
    vk.physical_device = all[i];
    if (rank <= best_rank || rmlGetVkRequirements(&vk, &needs) != RML_OK) continue;
    best = all[i];
    best_rank = rank;
  }
  return best;
}

void StartApp(App* app, uint32_t api_version) {
  *app = (App){.vk = {sizeof app->vk, vkGetInstanceProcAddr, .api_version = api_version},
               .enabled = {sizeof app->enabled}};
  CreateInstance(app);
  app->vk.physical_device = BestDevice(app->vk);
  if (rmlGetVkRequirements(&app->vk, &app->enabled) != RML_OK) exit(EXIT_FAILURE);
}

void CreateDevice(App* app) {
  VkQueueFamilyProperties families[kMostOfAKind];
  uint32_t count = kMostOfAKind;
  vkGetPhysicalDeviceQueueFamilyProperties(app->vk.physical_device, &count, families);
  uint32_t family = 0;
  while (family + 1 < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) ++family;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = family, 1, &priority};
  app->creation = (VkDeviceCreateInfo){VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &app->enabled.features,
                                       .enabledExtensionCount = app->enabled.num_extensions,
                                       .ppEnabledExtensionNames = app->enabled.extensions};
  VkDeviceCreateInfo with_queue = app->creation;
  with_queue.queueCreateInfoCount = 1;
  with_queue.pQueueCreateInfos = &queue;
  CheckVk(vkCreateDevice(app->vk.physical_device, &with_queue, NULL, &app->vk.device));
  app->vk.created_with = &app->creation;
  app->vk.queue_family = family;
  vkGetDeviceQueue(app->vk.device, family, 0, &app->vk.queue);
  const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = family};
  CheckVk(vkCreateCommandPool(app->vk.device, &pool, NULL, &app->pool));
}

void EndApp(App* app) {
  CheckVk(vkDeviceWaitIdle(app->vk.device));
  vkDestroyCommandPool(app->vk.device, app->pool, NULL);
  vkDestroyDevice(app->vk.device, NULL);
  if (app->messenger) {
    ((PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
        app->vk.instance, "vkDestroyDebugUtilsMessengerEXT"))(app->vk.instance, app->messenger,
                                                              NULL);
  }
  vkDestroyInstance(app->vk.instance, NULL);
}

static VkDeviceMemory Allocate(const App* app, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags wanted) {
  VkPhysicalDeviceMemoryProperties offer;
  vkGetPhysicalDeviceMemoryProperties(app->vk.physical_device, &offer);
  uint32_t type = 0;  // Vulkan promises one for both of our uses.
  while (!(needs.memoryTypeBits >> type & 1) ||
         (offer.memoryTypes[type].propertyFlags & wanted) != wanted) {
    ++type;
  }
  const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                     type};
  VkDeviceMemory memory;
  CheckVk(vkAllocateMemory(app->vk.device, &info, NULL, &memory));
  return memory;
}

Buffer NewBuffer(const App* app, VkDeviceSize size, VkBufferUsageFlags usage) {
  Buffer made = {{sizeof made.vk, .size = size, .usage = usage}};
  const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size,
                                   .usage = usage};
  CheckVk(vkCreateBuffer(app->vk.device, &info, NULL, &made.vk.buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(app->vk.device, made.vk.buffer, &needs);
  made.memory = Allocate(
      app, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  CheckVk(vkBindBufferMemory(app->vk.device, made.vk.buffer, made.memory, 0));
  CheckVk(vkMapMemory(app->vk.device, made.memory, 0, size, 0, &made.data));
  return made;
}

void DestroyBuffer(const App* app, const Buffer* buffer) {
  vkDestroyBuffer(app->vk.device, buffer->vk.buffer, NULL);
  vkFreeMemory(app->vk.device, buffer->memory, NULL);
}

Image NewImage(const App* app, VkCommandBuffer commands, VkExtent2D extent, VkFormat format,
               VkImageUsageFlags usage, VkImageLayout layout) {
  usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  Image made = {{sizeof made.vk, .format = format, .usage = usage, .layout = layout},
                .extent = {extent.width, extent.height, 1}};
  const VkImageCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .imageType = VK_IMAGE_TYPE_2D,
                                  .format = format,
                                  .extent = made.extent,
                                  .mipLevels = 1,
                                  .arrayLayers = 1,
                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                  .usage = usage};
  CheckVk(vkCreateImage(app->vk.device, &info, NULL, &made.vk.image));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(app->vk.device, made.vk.image, &needs);
  made.memory = Allocate(app, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  CheckVk(vkBindImageMemory(app->vk.device, made.vk.image, made.memory, 0));
  const VkImageMemoryBarrier transition = {
      VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT, .newLayout = layout,
      .image = made.vk.image, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &transition);
  return made;
}

void DestroyImage(const App* app, const Image* image) {
  vkDestroyImage(app->vk.device, image->vk.image, NULL);
  vkFreeMemory(app->vk.device, image->memory, NULL);
}

VkCommandBuffer BeginCommands(const App* app) {
  const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = app->pool, .commandBufferCount = 1};
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                          .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  VkCommandBuffer commands;
  CheckVk(vkAllocateCommandBuffers(app->vk.device, &info, &commands));
  CheckVk(vkBeginCommandBuffer(commands, &begin));
  return commands;
}

void Barrier(VkCommandBuffer commands) {
  const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                   VK_ACCESS_MEMORY_WRITE_BIT,
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &barrier, 0, NULL, 0, NULL);
}

void CopyToBuffer(VkCommandBuffer commands, const Image* image, const Buffer* buffer) {
  const VkBufferImageCopy whole = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = image->extent};
  vkCmdCopyImageToBuffer(commands, image->vk.image, VK_IMAGE_LAYOUT_GENERAL, buffer->vk.buffer, 1,
                         &whole);
}

void Submit(const App* app, VkCommandBuffer commands, VkFence fence) {
  const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                             .pCommandBuffers = &commands};
  CheckVk(vkQueueSubmit(app->vk.queue, 1, &info, fence));
}
