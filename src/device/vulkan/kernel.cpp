#include "device/vulkan/kernel.h"

#include <span>
#include <utility>

#include "base/error.h"
#include "device/vulkan/pipeline_cache.h"
#include "device/vulkan/spirv.h"
#include "device/vulkan/statistics.h"

namespace radeonml::device::vulkan {
namespace {

Owned<VkShaderModule> CreateModule(const Gpu& gpu, std::span<const uint32_t> spirv) {
  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = spirv.size_bytes(),
                                      .pCode = spirv.data()};
  return gpu.Create("load a kernel", gpu.vk.DestroyShaderModule, gpu.vk.CreateShaderModule, &info);
}

/// Push constants, and no descriptors. A driver may copy all that is declared at each dispatch.
Owned<VkPipelineLayout> CreateLayout(const Gpu& gpu, size_t argument_bytes) {
  const size_t pushed =
      NeedsArgumentBuffer(argument_bytes, gpu.profile) ? sizeof(uint64_t) : argument_bytes;
  const VkPushConstantRange range{.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .size = static_cast<uint32_t>(pushed)};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .pushConstantRangeCount = pushed > 0 ? 1U : 0U,
                                        .pPushConstantRanges = &range};
  return gpu.Create("create a pipeline layout", gpu.vk.DestroyPipelineLayout,
                    gpu.vk.CreatePipelineLayout, &info);
}

}  // namespace

VulkanKernel::VulkanKernel(std::shared_ptr<Services> services, const KernelSource& source)
    : services_(std::move(services)),
      argument_bytes_(source.argument_bytes),
      needs_full_subgroups_(source.needs_full_subgroups) {
  const Gpu& gpu = services_->gpu();
  Expect(argument_bytes_ % 4 == 0, "arguments of whole words");
  Expect(!source.uses_matrix_units || gpu.profile.info.capabilities.matrix,
         "matrix units for a kernel that uses them");
  spirv_ = CompileToSpirv(source, gpu.profile);
  if (gpu.validation) ValidateSpirv(spirv_);
  layout_ = CreateLayout(gpu, argument_bytes_);
  const PipelineCache cache(gpu, spirv_);
  pipeline_ = CreatePipeline(cache.get());
  cache.Save();
  ++services_->counters().compilations;
}

std::string VulkanKernel::Disassemble() const { return DisassembleSpirv(spirv_); }

KernelStatistics VulkanKernel::Statistics() const {
  const Gpu& gpu = services_->gpu();
  if (!gpu.profile.reports_statistics) return {};
  return StatisticsOf(
      gpu, CreatePipeline(VK_NULL_HANDLE, VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR).get());
}

Owned<VkPipeline> VulkanKernel::CreatePipeline(VkPipelineCache cache,
                                               VkPipelineCreateFlags flags) const {
  const Gpu& gpu = services_->gpu();
  const Owned<VkShaderModule> module = CreateModule(gpu, spirv_);
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = flags | VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main"},
      .layout = layout()};
  // Otherwise a driver may run fewer lanes than it reports, as Intel's do.
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo pinned{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = static_cast<uint32_t>(gpu.profile.info.capabilities.subgroup_size)};
  if (needs_full_subgroups_) {
    if (gpu.profile.pins_subgroup_size) info.stage.pNext = &pinned;
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  return gpu.Create("compile a kernel", gpu.vk.DestroyPipeline, gpu.vk.CreateComputePipelines,
                    cache, 1U, &info);
}

}  // namespace radeonml::device::vulkan
