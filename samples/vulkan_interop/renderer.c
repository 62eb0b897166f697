#include "renderer.h"

#include <stddef.h>

static const uint32_t kShader[] = {
#include "draw.inc"
};

static void CreatePipeline(VkDevice device, Renderer* renderer) {
  VkDescriptorSetLayoutBinding bindings[kDrawn];
  for (uint32_t i = 0; i < kDrawn; ++i) {
    bindings[i] = (VkDescriptorSetLayoutBinding){i, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1,
                                                 VK_SHADER_STAGE_COMPUTE_BIT};
  }
  const VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .bindingCount = kDrawn, bindings};
  CheckVk(vkCreateDescriptorSetLayout(device, &set, NULL, &renderer->set_layout));
  const VkPushConstantRange frame = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(uint32_t)};
  const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = 1, &renderer->set_layout, 1, &frame};
  CheckVk(vkCreatePipelineLayout(device, &layout, NULL, &renderer->layout));

  const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = sizeof kShader, kShader};
  VkComputePipelineCreateInfo pipeline = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
      .layout = renderer->layout};
  CheckVk(vkCreateShaderModule(device, &code, NULL, &pipeline.stage.module));
  CheckVk(
      vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &pipeline, NULL, &renderer->pipeline));
  vkDestroyShaderModule(device, pipeline.stage.module, NULL);
}

static void BindImages(VkDevice device, Renderer* renderer) {
  const VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, kDrawn};
  const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                           .maxSets = 1, 1, &size};
  CheckVk(vkCreateDescriptorPool(device, &pool, NULL, &renderer->descriptors));
  const VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                           renderer->descriptors, 1, &renderer->set_layout};
  CheckVk(vkAllocateDescriptorSets(device, &set, &renderer->set));
  for (uint32_t i = 0; i < kDrawn; ++i) {
    const rml_vk_image* image = &renderer->images[i].vk;
    const VkImageViewCreateInfo view = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image->image, VK_IMAGE_VIEW_TYPE_2D,
        image->format, .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    CheckVk(vkCreateImageView(device, &view, NULL, &renderer->views[i]));
    const VkDescriptorImageInfo bound = {VK_NULL_HANDLE, renderer->views[i], image->layout};
    const VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL,  renderer->set, i, 0, 1,
        VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,       &bound};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
  }
}

Renderer NewRenderer(const App* app, VkCommandBuffer commands, VkExtent2D extent) {
  Renderer made = {0};
  for (int i = 0; i < kDrawn; ++i) {
    const VkFormat format = i == kAlbedo  ? VK_FORMAT_R8G8B8A8_UNORM
                            : i == kDepth ? VK_FORMAT_R32_SFLOAT
                                          : VK_FORMAT_R16G16B16A16_SFLOAT;
    made.images[i] = NewImage(app, commands, extent, format, VK_IMAGE_USAGE_STORAGE_BIT,
                              VK_IMAGE_LAYOUT_GENERAL);
  }
  CreatePipeline(app->vk.device, &made);
  BindImages(app->vk.device, &made);
  return made;
}

void Draw(const Renderer* renderer, VkCommandBuffer commands, uint32_t frame) {
  const VkExtent3D extent = renderer->images[kColor].extent;
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, renderer->pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, renderer->layout, 0, 1,
                          &renderer->set, 0, NULL);
  vkCmdPushConstants(commands, renderer->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof frame,
                     &frame);
  vkCmdDispatch(commands, (extent.width + 7) / 8, (extent.height + 7) / 8, 1);
}

void DestroyRenderer(const App* app, const Renderer* renderer) {
  vkDestroyPipeline(app->vk.device, renderer->pipeline, NULL);
  vkDestroyPipelineLayout(app->vk.device, renderer->layout, NULL);
  vkDestroyDescriptorPool(app->vk.device, renderer->descriptors, NULL);
  vkDestroyDescriptorSetLayout(app->vk.device, renderer->set_layout, NULL);
  for (int i = 0; i < kDrawn; ++i) {
    vkDestroyImageView(app->vk.device, renderer->views[i], NULL);
    DestroyImage(app, &renderer->images[i]);
  }
}
