#include "device/registry.h"

#include <doctest/doctest.h>

#include "device/support.h"

namespace radeonml::device::testing {
namespace {

Inventory Workstation() {
  return {{{Backend::kVulkan, 0, Kind::kSoftware, "llvmpipe", "", 64},
           {Backend::kVulkan, 1, Kind::kIntegrated, "small", "", 32},
           {.backend = Backend::kVulkan,
            .index = 2,
            .kind = Kind::kDiscrete,
            .name = "old",
            .memory_bytes = 16,
            .unusable = "it lacks shaderInt64"},
           {Backend::kVulkan, 3, Kind::kDiscrete, "middling", "", 4},
           {Backend::kVulkan, 4, Kind::kDiscrete, "large", "", 8},
           {Backend::kHost, 0, Kind::kSoftware, "host"}},
          {{Backend::kCuda, "no driver"}}};
}

TEST_CASE("a selector takes its device, or else the best usable one") {
  CHECK(Choose(Workstation(), "auto") == 4);
  CHECK(Choose(Workstation(), "vulkan") == 4);
  CHECK(Choose(Workstation(), "vulkan:0") == 0);
  CHECK(Choose(Workstation(), "host") == 5);
}

TEST_CASE("auto takes a card that both back ends offer through CUDA, if that is usable") {
  // The two back ends count a card's memory differently.
  Inventory inventory{{{Backend::kVulkan, 0, Kind::kSoftware, "llvmpipe", "", 64, 0, {1}},
                       {Backend::kVulkan, 1, Kind::kDiscrete, "green", "", 16, 0, {2}},
                       {Backend::kVulkan, 2, Kind::kDiscrete, "red", "", 8, 0, {3}},
                       {Backend::kCuda, 0, Kind::kDiscrete, "green", "", 15, 0, {2}}}};
  CHECK(Choose(inventory, "auto") == 3);
  CHECK(Choose(inventory, "vulkan") == 1);
  SUBCASE("not over a better card") {
    inventory.devices[2].memory_bytes = 24;
    CHECK(Choose(inventory, "auto") == 2);
  }
  SUBCASE("not if it is unusable") {
    inventory.devices[3].unusable = "NVRTC is missing";
    CHECK(Choose(inventory, "auto") == 1);
  }
  SUBCASE("not if the card is unidentified") {
    inventory.devices[1].uuid = inventory.devices[3].uuid = {};
    CHECK(Choose(inventory, "auto") == 1);
  }
}

TEST_CASE("a UUID leads to the best way to its card, and an unknown one to auto") {
  const Inventory inventory{{{Backend::kVulkan, 0, Kind::kDiscrete, "nameless", "", 64},
                             {Backend::kVulkan, 1, Kind::kDiscrete, "green", "", 16, 0, {2}},
                             {Backend::kVulkan, 2, Kind::kIntegrated, "red", "", 8, 0, {3}},
                             {.backend = Backend::kVulkan,
                              .index = 3,
                              .kind = Kind::kDiscrete,
                              .uuid = {4},
                              .unusable = "too old"},
                             {Backend::kCuda, 0, Kind::kDiscrete, "green", "", 15, 0, {2}}}};
  CHECK(SelectorOfUuid(inventory, {2}) == "cuda:0");
  CHECK(SelectorOfUuid(inventory, {3}) == "vulkan:2");
  for (const uint8_t other : {0, 4, 5}) CHECK(SelectorOfUuid(inventory, {other}) == "auto");
}

TEST_CASE("auto never takes the host, and says why each device will not do") {
  Inventory inventory = Workstation();
  inventory.devices = {inventory.devices[2], inventory.devices[5]};
  CheckFails(Status::kDeviceNotFound, "vulkan:2 is old: it lacks shaderInt64\n  cuda: no driver",
             [&] { Choose(inventory, "auto"); });
}

TEST_CASE("auto takes the CPU over a software device, and any GPU over the CPU") {
  Inventory inventory = Workstation();
  inventory.devices.push_back({Backend::kCpu, 0, Kind::kCpu, "processor", "", 1});
  CHECK(Choose(inventory, "auto") == 4);
  for (const size_t card : {3, 4}) inventory.devices[card].unusable = "its driver is broken";
  CHECK(Choose(inventory, "auto") == 1);
  inventory.devices[1].unusable = "its driver is broken";
  CHECK(Choose(inventory, "auto") == 6);
  CHECK(Choose(inventory, "vulkan") == 0);
}

TEST_CASE("a missing or unusable device is refused with the reason") {
  CheckFails(Status::kDeviceNotFound, "shaderInt64", [] { Choose(Workstation(), "vulkan:2"); });
  CheckFails(Status::kDeviceNotFound, "vulkan:4 is large",
             [] { Choose(Workstation(), "vulkan:5"); });
  CheckFails(Status::kDeviceNotFound, "cuda: no driver", [] { Choose(Workstation(), "cuda:0"); });
}

TEST_CASE("a malformed selector is a bad parameter") {
  for (const char* selector : {"", "gpu", "Vulkan", "vulkan:", "vulkan:-1", "vulkan:1x", "host:0",
                               "auto:0", "vulkan:99999999999"}) {
    CAPTURE(selector);
    CheckFails(Status::kBadParameter, "vulkan[:N]", [&] { OpenDevice(selector); });
  }
}

TEST_CASE("each usable device in the list opens by its selector, and the host is last") {
  const Inventory inventory = ListDevices();
  REQUIRE(inventory.devices.size() >= 2);
  CHECK(SelectorOf(inventory.devices.front()) == "vulkan:0");
  CHECK(SelectorOf(inventory.devices.back()) == "host");
  for (const Info& info : inventory.devices) {
    if (info.unusable.empty()) CHECK(OpenDevice(SelectorOf(info))->info().name == info.name);
  }
}

TEST_CASE("a Vulkan device is identified") {
  CHECK(OpenDevice("vulkan")->info().uuid != Info().uuid);
}

TEST_CASE("a machine with no Vulkan driver lists the reason") {
  const ScopedVariable no_driver("VK_LOADER_DRIVERS_DISABLE", "*");
  const Inventory inventory = ListDevices();
  CHECK(inventory.devices.front().backend != Backend::kVulkan);
  REQUIRE(!inventory.unavailable.empty());
  CHECK(inventory.unavailable.front().backend == Backend::kVulkan);
  CheckFails(Status::kDeviceNotFound, "no Vulkan driver", [] { OpenDevice("vulkan"); });
}

}  // namespace
}  // namespace radeonml::device::testing
