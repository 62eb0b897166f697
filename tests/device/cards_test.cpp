// What we make of real cards. Those under RADV and ANV are described as Mesa 25.0 reports them. The
// others follow their makers' documents and other projects' reports.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cstring>

#include "device/architectures.h"
#include "device/vulkan/profile.h"
#include "device/vulkan/statistics.h"

namespace radeonml::device::vulkan {
namespace {

struct Card {
  const char* name;
  uint32_t vendor;
  std::array<uint32_t, 3> subgroup;  ///< The usual size, the least and the most.
  bool has_mixed_dot_products;
  std::array<uint32_t, 3> matrix;  ///< What its driver offers. Zeros if nothing.
};

Offer OfferOf(const Card& card) {
  Offer offer;
  offer.core = {.apiVersion = VK_API_VERSION_1_3, .vendorID = card.vendor};
  std::strncpy(offer.core.deviceName, card.name, sizeof offer.core.deviceName - 1);
  offer.queue_families = {{.queueFlags = VK_QUEUE_COMPUTE_BIT}};
  offer.v11.subgroupSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT;
  offer.v11.subgroupSupportedOperations =
      VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  const auto [usual, least, most] = card.subgroup;
  offer.v11.subgroupSize = usual;
  offer.v13.minSubgroupSize = least;
  offer.v13.maxSubgroupSize = most;
  const bool is_gcn = card.vendor == vendor::kAmd && least == most;
  offer.v13.requiredSubgroupSizeStages = is_gcn ? 0 : VK_SHADER_STAGE_COMPUTE_BIT;
  offer.v13.integerDotProduct4x8BitPackedMixedSignednessAccelerated = card.has_mixed_dot_products;

  Features& has = offer.features;
  has.core.features.shaderInt64 = has.v11.storageBuffer16BitAccess = VK_TRUE;
  has.v12.storageBuffer8BitAccess = has.v12.bufferDeviceAddress = VK_TRUE;
  has.v12.timelineSemaphore = has.v12.shaderFloat16 = VK_TRUE;
  has.v12.vulkanMemoryModel = has.v12.vulkanMemoryModelDeviceScope = VK_TRUE;
  has.v13.subgroupSizeControl = has.v13.computeFullSubgroups = VK_TRUE;
  has.v13.shaderIntegerDotProduct = VK_TRUE;
  const auto [m, n, k] = card.matrix;
  has.matrix.cooperativeMatrix = m != 0;
  offer.matrix_shapes = {{.MSize = m,
                          .NSize = n,
                          .KSize = k,
                          .AType = VK_COMPONENT_TYPE_FLOAT16_KHR,
                          .BType = VK_COMPONENT_TYPE_FLOAT16_KHR,
                          .CType = VK_COMPONENT_TYPE_FLOAT32_KHR,
                          .ResultType = VK_COMPONENT_TYPE_FLOAT32_KHR,
                          .scope = VK_SCOPE_SUBGROUP_KHR}};
  return offer;
}

std::string Choice(const Card& card) {
  const Info info = MakeProfile(OfferOf(card)).info;
  const Capabilities& can = info.capabilities;
  CHECK(info.has_matrix_units == can.matrix.has_value());
  CHECK(can.subgroup_shuffle);
  return fmt::format("{}, {} lanes{}", can.matrix ? "matrix" : "tiled", can.subgroup_size,
                     can.has_few_registers ? ", small tiles" : "");
}

using namespace vendor;

TEST_CASE("AMD's matrix units count from RDNA 3, whatever the driver offers before") {
  CHECK(Choice({"RADV NAVI31", kAmd, {64, 32, 64}, true, {16, 16, 16}}) == "matrix, 64 lanes");
  CHECK(Choice({"RADV GFX1150", kAmd, {64, 32, 64}, true, {16, 16, 16}}) == "matrix, 64 lanes");
  CHECK(Choice({"RADV NAVI21", kAmd, {64, 32, 64}, false, {}}) == "tiled, 64 lanes");
  CHECK(Choice({"AMD Radeon RX 6800", kAmd, {64, 32, 64}, false, {16, 16, 16}}) ==
        "tiled, 64 lanes");
}

TEST_CASE("Intel's count from Xe2, and all of Intel's cards get small tiles") {
  for (const char* name : {"Iris(R) Xe Graphics (TGL GT2)", "Arc(tm) Graphics (MTL)", "A770"}) {
    CHECK(Choice({name, kIntel, {32, 8, 32}, true, {8, 8, 16}}) == "tiled, 16 lanes, small tiles");
  }
  CHECK(Choice({"BMG G21", kIntel, {32, 16, 32}, true, {8, 16, 16}}) ==
        "matrix, 16 lanes, small tiles");
}

TEST_CASE("NVIDIA's count but on the Turing chips that have no tensor cores") {
  const auto choice = [](const char* name) {
    return Choice({name, kNvidia, {32, 32, 32}, true, {16, 16, 16}});
  };
  for (const char* name : {"NVIDIA GeForce RTX 2060", "Tesla T4", "Quadro RTX 4000",
                           "NVIDIA RTX A2000", "NVIDIA RTX 5000 Ada Generation"}) {
    CHECK(choice(name) == "matrix, 32 lanes");
  }
  for (const char* name : {"NVIDIA GeForce GTX 1660 SUPER", "NVIDIA T600", "Quadro T2000"}) {
    CHECK(choice(name) == "tiled, 32 lanes");
  }
}

TEST_CASE("Adreno's do not count, and an unknown maker's do") {
  CHECK(Choice({"Adreno X1-85", kQualcomm, {64, 64, 128}, true, {16, 16, 16}}) ==
        "tiled, 64 lanes");
  CHECK(Choice({"Other", 1, {32, 32, 32}, false, {16, 16, 16}}) == "matrix, 32 lanes");
}

TEST_CASE("Renoir, whose subgroups cannot be pinned, has shuffles and integer dot products") {
  Profile profile = MakeProfile(OfferOf({"RADV RENOIR", kAmd, {64, 64, 64}, false, {}}));
  CHECK(profile.info.capabilities.subgroup_shuffle);
  CHECK_FALSE(profile.pins_subgroup_size);
  CHECK(profile.features.v13.shaderIntegerDotProduct);
  profile.features.ChainEnabled();
  CHECK(profile.features.v12.pNext == &profile.features.v13);
}

TEST_CASE("a portability driver gets the extension that it requires") {
  Offer offer = OfferOf({"Apple M2", 0x106b, {32, 4, 32}, false, {}});
  offer.is_portability_subset = true;
  const Profile profile = MakeProfile(offer);
  REQUIRE(profile.extensions.size() == 1);
  CHECK(std::string(profile.extensions.front()) == "VK_KHR_portability_subset");
}

/// Heaps are in MiB, and negative if they are the host's.
Profile WithMemory(VkPhysicalDeviceType kind, const std::vector<int64_t>& heaps,
                   const std::vector<VkMemoryType>& types) {
  Offer offer = OfferOf({"card", 1, {32, 32, 32}, false, {}});
  offer.core.deviceType = kind;
  for (const int64_t size : heaps) {
    offer.memory.memoryHeaps[offer.memory.memoryHeapCount++] = {
        static_cast<uint64_t>(std::abs(size)) << 20U,
        size > 0 ? VkFlags{VK_MEMORY_HEAP_DEVICE_LOCAL_BIT} : 0};
  }
  offer.memory.memoryTypeCount = types.size();
  std::ranges::copy(types, offer.memory.memoryTypes);
  return MakeProfile(offer);
}

TEST_CASE("the host writes to device memory where it can map all of it, and reads where cached") {
  constexpr auto kDiscrete = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  constexpr auto kIntegrated = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  const auto access = [](const Profile& profile) {
    return fmt::format("writes {:b}, reads {:b}, {} MiB", profile.writable_memory_types,
                       profile.unified_memory_types, profile.info.memory_bytes >> 20U);
  };
  // The flags are 1 for local, 2 for visible, 4 for coherent and 8 for cached.
  const Profile navi31 = WithMemory(kDiscrete, {-31713, 24560}, {{1, 1}, {6, 0}, {7, 1}, {14, 0}});
  CHECK(access(navi31) == "writes 100, reads 0, 24560 MiB");
  const Profile navi21 = WithMemory(kDiscrete, {16128, -15970, 256}, {{1, 0}, {7, 2}, {14, 1}});
  CHECK(access(navi21) == "writes 0, reads 0, 16128 MiB");
  const Profile renoir = WithMemory(kIntegrated, {-1386, 2773}, {{1, 1}, {6, 0}, {7, 1}, {14, 0}});
  CHECK(access(renoir) == "writes 100, reads 0, 4159 MiB");
  const Profile iris_xe = WithMemory(kIntegrated, {4096}, {{1, 0}, {7, 0}, {15, 0}});
  CHECK(access(iris_xe) == "writes 110, reads 100, 4096 MiB");
  const Profile meteor_lake = WithMemory(kIntegrated, {4096}, {{7, 0}, {11, 0}});
  CHECK(access(meteor_lake) == "writes 1, reads 0, 4096 MiB");
}

TEST_CASE("a buffer is bounded by the driver's largest allocation, as by AMD's 2 GiB on Windows") {
  Offer offer = OfferOf({"AMD Radeon RX 7900 XTX", kAmd, {64, 32, 64}, true, {16, 16, 16}});
  offer.v11.maxMemoryAllocationSize = uint64_t{2} << 30U;
  offer.v13.maxBufferSize = uint64_t{4} << 30U;
  CHECK(MakeProfile(offer).info.capabilities.max_buffer_bytes == uint64_t{2} << 30U);
}

TEST_CASE("spills are read from each driver's own figures") {
  CHECK(Spills({{"VGPRs", 96}, {"Spilled VGPRs", 0}, {"Scratch size", 0}}) == false);
  CHECK(Spills({{"Spilled VGPRs", 0}, {"Scratch size", 18432}}) == true);
  CHECK(Spills({{"Spill Count", 30}}) == false);
  CHECK(Spills({{"Spill Count", 31}}) == true);
  CHECK(Spills({{"Local Memory Size", 8}}) == true);
  CHECK_FALSE(Spills({{"Instruction Count", 900}}).has_value());
}

}  // namespace
}  // namespace radeonml::device::vulkan
