#include <bit>

#include "RadeonML_vk.h"
#include "api/filter.h"
#include "device/vulkan/borrowed.h"

using namespace radeonml;
using namespace radeonml::api;

namespace {

device::vulkan::Card ToCard(const rml_vk_device& given) {
  return {NotNull(given.get_instance_proc_addr, "device->get_instance_proc_addr"),
          NotNull(given.instance, "device->instance"), given.api_version,
          NotNull(given.physical_device, "device->physical_device")};
}

/// The type of a format's channels, and their number.
std::pair<rml_element_type, uint32_t> ChannelsOf(const VkFormat& format, std::string_view name) {
  switch (NumberOf(format)) {
    case VK_FORMAT_R32G32B32A32_SFLOAT: return {RML_ELEMENT_FLOAT32, 4};
    case VK_FORMAT_R32G32_SFLOAT: return {RML_ELEMENT_FLOAT32, 2};
    case VK_FORMAT_R32_SFLOAT: return {RML_ELEMENT_FLOAT32, 1};
    case VK_FORMAT_R16G16B16A16_SFLOAT: return {RML_ELEMENT_FLOAT16, 4};
    case VK_FORMAT_R16G16_SFLOAT: return {RML_ELEMENT_FLOAT16, 2};
    case VK_FORMAT_R16_SFLOAT: return {RML_ELEMENT_FLOAT16, 1};
    case VK_FORMAT_R16G16B16A16_UNORM: return {RML_ELEMENT_UINT16, 4};
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_R8G8B8A8_SRGB: return {RML_ELEMENT_UINT8, 4};
    default:
      Refuse(
          "{}->format is {}, which is not RGBA of float32, float16, unorm16, unorm8 or sRGB, nor R "
          "or RG of floats",
          name, NumberOf(format));
  }
}

runtime::Destination Into(VkCommandBuffer commands) {
  return {.kind = runtime::Destination::Kind::kApplication,
          .command_buffer = NotNull(commands, "commands")};
}

}  // namespace

device::Texture api::ToTexture(const device::Device& device, rml_image& image,
                               std::string_view name, bool is_written) {
  device::vulkan::RequireBorrowed(device);
  const std::string own = fmt::format("{}->vk_image", name);
  const rml_vk_image given = Read(image.vk_image, own);
  if (given.image == VK_NULL_HANDLE) Refuse("{}->image is VK_NULL_HANDLE", own);
  if (image.offset != 0 || image.pixel_stride != 0 || image.row_stride != 0) {
    Refuse("{} has a vk_image, so its offset and strides must be 0", name);
  }
  if ((given.usage &
       (is_written ? VK_IMAGE_USAGE_TRANSFER_DST_BIT : VK_IMAGE_USAGE_TRANSFER_SRC_BIT)) == 0) {
    Refuse("{} lacks VK_IMAGE_USAGE_TRANSFER_{}_BIT", own, is_written ? "DST" : "SRC");
  }
  const int layout = NumberOf(given.layout);
  if (layout == VK_IMAGE_LAYOUT_UNDEFINED || layout == VK_IMAGE_LAYOUT_PREINITIALIZED) {
    Refuse("{}->layout is one that no image can be left in", own);
  }
  std::tie(image.type, image.channels) = ChannelsOf(given.format, own);
  return {std::bit_cast<uint64_t>(given.image), layout, given.mip_level, given.array_layer};
}

rml_status rmlGetVkRequirements(const rml_vk_device* device, rml_vk_requirements* requirements) {
  return Guard(__func__, [&] {
    const device::vulkan::Profile wanted = WantedOf(ToCard(Read(device, "device")));
    const device::vulkan::Features& features = wanted.features;
    rml_vk_requirements ours{.features = features.core,
                             .vulkan11 = features.v11,
                             .vulkan12 = features.v12,
                             .vulkan13 = features.v13,
                             .cooperative_matrix = features.matrix,
                             .num_extensions = static_cast<uint32_t>(wanted.extensions.size())};
    Expect(ours.num_extensions <= RML_VK_MAX_EXTENSIONS, "room for the extensions");
    std::ranges::copy(wanted.extensions, ours.extensions);
    NotNull(requirements, "requirements");
    ours.features.pNext = &requirements->vulkan11;
    ours.vulkan11.pNext = &requirements->vulkan12;
    if (wanted.api_version >= VK_API_VERSION_1_3) ours.vulkan12.pNext = &requirements->vulkan13;
    if (wanted.info.capabilities.matrix) ours.vulkan13.pNext = &requirements->cooperative_matrix;
    Write(ours, requirements, "requirements");
  });
}

rml_status rmlCreateContextFromVkQueue(const rml_vk_device* device, uint64_t flags,
                                       rml_context* context) {
  return Produce(__func__, context, "context", [&] {
    const rml_vk_device given = Read(device, "device");
    device::vulkan::Loan loan{ToCard(given), NotNull(given.device, "device->device"),
                              NotNull(given.created_with, "device->created_with"),
                              NotNull(given.queue, "device->queue"), given.queue_family};
    if (given.lock_queue != nullptr) {
      loan.lock_queue = [given](bool locks) {
        given.lock_queue(locks ? RML_TRUE : RML_FALSE, given.user_data);
      };
    }
    return new _rml_context(Borrow(std::move(loan)), ToContextOptions(flags));
  });
}

rml_status rmlCreateTensorFromVkBuffer(rml_context context, const rml_vk_buffer* buffer,
                                       const rml_value_info* info, rml_access_mode mode,
                                       rml_tensor* tensor) {
  return Produce(__func__, tensor, "tensor", [&] {
    const rml_vk_buffer given = Read(buffer, "buffer");
    if (given.buffer == VK_NULL_HANDLE) Refuse("buffer->buffer is VK_NULL_HANDLE");
    return PlaceTensor(context, info, mode, [&](size_t bytes) {
      return device::vulkan::Wrap(context->context->device(),
                                  {given.buffer, given.size, given.usage, given.offset}, bytes);
    });
  });
}

rml_status rmlRecordModelVk(rml_model model, VkCommandBuffer commands, rml_run* run) {
  if (run != nullptr) *run = nullptr;
  return WithModel(__func__, model, [&](session::Model& ours) {
    device::vulkan::RequireBorrowed(ours.context().device());
    StartRun(
        ours.context(), Into(commands), [&](const auto& to) { ours.Run(to); }, NotNull(run, "run"));
  });
}

rml_status rmlRecordFilterVk(rml_filter filter, const rml_frame* frame, VkCommandBuffer commands,
                             rml_run* run) {
  return Guard(__func__, [&] {
    NewHandle(run, "run");
    device::vulkan::RequireBorrowed(NotNull(filter, "filter")->filter.context().device());
    StartFilter(filter, frame, Into(commands), run);
  });
}
