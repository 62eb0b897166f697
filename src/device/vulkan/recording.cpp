#include "device/vulkan/recording.h"

#include <ranges>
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
                                 std::span<const Launch> launches, bool timed)
    : services_(std::move(services)),
      launch_count_(launches.size()),
      pool_(services_->gpu()),
      in_flight_(services_->engine().queue) {
  const Gpu& gpu = services_->gpu();
  const auto constants = PlaceArguments(launches);
  const std::vector<Batch> batches = CutIntoBatches(launches, gpu.profile.work_per_submission);
  if (timed && !batches.empty()) {
    for (const Dispatch& dispatch : std::views::join(batches)) {
      launch_of_dispatch_.push_back(dispatch.launch);
    }
    timestamps_.emplace(gpu, launch_of_dispatch_.size());
  }
  for (uint32_t interval = 0; const Batch& batch : batches) {
    VkCommandBuffer commands = batches_.emplace_back(pool_.Allocate());
    pool_.Begin(commands);
    for (const Dispatch& dispatch : batch) {
      // `Begin` has recorded the first one's barrier.
      if ((dispatch.waits || timed) && &dispatch != &batch.front()) RecordBarrier(gpu, commands);
      if (timed) timestamps_->RecordStart(commands, interval);
      RecordDispatch(*services_, commands, dispatch,
                     KernelOf(launches[dispatch.launch], *services_), constants[dispatch.launch]);
      if (timed) timestamps_->RecordEnd(commands, interval++);
    }
    pool_.End(commands);
  }
  ++services_->counters().recordings;
}

std::vector<double> VulkanRecording::Seconds() const {
  std::vector<double> seconds(launch_count_);
  if (!timestamps_) return seconds;
  for (size_t i = 0; const double interval : timestamps_->Read()) {
    seconds[launch_of_dispatch_[i++]] += interval;
  }
  return seconds;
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
