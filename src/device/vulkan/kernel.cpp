#include "device/vulkan/kernel.h"

#include <span>
#include <utility>

#include "base/error.h"
#include "device/vulkan/spirv.h"

namespace radeonml::device::vulkan {
namespace {

Owned<VkShaderModule> CreateModule(const Gpu& gpu, std::span<const uint32_t> spirv) {
  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = spirv.size_bytes(),
                                      .pCode = spirv.data()};
  return gpu.Create("load a kernel", gpu.vk.DestroyShaderModule, gpu.vk.CreateShaderModule, &info);
}

Owned<VkPipeline> CreatePipeline(const Services& services, std::span<const uint32_t> spirv,
                                 bool needs_full_subgroups) {
  const Gpu& gpu = services.gpu();
  const Owned<VkShaderModule> module = CreateModule(gpu, spirv);
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main"},
      .layout = services.layout()};
  // Otherwise a driver may run fewer lanes than it reports, as Intel's do.
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo pinned{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = static_cast<uint32_t>(gpu.profile.info.capabilities.subgroup_size)};
  if (needs_full_subgroups) {
    info.stage.pNext = &pinned;
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  return gpu.Create("compile a kernel", gpu.vk.DestroyPipeline, gpu.vk.CreateComputePipelines,
                    VkPipelineCache{}, 1U, &info);
}

}  // namespace

VulkanKernel::VulkanKernel(std::shared_ptr<Services> services, const KernelSource& source)
    : services_(std::move(services)), argument_bytes_(source.argument_bytes) {
  const Gpu& gpu = services_->gpu();
  Expect(argument_bytes_ % 4 == 0, "arguments of whole words");
  Expect(!source.uses_matrix_units || gpu.profile.info.capabilities.matrix,
         "matrix units for a kernel that uses them");
  spirv_ = CompileToSpirv(source, gpu.profile);
  if (gpu.validation) ValidateSpirv(spirv_);
  pipeline_ = CreatePipeline(*services_, spirv_, source.needs_full_subgroups);
  ++services_->counters().compilations;
}

std::string VulkanKernel::Disassemble() const { return DisassembleSpirv(spirv_); }

}  // namespace radeonml::device::vulkan
