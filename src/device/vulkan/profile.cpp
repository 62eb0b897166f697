#include "device/vulkan/profile.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "device/architectures.h"
#include "device/vulkan/handles.h"

namespace radeonml::device::vulkan {
namespace {

constexpr bool HasAll(uint32_t flags, uint32_t wanted) { return (flags & wanted) == wanted; }

Kind KindOf(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return Kind::kDiscrete;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return Kind::kIntegrated;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return Kind::kSoftware;
    default: return Kind::kVirtual;
  }
}

/// Enables what every kernel needs, and returns the names of what is missing.
std::vector<std::string_view> EnableRequired(const Features& offered, Features& enabled) {
  std::vector<std::string_view> missing;
#define RML_REQUIRE(member, feature)               \
  enabled.member.feature = offered.member.feature; \
  if (!offered.member.feature) missing.emplace_back(#feature)
  RML_REQUIRE(core.features, shaderInt64);
  RML_REQUIRE(v11, storageBuffer16BitAccess);
  RML_REQUIRE(v12, storageBuffer8BitAccess);
  RML_REQUIRE(v12, bufferDeviceAddress);
  RML_REQUIRE(v12, timelineSemaphore);
#undef RML_REQUIRE
  return missing;
}

/// The first family that computes. That is the general one, which no driver runs at low priority.
std::optional<uint32_t> ComputeFamily(const Offer& offer) {
  for (uint32_t i = 0; i < offer.queue_families.size(); ++i) {
    if (HasAll(offer.queue_families[i].queueFlags, VK_QUEUE_COMPUTE_BIT)) return i;
  }
  return std::nullopt;
}

/// Old versions of lavapipe leave a loop after 65,535 iterations, and report nothing.
bool MayEndLongLoops(const Offer& offer) {
  return offer.v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
         offer.core.driverVersion < VK_MAKE_API_VERSION(0, 26, 1, 0);
}

std::string WhyUnusable(const Offer& offer, std::span<const std::string_view> missing) {
  if (offer.core.apiVersion < VK_API_VERSION_1_2) {
    return fmt::format("it has Vulkan {}.{}, and 1.2 is needed",
                       VK_API_VERSION_MAJOR(offer.core.apiVersion),
                       VK_API_VERSION_MINOR(offer.core.apiVersion));
  }
  if (MayEndLongLoops(offer)) {
    return fmt::format(
        "lavapipe of {} is refused, since old versions silently end loops after 65,535 "
        "iterations; use Mesa 26.1 or later",
        offer.v12.driverInfo);
  }
  if (!missing.empty()) return fmt::format("it lacks {}", fmt::join(missing, ", "));
  return ComputeFamily(offer) ? "" : "it has no compute queue";
}

Architecture ArchitectureOf(const Offer& offer) {
  return device::ArchitectureOf(
      {.vendor = offer.core.vendorID,
       .name = offer.core.deviceName,
       .narrowest_subgroup = offer.v13.minSubgroupSize,
       .has_mixed_dot_products =
           offer.v13.integerDotProduct4x8BitPackedMixedSignednessAccelerated == VK_TRUE});
}

bool CanPinSubgroups(const Offer& offer) {
  return offer.features.v13.subgroupSizeControl && offer.features.v13.computeFullSubgroups &&
         HasAll(offer.v13.requiredSubgroupSizeStages, VK_SHADER_STAGE_COMPUTE_BIT);
}

/// A card with one size of subgroup, as AMD's have before RDNA, offers no choice and needs none.
bool CanFillSubgroups(const Offer& offer) {
  return CanPinSubgroups(offer) || (offer.features.v13.computeFullSubgroups &&
                                    offer.v13.minSubgroupSize == offer.v13.maxSubgroupSize);
}

/// Such cards share registers within a subgroup, so a narrower one leaves more for each thread.
int SubgroupSize(const Offer& offer) {
  const bool narrows = ArchitectureOf(offer).has_few_registers && CanPinSubgroups(offer);
  return static_cast<int>(narrows ? std::min(offer.v11.subgroupSize, 16U) : offer.v11.subgroupSize);
}

bool HasMatrixUnits(const Offer& offer) {
  const Features& has = offer.features;
  return has.matrix.cooperativeMatrix && has.v12.shaderFloat16 && has.v12.vulkanMemoryModel &&
         has.v12.vulkanMemoryModelDeviceScope && CanFillSubgroups(offer) &&
         ArchitectureOf(offer).has_fast_matrix_units;
}

bool MultipliesFloat16(const VkCooperativeMatrixPropertiesKHR& entry,
                       VkComponentTypeKHR accumulator) {
  return entry.scope == VK_SCOPE_SUBGROUP_KHR && !entry.saturatingAccumulation &&
         entry.AType == VK_COMPONENT_TYPE_FLOAT16_KHR && entry.BType == entry.AType &&
         entry.CType == accumulator && entry.ResultType == entry.CType;
}

/// The largest shape whose M, N and K are all 8 or 16.
std::optional<MatrixShape> ChooseMatrixShape(const Offer& offer) {
  std::optional<MatrixShape> best;
  if (!HasMatrixUnits(offer)) return best;
  for (const VkCooperativeMatrixPropertiesKHR& entry : offer.matrix_shapes) {
    if (!MultipliesFloat16(entry, VK_COMPONENT_TYPE_FLOAT32_KHR)) continue;
    const auto is_float16_twin = [&](const VkCooperativeMatrixPropertiesKHR& other) {
      return MultipliesFloat16(other, VK_COMPONENT_TYPE_FLOAT16_KHR) &&
             other.MSize == entry.MSize && other.NSize == entry.NSize && other.KSize == entry.KSize;
    };
    const MatrixShape shape{
        .m = static_cast<int>(entry.MSize),
        .n = static_cast<int>(entry.NSize),
        .k = static_cast<int>(entry.KSize),
        .has_float16_accumulators = ArchitectureOf(offer).gains_by_float16_accumulators &&
                                    std::ranges::any_of(offer.matrix_shapes, is_float16_twin)};
    const auto is_usual = [](int side) { return side == 8 || side == 16; };
    if (!is_usual(shape.m) || !is_usual(shape.n) || !is_usual(shape.k)) continue;
    if (!best || shape.m * shape.n * shape.k > best->m * best->n * best->k) best = shape;
  }
  return best;
}

void EnableOptional(const Offer& offer, Profile& profile) {
  Features& enabled = profile.features;
  enabled.core.features.shaderFloat64 = offer.features.core.features.shaderFloat64;
  enabled.v12.shaderFloat16 = offer.features.v12.shaderFloat16;
  profile.shares_memory = offer.shares_memory;
  profile.shares_semaphores = offer.shares_semaphores;
  if (offer.shares_memory) profile.extensions.push_back(kOpaque.memory_extension);
  if (offer.shares_semaphores) {
    profile.extensions.push_back(kOpaque.semaphore_extension);
  }
  if (offer.is_portability_subset) profile.extensions.push_back(kPortabilitySubset);
  enabled.v13.shaderIntegerDotProduct = offer.features.v13.shaderIntegerDotProduct;
  profile.pins_subgroup_size = CanPinSubgroups(offer);
  enabled.v13.subgroupSizeControl = profile.pins_subgroup_size ? VK_TRUE : VK_FALSE;
  enabled.v13.computeFullSubgroups = CanFillSubgroups(offer) ? VK_TRUE : VK_FALSE;
  if (!profile.info.capabilities.matrix) return;
  enabled.matrix.cooperativeMatrix = VK_TRUE;
  enabled.v12.vulkanMemoryModel = enabled.v12.vulkanMemoryModelDeviceScope = VK_TRUE;
  profile.extensions.push_back(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
}

Capabilities CapabilitiesOf(const Offer& offer) {
  const VkPhysicalDeviceLimits& limits = offer.core.limits;
  const uint64_t allocation_limit = offer.v11.maxMemoryAllocationSize;
  return {
      .float64 = offer.features.core.features.shaderFloat64 == VK_TRUE,
      .subgroup_shuffle = CanFillSubgroups(offer) &&
                          HasAll(offer.v11.subgroupSupportedStages, VK_SHADER_STAGE_COMPUTE_BIT) &&
                          HasAll(offer.v11.subgroupSupportedOperations,
                                 VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT),
      .subgroup_size = SubgroupSize(offer),
      .max_workgroup_size = static_cast<int>(
          std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0])),
      .shared_bytes = static_cast<int>(limits.maxComputeSharedMemorySize),
      .max_buffer_bytes = offer.core.apiVersion >= VK_API_VERSION_1_3
                              ? std::min(allocation_limit, offer.v13.maxBufferSize)
                              : allocation_limit,
      .matrix = ChooseMatrixShape(offer),
      .has_few_registers = ArchitectureOf(offer).has_few_registers,
      .argument_bytes = limits.maxPushConstantsSize};
}

uint64_t LargestLocalHeap(const VkPhysicalDeviceMemoryProperties& memory) {
  uint64_t largest = 0;
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if (HasAll(heap.flags, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)) largest = std::max(largest, heap.size);
  }
  return largest;
}

/// An integrated card's local heap may be a small carve-out, while its other heaps are as fast.
uint64_t MemoryBytes(const Offer& offer) {
  if (KindOf(offer.core.deviceType) != Kind::kIntegrated) return LargestLocalHeap(offer.memory);
  uint64_t total = 0;
  for (const VkMemoryHeap& heap :
       std::span(offer.memory.memoryHeaps, offer.memory.memoryHeapCount)) {
    total += heap.size;
  }
  return total;
}

/// The types of device memory that the host can map, and that have the `further` flags. Without a
/// resizable BAR only a window of 256 MiB can be mapped, which is left to the renderer.
uint32_t MappedMemoryTypes(const VkPhysicalDeviceMemoryProperties& memory, uint32_t further) {
  constexpr uint32_t kMapped = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT |
                               VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                               VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t types = 0;
  for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
    const VkMemoryType& type = memory.memoryTypes[i];
    const bool is_whole = memory.memoryHeaps[type.heapIndex].size >= LargestLocalHeap(memory);
    if (is_whole && HasAll(type.propertyFlags, kMapped | further)) types |= 1U << i;
  }
  return types;
}

using Widths = std::vector<uint32_t>;

/// The sets of widths that a device lets a kernel control only together.
std::vector<Widths> TiedWidths(VkShaderFloatControlsIndependence independence) {
  switch (independence) {
    case VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL: return {{16}, {32}, {64}};
    case VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY: return {{16, 64}, {32}};
    default: return {{16, 32, 64}};
  }
}

/// The widths of each set that is offered whole. `offered` is for 16, 32 and 64 bits.
Widths Settable(std::span<const Widths> sets, std::array<VkBool32, 3> offered) {
  Widths widths;
  for (const Widths& set : sets) {
    if (std::ranges::all_of(set, [&](uint32_t bits) { return offered[bits / 32] == VK_TRUE; })) {
      widths.insert(widths.end(), set.begin(), set.end());
    }
  }
  return widths;
}

FloatControls FloatControlsOf(const VkPhysicalDeviceVulkan12Properties& has) {
  // Only conversions to float16 are rounded otherwise in practice, so only its set is asked for.
  const Widths with_float16 = TiedWidths(has.roundingModeIndependence).front();
  return {
      .keep_special_values = Settable(
          TiedWidths(VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL),
          {has.shaderSignedZeroInfNanPreserveFloat16, has.shaderSignedZeroInfNanPreserveFloat32,
           has.shaderSignedZeroInfNanPreserveFloat64}),
      .keep_denormals = Settable(TiedWidths(has.denormBehaviorIndependence),
                                 {has.shaderDenormPreserveFloat16, has.shaderDenormPreserveFloat32,
                                  has.shaderDenormPreserveFloat64}),
      .round_to_nearest = Settable(
          {&with_float16, 1}, {has.shaderRoundingModeRTEFloat16, has.shaderRoundingModeRTEFloat32,
                               has.shaderRoundingModeRTEFloat64})};
}

/// Windows resets a GPU that spends 2 s on one submission. These amounts take a quarter of that at
/// 200 and at 20 GFLOP/s, well below what the slowest card of each kind sustains.
double WorkPerSubmission(Kind kind) { return kind == Kind::kDiscrete ? 1e11 : 1e10; }

}  // namespace

Profile MakeProfile(const Offer& offer, std::optional<uint32_t> queue_family) {
  Profile profile;
  Info& info = profile.info;
  info.backend = Backend::kVulkan;
  info.kind = KindOf(offer.core.deviceType);
  info.name = offer.core.deviceName;
  info.driver = fmt::format("{} {}", offer.v12.driverName, offer.v12.driverInfo);
  info.memory_bytes = MemoryBytes(offer);
  std::ranges::copy(offer.v11.deviceUUID, info.uuid.begin());
  std::ranges::copy(offer.v11.driverUUID, info.driver_uuid.begin());
  if (offer.v11.deviceLUIDValid != VK_FALSE) info.luid = std::to_array(offer.v11.deviceLUID);
  info.unusable = WhyUnusable(offer, EnableRequired(offer.features, profile.features));
  if (!info.unusable.empty()) return profile;

  info.capabilities = CapabilitiesOf(offer);
  info.has_matrix_units = HasMatrixUnits(offer);
  EnableOptional(offer, profile);
  profile.api_version = offer.core.apiVersion;
  profile.queue_family = queue_family.value_or(*ComputeFamily(offer));
  profile.pipeline_cache_uuid = std::to_array(offer.core.pipelineCacheUUID);
  info.format = {.float16_arithmetic = profile.features.v12.shaderFloat16 != 0,
                 .integer_dot = profile.features.v13.shaderIntegerDotProduct != 0,
                 .float_controls = FloatControlsOf(offer.v12)};
  profile.unified_memory_types =
      MappedMemoryTypes(offer.memory, VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  profile.writable_memory_types = MappedMemoryTypes(offer.memory, 0);
  profile.work_per_submission = WorkPerSubmission(info.kind);
  profile.timestamp_bits = offer.queue_families[profile.queue_family].timestampValidBits;
  profile.seconds_per_tick = offer.core.limits.timestampPeriod * 1e-9;
  return profile;
}

Profile QueryProfile(const InstanceFunctions& vk, VkPhysicalDevice device, Offer offer,
                     std::optional<uint32_t> queue_family) {
  // A driver may crash if it is asked about units that it lacks, or about another card.
  if (HasMatrixUnits(offer)) {
    offer.matrix_shapes = Enumerate(
        VkCooperativeMatrixPropertiesKHR{VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR},
        vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR, device);
  }
  Profile profile = MakeProfile(offer, queue_family);
  profile.info.has_matrix_units = profile.info.capabilities.matrix.has_value();
  return profile;
}

}  // namespace radeonml::device::vulkan
