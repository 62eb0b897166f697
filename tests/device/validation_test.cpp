// Silence from the validators means something only if they speak when they should.
#include <doctest/doctest.h>

#include "compile/toolchain.h"
#include "device/support.h"
#include "device/vulkan/vulkan_device.h"

namespace radeonml::device::testing {
namespace {

vulkan::Services& ServicesOf(Device& device) {
  return *dynamic_cast<vulkan::VulkanDevice&>(device).services();
}

TEST_CASE("the validation layer reports two writes with no barrier between them") {
  const auto device = OpenValidated();
  vulkan::Services& services = ServicesOf(*device);
  const auto from = services.engine().allocator.Allocate(16, vulkan::Placement::kHost);
  const auto to = services.engine().allocator.Allocate(16, vulkan::Placement::kDevice);
  vulkan::CommandPool pool(services.gpu());
  const auto copy_twice = [&](bool with_barrier) {
    const VkBufferCopy region{.size = 16};
    VkCommandBuffer commands = pool.Allocate();
    pool.Begin(commands);
    for (int i = 0; i < 2; ++i) {
      if (with_barrier) vulkan::RecordBarrier(services.gpu(), commands);
      services.gpu().vk.CmdCopyBuffer(commands, from.buffer.get(), to.buffer.get(), 1, &region);
    }
    pool.End(commands);
  };
  CheckFails(Status::kInternal, "SYNC-HAZARD-WRITE-AFTER-WRITE", [&] { copy_twice(false); });
  CHECK_NOTHROW(copy_twice(true));
}

TEST_CASE("the validation layer reports a kernel that outgrows the device") {
  const int floats = SharedDevice().info().capabilities.shared_bytes / 4 + 1;
  const std::string text =
      fmt::format("SHARED f32 tile[{}]; KERNEL(1) {{ tile[THREAD] = 1.0f; }}", floats);
  CheckFails(Status::kInternal, "VUID-RuntimeSpirv-Workgroup",
             [&] { CompileOne(SharedDevice(), {text, 0, 1}); });
}

TEST_CASE("the validation layer reports a module that is not valid SPIR-V") {
  const KernelSource source{"KERNEL(1) {}", 0, 1};
  executable::Binary binary =
      *compile::ToolchainFor(SharedDevice())->Compile({&source, 1})[0].binary;
  // Version 1.0 has no physical addresses, but a driver does not look.
  constexpr size_t kMinorVersion = 5;
  binary.image[kMinorVersion] = 0;
  CheckFails(Status::kInternal, "spirv-val", [&] { SharedDevice().Load(binary); });
}

}  // namespace
}  // namespace radeonml::device::testing
