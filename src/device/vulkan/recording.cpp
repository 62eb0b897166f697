#include "device/vulkan/recording.h"

#include <utility>

#include "base/dims.h"
#include "base/error.h"
#include "device/vulkan/batches.h"
#include "device/vulkan/kernel.h"
#include "device/vulkan/spirv.h"

namespace radeonml::device::vulkan {
namespace {

const VulkanKernel& KernelOf(const Launch& launch, const Services& services) {
  const auto* kernel = dynamic_cast<const VulkanKernel*>(launch.kernel);
  Expect(kernel != nullptr && &kernel->services() == &services, "a kernel of this device");
  Expect(launch.arguments.size() == kernel->argument_bytes(), "the arguments that a kernel takes");
  return *kernel;
}

void RecordDispatch(const Services& services, VkCommandBuffer commands, const Dispatch& dispatch,
                    const VulkanKernel& kernel, std::span<const std::byte> constants) {
  const DeviceFunctions& vk = services.gpu().vk;
  vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.pipeline());
  if (!constants.empty()) {
    vk.CmdPushConstants(commands, services.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                        constants.size(), constants.data());
  }
  vk.CmdDispatchBase(commands, 0, dispatch.first_row, 0, dispatch.width, dispatch.rows, 1);
}

}  // namespace

VulkanRecording::VulkanRecording(std::shared_ptr<Services> services,
                                 std::span<const Launch> launches)
    : services_(std::move(services)),
      pool_(services_->gpu()),
      in_flight_(services_->engine().queue) {
  const Gpu& gpu = services_->gpu();
  const auto constants = PlaceArguments(launches);
  for (const Batch& batch : CutIntoBatches(launches, gpu.profile.work_per_submission)) {
    VkCommandBuffer commands = batches_.emplace_back(pool_.Allocate());
    pool_.Begin(commands);
    for (const Dispatch& dispatch : batch) {
      // `Begin` has recorded the first one's barrier.
      if (dispatch.waits && &dispatch != &batch.front()) RecordBarrier(gpu, commands);
      RecordDispatch(*services_, commands, dispatch,
                     KernelOf(launches[dispatch.launch], *services_), constants[dispatch.launch]);
    }
    pool_.End(commands);
  }
  ++services_->counters().recordings;
}

void VulkanRecording::Submit() {
  in_flight_.Wait();  // A command buffer may not be submitted while it is pending.
  for (VkCommandBuffer commands : batches_) in_flight_.Add(commands);
}

std::vector<std::vector<std::byte>> VulkanRecording::PlaceArguments(
    std::span<const Launch> launches) {
  std::vector<std::vector<std::byte>> constants(launches.size());
  std::vector<std::byte> spilled;
  std::vector<std::pair<size_t, size_t>> offsets;
  for (size_t i = 0; i < launches.size(); ++i) {
    const std::vector<std::byte>& arguments = launches[i].arguments;
    if (NeedsArgumentBuffer(arguments.size(), services_->gpu().profile)) {
      offsets.emplace_back(i, spilled.size());
      spilled.insert(spilled.end(), arguments.begin(), arguments.end());
      spilled.resize(RoundUp(spilled.size(), kBufferAlignment));
    } else {
      constants[i] = arguments;
    }
  }
  if (spilled.empty()) return constants;

  spilled_.emplace(services_, spilled.size()).Write(0, spilled);
  for (const auto& [launch, offset] : offsets) {
    const uint64_t address = spilled_->address() + offset;
    const auto bytes = std::as_bytes(std::span(&address, 1));
    constants[launch].assign(bytes.begin(), bytes.end());
  }
  return constants;
}

}  // namespace radeonml::device::vulkan
