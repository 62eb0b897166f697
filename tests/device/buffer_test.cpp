#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <set>

#include "base/parallel.h"
#include "device/cuda/copier.h"
#include "device/support.h"
#include "device/vulkan/copier.h"

namespace radeonml::device::testing {
namespace {

/// One suite serves every kind of memory.
template <typename Test>
void OnEachDevice(Test test) {
  SUBCASE("host") { test(*OpenDevice("host")); }
  SUBCASE("device") { test(*OpenValidated()); }
  SUBCASE("device, staged reads") { test(*OpenValidated({.no_unified_memory = true})); }
  SUBCASE("device, staged") { test(*OpenValidated({.no_mapped_memory = true})); }
}

TEST_CASE("a buffer says which of its views are mirrors") {
  OnEachDevice([](Device& device) {
    const auto written = Upload<uint8_t>(device, {1});
    written->WriteOnlyView()[0] = std::byte{2};
    CHECK(Download<uint8_t>(*written)[0] == (written->mirrors_writes() ? 1 : 2));

    const auto read = Upload<uint8_t>(device, {1});
    const std::span<std::byte> view = read->HostView();
    read->Fetch();
    read->Write(0, Pack(uint8_t{2}));
    CHECK(view[0] == (read->mirrors_reads() ? std::byte{1} : std::byte{2}));
  });
}

TEST_CASE("a buffer gives back what was written, at any offset") {
  OnEachDevice([](Device& device) {
    const auto buffer = Upload<uint8_t>(device, {1, 2, 3, 4, 5, 6, 7});
    buffer->Write(3, Pack(uint8_t{40}, uint8_t{50}));
    CHECK(Download<uint8_t>(*buffer) == std::vector<uint8_t>{1, 2, 3, 40, 50, 6, 7});
    std::byte last{};
    buffer->Read(6, {&last, 1});
    CHECK(last == std::byte{7});
  });
}

TEST_CASE("a copy may be several times as large as the staging memory") {
  constexpr size_t kStagingBytes =
      2 * std::max(vulkan::Copier::kPieceBytes, cuda::Copier::kPieceBytes);
  OnEachDevice([](Device& device) {
    std::vector<uint64_t> values(kStagingBytes / 4 + 3);
    std::iota(values.begin(), values.end(), 1);
    CHECK(Download<uint64_t>(*Upload(device, values)) == values);
  });
}

TEST_CASE("an upload of many buffers, from several threads, is waited for once") {
  OnEachDevice([](Device& device) {
    std::vector<std::vector<uint32_t>> values(60);
    std::vector<std::shared_ptr<Buffer>> buffers;
    size_t total = 0;
    for (std::vector<uint32_t>& each : values) {
      each.resize(buffers.size() * 100 + 1);
      std::iota(each.begin(), each.end(), total);
      total += buffers.emplace_back(device.Allocate(each.size() * sizeof(uint32_t)))->size();
    }
    const uint64_t waits = device.counters().waits;
    device.Upload(total, [&](const Uploader& upload) {
      ParallelFor(values.size(),
                  [&](size_t i) { upload(*buffers[i], std::as_bytes(std::span(values[i]))); });
    });
    // CUDA also asks whether its staging memory is free.
    CHECK(device.counters().waits - waits <= (device.info().backend == Backend::kCuda ? 2 : 1));
    for (size_t i = 0; i < values.size(); ++i) CHECK(Download<uint32_t>(*buffers[i]) == values[i]);
  });
}

TEST_CASE("an upload may be larger than all its staging memory, and may be given up") {
  OnEachDevice([](Device& device) {
    std::vector<uint64_t> values(17 * vulkan::Copier::kPieceBytes / sizeof(uint64_t) + 3);
    std::iota(values.begin(), values.end(), 1);
    const auto bytes = std::as_bytes(std::span(values));
    CheckFails(Status::kCancelled, "given up", [&] {
      const auto lost = device.Allocate(1000);
      device.Upload(1000, [&](const Uploader& upload) {
        upload(*lost, bytes.first(1000));
        Fail(Status::kCancelled, "given up");
      });
    });
    const auto buffer = device.Allocate(bytes.size());
    device.Upload(bytes.size(), [&](const Uploader& upload) { upload(*buffer, bytes); });
    CHECK(Download<uint64_t>(*buffer) == values);
  });
}

TEST_CASE("what is written through a write-only view arrives, before a mirror exists and after") {
  OnEachDevice([](Device& device) {
    const auto buffer = Upload<uint8_t>(device, {1});
    for (const uint8_t value : {2, 3}) {
      buffer->WriteOnlyView()[0] = std::byte{value};
      buffer->Publish();
      CHECK(Download<uint8_t>(*buffer)[0] == value);
      buffer->Fetch();
      CHECK(buffer->HostView()[0] == std::byte{value});
    }
  });
}

TEST_CASE("the host view stays in place, and Fetch and Publish keep it current") {
  OnEachDevice([](Device& device) {
    const auto buffer = Upload<uint8_t>(device, {1, 2, 3});
    const std::span<std::byte> view = buffer->HostView();
    REQUIRE(view.size() == 3);
    buffer->Fetch();
    CHECK(view[2] == std::byte{3});
    view[0] = std::byte{9};
    buffer->Publish();
    CHECK(Download<uint8_t>(*buffer) == std::vector<uint8_t>{9, 2, 3});
    CHECK(buffer->HostView().data() == view.data());
  });
}

TEST_CASE("without unified memory the host view is a mirror") {
  const auto buffer = Upload<uint8_t>(*OpenValidated({.no_unified_memory = true}), {1});
  buffer->HostView()[0] = std::byte{2};
  CHECK(Download<uint8_t>(*buffer)[0] == 1);
}

TEST_CASE("an empty buffer has an address and can be copied") {
  OnEachDevice([](Device& device) {
    const auto buffer = Upload<uint8_t>(device, {});
    CHECK(buffer->address() != 0);
    CHECK(buffer->HostView().empty());
    buffer->Fetch();
    buffer->Publish();
    CHECK(Download<uint8_t>(*buffer).empty());
  });
}

TEST_CASE("more buffers than a driver's 4,096 allocations are aligned, distinct and counted") {
  OnEachDevice([](Device& device) {
    constexpr size_t kCount = 5000;
    std::vector<std::shared_ptr<Buffer>> buffers;
    std::set<uint64_t> aligned_addresses;
    while (buffers.size() < kCount) {
      const uint64_t address = buffers.emplace_back(device.Allocate(3))->address();
      if (address % 16 == 0) aligned_addresses.insert(address);
    }
    CHECK(aligned_addresses.size() == kCount);
    CHECK(device.counters().allocations.load() == kCount);
    CHECK(device.counters().live_bytes.load() == 3 * kCount);
    buffers.clear();
    CHECK(device.counters().live_bytes.load() == 0);
  });
}

TEST_CASE("a buffer too large, or a copy past the end, is an error") {
  OnEachDevice([](Device& device) {
    CheckFails(Status::kOutOfMemory, "is larger than", [&] { device.Allocate(SIZE_MAX); });
    const auto buffer = device.Allocate(4);
    std::vector<std::byte> word(4);
    CheckFails(Status::kInternal, "within its buffer", [&] { buffer->Write(1, word); });
    CheckFails(Status::kInternal, "within its buffer", [&] { buffer->Read(SIZE_MAX, word); });
  });
}

TEST_CASE("the host loads and runs no kernel") {
  const auto host = OpenDevice("host");
  CheckFails(Status::kInternal, "no kernel", [&] { host->Load({}); });
  CheckFails(Status::kInternal, "no kernel", [&] { Run(*host, {Command{}}); });
}

}  // namespace
}  // namespace radeonml::device::testing
