#include "device/vulkan/timestamps.h"

#include <cstddef>
#include <limits>

#include "base/error.h"

namespace radeonml::device::vulkan {

Timestamps::Timestamps(const Gpu& gpu, uint32_t intervals) : gpu_(gpu), intervals_(intervals) {
  if (gpu.profile.timestamp_bits == 0) {
    Fail(Status::kNotImplemented, "{} cannot time kernels: its queue has no timestamps",
         gpu.profile.info.name);
  }
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                   .queryCount = 2 * intervals};
  pool_ = gpu.Create("create a query pool", gpu.vk.DestroyQueryPool, gpu.vk.CreateQueryPool, &info);
}

void Timestamps::RecordStart(VkCommandBuffer commands, uint32_t interval) const {
  gpu_.vk.CmdResetQueryPool(commands, pool_.get(), 2 * interval, 2);
  gpu_.vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, pool_.get(),
                            2 * interval);
}

void Timestamps::RecordEnd(VkCommandBuffer commands, uint32_t interval) const {
  gpu_.vk.CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, pool_.get(),
                            2 * interval + 1);
}

std::vector<double> Timestamps::Read() const {
  std::vector<uint64_t> ticks(2 * intervals_);
  gpu_.Check(gpu_.vk.GetQueryPoolResults(
                 gpu_.device, pool_.get(), 0, ticks.size(), ticks.size() * sizeof(uint64_t),
                 ticks.data(), sizeof(uint64_t), VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
             "read its clock");
  // A clock of fewer than 64 bits wraps, within the hour on some cards.
  const uint64_t mask = std::numeric_limits<uint64_t>::max() >> (64 - gpu_.profile.timestamp_bits);
  std::vector<double> seconds(intervals_);
  for (size_t i = 0; i < seconds.size(); ++i) {
    seconds[i] = ((ticks[2 * i + 1] - ticks[2 * i]) & mask) * gpu_.profile.seconds_per_tick;
  }
  return seconds;
}

}  // namespace radeonml::device::vulkan
