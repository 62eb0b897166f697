// Records what a real driver compiles, and how often the library submits and waits. pipelines.py
// sets the variables, and reads these files of the folder RECORDER_FOLDER:
//
//   N.comp, N.spv    The GLSL and the SPIR-V of pipeline N
//   N.tsv            Its status, its compile time and the driver's statistics; a later line wins
//   N.s              Its machine code, if RECORDER_ASSEMBLY is 1
//   submits, waits   A byte for each call
//
// A compile cannot be cancelled, so one that takes RECORDER_SECONDS of CPU time ends the process.
#include <atomic>
#include <cstdint>
#include <fstream>
#include <string>

#include "executable.h"
#include "intercept.h"
#include "time_limit.h"

namespace shim {
namespace {

namespace real {
PFN_vkCreateDevice CreateDevice;
PFN_vkCreateShaderModule CreateShaderModule;
PFN_vkCreateComputePipelines CreateComputePipelines;
PFN_vkQueueSubmit QueueSubmit;
PFN_vkQueueSubmit2 QueueSubmit2;
PFN_vkWaitSemaphores WaitSemaphores;
PFN_vkWaitForFences WaitForFences;
PFN_vkQueueWaitIdle QueueWaitIdle;
PFN_vkDeviceWaitIdle DeviceWaitIdle;
}  // namespace real

/// The library takes a kernel from its text to its pipeline on one thread.
struct Kernel {
  std::string text, spirv;
};
thread_local Kernel kernel;

void Append(const std::string& file, const std::string& bytes) {
  std::ofstream(Setting("RECORDER_FOLDER") + '/' + file, std::ios::app) << bytes;
}

void Append(int id, const char* extension, const std::string& bytes) {
  Append(std::to_string(id) + extension, bytes);
}

void SetStatus(int id, const std::string& status) {
  Append(id, ".tsv", "status\t" + status + '\n');
}

void OnTimeLimit(sigval id) {
  SetStatus(id.sival_int, "over the time limit");
  Append(id.sival_int, ".tsv", "seconds\t" + Setting("RECORDER_SECONDS") + '\n');
  Stop("a pipeline is still compiling after " + Setting("RECORDER_SECONDS") + " s of CPU time");
}

/// Keeping the machine code slows the compiler down, so it takes a second compile, which is
/// untimed.
void RecordAssembly(int id, VkDevice device, VkComputePipelineCreateInfo info) {
  info.flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
  VkPipeline pipeline = VK_NULL_HANDLE;
  if (real::CreateComputePipelines(device, {}, 1, &info, nullptr, &pipeline) != VK_SUCCESS) {
    Stop("the driver refused to keep a pipeline's machine code");
  }
  Append(id, ".s", AssemblyOf(device, pipeline));
  reinterpret_cast<PFN_vkDestroyPipeline>(DeviceFunction(device, "vkDestroyPipeline"))(
      device, pipeline, nullptr);
}

VkResult Compile(VkDevice device, VkComputePipelineCreateInfo info,
                 const VkAllocationCallbacks* allocator, VkPipeline* made) {
  static std::atomic<int> next_id;
  const int id = next_id++;
  Append(id, ".comp", kernel.text);
  Append(id, ".spv", kernel.spirv);
  SetStatus(id, "unfinished");
  info.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  const double start = ThreadSeconds();
  const VkResult result = [&] {
    const TimeLimit limit(std::stod(Setting("RECORDER_SECONDS")), OnTimeLimit, id);
    return real::CreateComputePipelines(device, {}, 1, &info, allocator, made);
  }();
  Append(id, ".tsv", "seconds\t" + std::to_string(ThreadSeconds() - start) + '\n');
  if (result == VK_SUCCESS) {
    Append(id, ".tsv", StatisticsOf(device, *made));
    if (Setting("RECORDER_ASSEMBLY") == "1") RecordAssembly(id, device, info);
  }
  SetStatus(id, result == VK_SUCCESS ? "ok" : "refused by the driver");
  return result;
}

VkResult CreateDevice(VkPhysicalDevice card, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkDevice* device) {
  return CreateDeviceWithStatistics(real::CreateDevice, card, *info, allocator, device);
}

VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkShaderModule* made) {
  kernel.spirv.assign(reinterpret_cast<const char*>(info->pCode), info->codeSize);
  return real::CreateShaderModule(device, info, allocator, made);
}

/// The library's pipeline cache is left out, so that each pipeline is really compiled.
VkResult CreateComputePipelines(VkDevice device, VkPipelineCache /*cache*/, uint32_t count,
                                const VkComputePipelineCreateInfo* infos,
                                const VkAllocationCallbacks* allocator, VkPipeline* made) {
  if (count != 1) Stop("the recorder expects one pipeline at a time");
  return Compile(device, *infos, allocator, made);
}

VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* all, VkFence fence) {
  Append("submits", ".");
  return real::QueueSubmit(queue, count, all, fence);
}

VkResult QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2* all, VkFence fence) {
  Append("submits", ".");
  return real::QueueSubmit2(queue, count, all, fence);
}

// A wait with a timeout of 0 is a poll, and is not counted.
VkResult WaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
  if (timeout > 0) Append("waits", ".");
  return real::WaitSemaphores(device, info, timeout);
}

VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all,
                       uint64_t timeout) {
  if (timeout > 0) Append("waits", ".");
  return real::WaitForFences(device, count, fences, all, timeout);
}

VkResult QueueWaitIdle(VkQueue queue) {
  Append("waits", ".");
  return real::QueueWaitIdle(queue);
}

VkResult DeviceWaitIdle(VkDevice device) {
  Append("waits", ".");
  return real::DeviceWaitIdle(device);
}

}  // namespace

void OnKernelText(std::string& text) { kernel.text = text; }

PFN_vkVoidFunction Wrap(std::string_view name, PFN_vkVoidFunction function) {
  SHIM_WRAP(CreateDevice)
  SHIM_WRAP(CreateShaderModule)
  SHIM_WRAP(CreateComputePipelines)
  SHIM_WRAP(QueueSubmit)
  SHIM_WRAP(QueueSubmit2)
  SHIM_WRAP(WaitSemaphores)
  SHIM_WRAP(WaitForFences)
  SHIM_WRAP(QueueWaitIdle)
  SHIM_WRAP(DeviceWaitIdle)
  return function;
}

}  // namespace shim
