/* Running on the application's own Vulkan device, in its buffers, images and command buffers. The
 * rules at the top of RadeonML.h and of RadeonML_ext.h hold here too.
 *
 *   rmlGetVkRequirements(&vk, &needs);              ...create the device with them
 *   rmlCreateContextFromVkQueue(&vk, 0, &context);
 *   rmlCreateDenoiser(context, NULL, &denoiser);
 *
 *   rmlRecordFilterVk(denoiser, &frame, commands, &run);
 *   ...submit, and when the frame's fence has signalled:
 *   rmlGetRunStatus(run);
 *   rmlReleaseRun(run);
 *
 * Ownership. The library destroys nothing of the application's. The device must outlive every
 * handle that was made on it, and a buffer or an image the runs that use it.
 *
 * Barriers. Our commands, recorded or submitted, begin and end with a barrier against all commands
 * and all memory accesses, and the last also shows their results to the host. On our queue the
 * application needs none of its own. Another queue needs a semaphore and, for another family, a
 * transfer of ownership or concurrent sharing.
 */
#ifndef RADEONML_VK_H_
#define RADEONML_VK_H_

#include <vulkan/vulkan_core.h>

#include "RadeonML_filter.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Is called with RML_TRUE before each use of the queue, and with RML_FALSE after it, on the thread
 *  of the call that uses it. The library never waits for the device in between. It must not throw
 *  or call the library, and the application must not call the library while it holds that lock. */
typedef void (*rml_vk_queue_lock)(rml_bool lock, void* user_data);

typedef struct _rml_vk_device {
  size_t struct_size;
  /** Every other function is found through it. */
  PFN_vkGetInstanceProcAddr get_instance_proc_addr;
  VkInstance instance;
  VkPhysicalDevice physical_device;
  uint32_t api_version; /**< Of the instance's VkApplicationInfo: 1.2 or later. */

  /* rmlGetVkRequirements ignores the rest. */
  uint32_t queue_family; /**< It has VK_QUEUE_COMPUTE_BIT. */
  VkDevice device;
  /** What the device was created with, since Vulkan cannot be asked. Only its features and
   *  extensions are read, and the library uses no others. */
  const VkDeviceCreateInfo* created_with;
  VkQueue queue;
  /** NULL will do if no other thread uses the queue during any call of the library, releases
   *  too. */
  rml_vk_queue_lock lock_queue;
  void* user_data;
} rml_vk_device;

#define RML_VK_MAX_EXTENSIONS 16

/** What to enable. The features are chained, so `&features` can be the pNext of a
 *  VkDeviceCreateInfo for as long as the struct is not moved. The application may set more of them.
 *
 *  These are needed: shaderInt64, storageBuffer8BitAccess, storageBuffer16BitAccess,
 *  bufferDeviceAddress and timelineSemaphore. The rest, and the extensions, bring speed, float64
 *  and RadeonML_external.h, and may be left out, except that vulkanMemoryModel needs
 *  vulkanMemoryModelDeviceScope. */
typedef struct _rml_vk_requirements {
  size_t struct_size;
  VkPhysicalDeviceFeatures2 features;
  VkPhysicalDeviceVulkan11Features vulkan11;
  VkPhysicalDeviceVulkan12Features vulkan12;
  VkPhysicalDeviceVulkan13Features vulkan13; /**< In the chain from Vulkan 1.3 on. */
  /** In the chain where its extension is listed. */
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR cooperative_matrix;
  uint32_t num_extensions;
  const char* extensions[RML_VK_MAX_EXTENSIONS]; /**< The strings last as long as the library. */
} rml_vk_requirements;

/** A place in a buffer. Vulkan cannot be asked for the size and the usage either. */
typedef struct _rml_vk_buffer {
  size_t struct_size;
  VkBuffer buffer;
  /** It has VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT. For the host to read the tensor it needs
   *  TRANSFER_SRC too, and to write it TRANSFER_DST: in rmlMapTensor, as the start of a state, or
   *  in a model that needs the host in mid-run. */
  VkBufferUsageFlags usage;
  VkDeviceSize size;   /**< Of the whole buffer. */
  VkDeviceSize offset; /**< The buffer's address plus this is a multiple of 16. */
} rml_vk_buffer;

/** For the `vk_image` of an rml_image: a 2D image with one sample a pixel. The filter takes its top
 *  left `width` by `height` pixels, which must be within it. `channels` and `type` follow from the
 *  format, and the offset and the strides are 0. */
typedef struct _rml_vk_image {
  size_t struct_size;
  /** R32G32B32A32_SFLOAT, R16G16B16A16_SFLOAT, R16G16B16A16_UNORM, R8G8B8A8_UNORM or R8G8B8A8_SRGB.
   *  For motion and depth, there are also R32G32, R16G16, R32 and R16_SFLOAT. The rml_image's
   * `encoding` says what the numbers mean. */
  VkFormat format;
  /** It has TRANSFER_SRC for an input, TRANSFER_DST for an output, and both for that of blended
   *  tiles. */
  VkImageUsageFlags usage;
  /** That it is in when our commands start, and that they leave it in. Any but UNDEFINED and
   *  PREINITIALIZED; GENERAL and the matching TRANSFER layout spare two transitions. */
  VkImageLayout layout;
  uint32_t mip_level;
  uint32_t array_layer;
  VkImage image;
} rml_vk_image;

/** Says what to create a device with, or why the physical device will not do. Any thread. */
RML_API_ENTRY rml_status rmlGetVkRequirements(const rml_vk_device* device,
                                              rml_vk_requirements* requirements);

/** Makes a context that runs on the application's queue, after all that was submitted to it before.
 *  So a call that waits, such as rmlInfer, waits for that too. `flags` are those of
 *  rml_context_options. The caller releases `*context`. Any thread. */
RML_API_ENTRY rml_status rmlCreateContextFromVkQueue(const rml_vk_device* device, uint64_t flags,
                                                     rml_context* context);

/** Makes a tensor, as rmlCreateTensorEx does, of the bytes that are in the buffer.
 *  The caller releases `*tensor`. Any thread. */
RML_API_ENTRY rml_status rmlCreateTensorFromVkBuffer(rml_context context,
                                                     const rml_vk_buffer* buffer,
                                                     const rml_value_info* info,
                                                     rml_access_mode mode, rml_tensor* tensor);

/** Records a run with the tensors that are bound now. `commands` is being recorded, outside a
 *  render pass, for the context's queue. The bound compute pipeline and the push constants are
 *  lost. After rmlPrepareModel at these shapes, the call neither submits nor waits. If it fails, it
 *  has recorded nothing; a model that needs the host in mid-run fails with
 *  RML_ERROR_UNSUPPORTED_DATA, by node.
 *
 *  Any number of runs may be in flight, and the commands may be submitted many times, or never.
 *  Each execution draws new random numbers. With a state whose shape changes, or that is no tensor
 *  of numbers, they must run exactly once, or else runs fail with RML_ERROR_MODEL_NOT_READY until
 *  rmlResetModelStates. Once they have finished, rmlGetRunStatus reports an error in their last
 *  execution, or in an earlier one that it has not reported; rmlWaitForRun cannot be used.
 *
 *  The caller releases `*run` once `commands` has been submitted for the last time, or dropped. It
 *  may still be in flight: whatever later frees memory or kernels waits for the queue first.
 *  Any thread; calls on one model are serialised. */
RML_API_ENTRY rml_status rmlRecordModelVk(rml_model model, VkCommandBuffer commands, rml_run* run);

/** The same for a frame that rmlSubmitFilter would take, with rmlPrepareFilter to prepare it.
 *  The caller releases `*run`. Any thread; calls on one filter are serialised. */
RML_API_ENTRY rml_status rmlRecordFilterVk(rml_filter filter, const rml_frame* frame,
                                           VkCommandBuffer commands, rml_run* run);

#ifdef __cplusplus
}
#endif

#endif /* RADEONML_VK_H_ */
