// A headless renderer that draws each frame, denoises it with its history and upscales it, all in
// one command buffer, with two frames in flight and a resize midway. Afterwards it filters the same
// frames through host memory, and exits with 0 if both ways agree, no steady frame stalled, and the
// validation layer was silent.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer.h"

enum { kFrames = 100, kInFlight = 2, kSizes = 2, kFramesASize = kFrames / kSizes };
enum { kDenoised = kDrawn, kShown, kImages };
enum { kDenoiser, kUpscaler, kFilters };

static const VkExtent2D kExtents[kSizes] = {{96, 64}, {117, 71}};
static const rml_element_type kTypes[kImages] = {
    RML_ELEMENT_FLOAT16, RML_ELEMENT_UINT8,   RML_ELEMENT_FLOAT16, RML_ELEMENT_FLOAT16,
    RML_ELEMENT_FLOAT32, RML_ELEMENT_FLOAT32, RML_ELEMENT_UINT8};

typedef struct Viewport {
  Renderer renderer;
  Image images[kImages];
} Viewport;

typedef struct Frame {
  VkFence fence;
  VkCommandBuffer commands;
  rml_run runs[kFilters];
  Buffer copies[kImages];  // Only for the comparison.
} Frame;

static void Check(rml_status status) {
  if (status != RML_OK) exit(EXIT_FAILURE);  // The library has logged the cause.
}

static uint32_t ChannelsOf(int i) { return i == kDepth ? 1 : 4; }

static size_t BytesOf(const Viewport* viewport, int i) {
  const size_t channel = kTypes[i] == RML_ELEMENT_UINT8     ? 1
                         : kTypes[i] == RML_ELEMENT_FLOAT16 ? 2
                                                            : 4;
  return channel * ChannelsOf(i) * viewport->images[i].extent.width *
         viewport->images[i].extent.height;
}

// The work of each filter, on the viewport's images or, if there are any, on copies in host memory.
static void Describe(const Viewport* viewport, const Buffer* copies, rml_image images[kImages],
                     rml_frame jobs[kFilters]) {
  for (int i = 0; i < kImages; ++i) {
    const Image* own = &viewport->images[i];
    images[i] = rmlImage(own->extent.width, own->extent.height, ChannelsOf(i),
                         copies ? copies[i].data : NULL);
    images[i].type = kTypes[i];
    images[i].encoding = i == kShown ? RML_ENCODING_SRGB : RML_ENCODING_LINEAR;
    images[i].vk_image = copies ? NULL : &own->vk;
  }
  jobs[kDenoiser] =
      rmlFrame(&images[kColor], &images[kAlbedo], &images[kNormal], &images[kDenoised]);
  jobs[kDenoiser].motion = &images[kMotion];
  jobs[kDenoiser].depth = &images[kDepth];
  // This renderer measures motion in heights of the image.
  jobs[kDenoiser].motion_scale[0] = jobs[kDenoiser].motion_scale[1] = (float)images[kMotion].height;
  jobs[kUpscaler] = rmlFrame(&images[kDenoised], NULL, NULL, &images[kShown]);
}

static void Resize(const App* app, const rml_filter* filters, VkExtent2D extent,
                   Viewport* viewport) {
  VkCommandBuffer commands = BeginCommands(app);
  viewport->renderer = NewRenderer(app, commands, extent);
  memcpy(viewport->images, viewport->renderer.images, sizeof viewport->renderer.images);
  viewport->images[kDenoised] =
      NewImage(app, commands, extent, VK_FORMAT_R32G32B32A32_SFLOAT, VK_IMAGE_USAGE_SAMPLED_BIT,
               VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
  viewport->images[kShown] =
      NewImage(app, commands, (VkExtent2D){2 * extent.width, 2 * extent.height},
               VK_FORMAT_R8G8B8A8_UNORM, 0, VK_IMAGE_LAYOUT_GENERAL);
  CheckVk(vkEndCommandBuffer(commands));
  Submit(app, commands, VK_NULL_HANDLE);

  rml_image images[kImages];
  rml_frame jobs[kFilters];
  Describe(viewport, NULL, images, jobs);
  for (int i = 0; i < kFilters; ++i) Check(rmlPrepareFilter(filters[i], &jobs[i]));
}

static void Start(const App* app, const rml_filter* filters, const Viewport* viewport, int number,
                  Frame* frame) {
  rml_image images[kImages];
  rml_frame jobs[kFilters];
  Describe(viewport, NULL, images, jobs);
  frame->commands = BeginCommands(app);
  Draw(&viewport->renderer, frame->commands, number);
  for (int i = 0; i < kFilters; ++i) {  // They bring their own barriers.
    Check(rmlRecordFilterVk(filters[i], &jobs[i], frame->commands, &frame->runs[i]));
  }

  for (int i = 0; i < kImages; ++i) {
    frame->copies[i] = NewBuffer(app, BytesOf(viewport, i), VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    if (i != kDenoised) CopyToBuffer(frame->commands, &viewport->images[i], &frame->copies[i]);
  }
  Barrier(frame->commands);
  CheckVk(vkEndCommandBuffer(frame->commands));
  const VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  CheckVk(vkCreateFence(app->vk.device, &fence, NULL, &frame->fence));
  Submit(app, frame->commands, frame->fence);
}

static void Finish(const App* app, const Frame* frame) {
  CheckVk(vkWaitForFences(app->vk.device, 1, &frame->fence, VK_TRUE, UINT64_MAX));
  vkDestroyFence(app->vk.device, frame->fence, NULL);
  vkFreeCommandBuffers(app->vk.device, app->pool, 1, &frame->commands);
  for (int i = 0; i < kFilters; ++i) {
    Check(rmlGetRunStatus(frame->runs[i]));
    rmlReleaseRun(frame->runs[i]);
  }
}

static uint64_t Stalls(rml_context context) {
  rml_counters counters = {sizeof counters};
  Check(rmlGetContextCounters(context, &counters));
  return counters.allocations + counters.compilations + counters.plans + counters.host_copies +
         counters.waits;
}

static int AgreesWithHost(const rml_filter* filters, const Viewport* viewport, const Frame* frame) {
  rml_image images[kImages];
  rml_frame jobs[kFilters];
  Describe(viewport, frame->copies, images, jobs);
  images[kShown].data = malloc(BytesOf(viewport, kShown));
  for (int i = 0; i < kFilters; ++i) Check(rmlRunFilter(filters[i], &jobs[i]));
  const int order =
      memcmp(images[kShown].data, frame->copies[kShown].data, BytesOf(viewport, kShown));
  free(images[kShown].data);
  return order == 0;
}

int main(void) {
  static App app;
  static Viewport viewports[kSizes];
  static Frame frames[kFrames];
  rml_context context;
  rml_filter filters[kFilters];
  StartApp(&app, VK_API_VERSION_1_3);
  CreateDevice(&app);
  Check(rmlCreateContextFromVkQueue(&app.vk, 0, &context));
  const rml_filter_options with_history = {sizeof with_history, .flags = RML_FILTER_HISTORY};
  Check(rmlCreateDenoiser(context, &with_history, &filters[kDenoiser]));
  Check(rmlCreateUpscaler(context, NULL, &filters[kUpscaler]));

  int stalled = 0;
  for (int i = 0; i < kFrames; ++i) {
    const int size = i / kFramesASize;
    if (i % kFramesASize == 0) Resize(&app, filters, kExtents[size], &viewports[size]);
    const uint64_t before = Stalls(context);
    if (i >= kInFlight) Finish(&app, &frames[i - kInFlight]);
    Start(&app, filters, &viewports[size], i, &frames[i]);
    // The frames of the old size end, and free their memory, in the first ones of the new.
    stalled += i % kFramesASize >= kInFlight && Stalls(context) != before;
  }
  for (int i = kFrames - kInFlight; i < kFrames; ++i) Finish(&app, &frames[i]);

  int agreed = 0;
  for (int i = 0; i < kFrames; ++i) {
    agreed += AgreesWithHost(filters, &viewports[i / kFramesASize], &frames[i]);
    for (int k = 0; k < kImages; ++k) DestroyBuffer(&app, &frames[i].copies[k]);
  }

  for (int i = 0; i < kFilters; ++i) rmlReleaseFilter(filters[i]);
  rmlReleaseContext(context);
  for (int i = 0; i < kSizes; ++i) {
    DestroyRenderer(&app, &viewports[i].renderer);
    for (int k = kDrawn; k < kImages; ++k) DestroyImage(&app, &viewports[i].images[k]);
  }
  EndApp(&app);

  printf("%d of %d frames equal the host-memory path's; %d steady frames stalled; ", agreed,
         kFrames, stalled);
  if (app.messenger) {
    printf("%d validation messages\n", app.complaints);
  } else {
    printf("the validation layer is not installed\n");
  }
  return agreed == kFrames && stalled == 0 && app.complaints == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
