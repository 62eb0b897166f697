// A renderer that knows nothing of denoising: one compute shader, and the images that it draws.
#pragma once

#include "app.h"

enum { kColor, kAlbedo, kNormal, kMotion, kDepth, kDrawn };

typedef struct Renderer {
  Image images[kDrawn];  // In the general layout.
  VkImageView views[kDrawn];
  VkDescriptorSetLayout set_layout;
  VkDescriptorPool descriptors;
  VkDescriptorSet set;
  VkPipelineLayout layout;
  VkPipeline pipeline;
} Renderer;

// `commands` must run before the first frame.
Renderer NewRenderer(const App* app, VkCommandBuffer commands, VkExtent2D extent);
void Draw(const Renderer* renderer, VkCommandBuffer commands, uint32_t frame);
void DestroyRenderer(const App* app, const Renderer* renderer);
