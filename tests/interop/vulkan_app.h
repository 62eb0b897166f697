#pragma once

#include <deque>
#include <span>

#include "interop/support.h"
#include "vulkan_interop/app.h"

namespace radeonml::testing {

/// An application with a device of its own. The validation layer must be silent up to its end,
/// which is after the library's objects and before its own.
struct VulkanApp {
  explicit VulkanApp(uint32_t api_version = VK_API_VERSION_1_3) { StartApp(&app, api_version); }
  VulkanApp(const VulkanApp&) = delete;
  VulkanApp& operator=(const VulkanApp&) = delete;
  ~VulkanApp() {
    context.Reset();
    CheckVk(vkDeviceWaitIdle(app.vk.device));
    for (const Buffer& buffer : buffers) DestroyBuffer(&app, &buffer);
    for (const Image& image : images) DestroyImage(&app, &image);
    EndApp(&app);
    CHECK(app.complaints == 0);
  }

  void Open() {
    CreateDevice(&app);
    context = ContextHandle::From(rmlCreateContextFromVkQueue, &app.vk, 0);
  }

  template <typename T = float>
  const Buffer& Holding(const std::vector<T>& values,
                        VkBufferUsageFlags usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) {
    const Buffer& buffer = buffers.emplace_back(NewBuffer(&app, values.size() * sizeof(T), usage));
    std::ranges::copy(values, static_cast<T*>(buffer.data));
    return buffer;
  }

  template <typename T = float>
  static std::vector<T> In(const Buffer& buffer) {
    const std::span values(static_cast<const T*>(buffer.data), buffer.vk.size / sizeof(T));
    return {values.begin(), values.end()};
  }

  TensorHandle Wrap(const Buffer& buffer, const Shape& dims, VkDeviceSize offset = 0,
                    rml_element_type type = RML_ELEMENT_FLOAT32) const {
    rml_vk_buffer place = buffer.vk;
    place.offset = offset;
    const rml_value_info info = InfoOf(dims, type);
    return TensorHandle::From(rmlCreateTensorFromVkBuffer, context, &place, &info,
                              RML_ACCESS_MODE_READ_WRITE);
  }

  void Start(VkCommandBuffer commands, int times = 1) const {
    CheckVk(vkEndCommandBuffer(commands));
    for (int i = 0; i < times; ++i) Submit(&app, commands, VK_NULL_HANDLE);
  }
  void Wait() const { CheckVk(vkQueueWaitIdle(app.vk.queue)); }

  App app{};
  std::deque<Buffer> buffers;
  std::deque<Image> images;
  ContextHandle context;
};

struct OpenVulkanApp : VulkanApp {
  OpenVulkanApp() { Open(); }
};

}  // namespace radeonml::testing
