// The drop-in on host memory. parity_test.py compares its results with Intel's.

#include <algorithm>
#include <future>

#include "oidn/support.h"

namespace radeonml::oidn {
namespace {

TEST_CASE_FIXTURE(Rig, "a shared image is read at each run, and what lies between pixels is kept") {
  const Floats noise = Noise();
  const Floats wanted = Denoised(noise);
  Floats rgba(kValues / 3 * 4, 7);
  Share("color", rgba.data(), kFloat3, 16);
  Share("output", rgba.data(), kFloat3, 16);
  REQUIRE(Committed() == Code::kNone);
  for (size_t i = 0; i < kValues; ++i) rgba[i / 3 * 4 + i % 3] = noise[i];
  oidnExecuteFilter(filter);
  Floats rgb(kValues);
  for (size_t i = 0; i < kValues; ++i) rgb[i] = rgba[i / 3 * 4 + i % 3];
  CHECK(rgb == wanted);
  CHECK(std::ranges::count(rgba, 7.0F) == kValues / 3);
}

TEST_CASE_FIXTURE(Rig, "asynchronous calls return at once, run in order, and keep their buffers") {
  const Floats noise = Noise();
  const Floats wanted = Denoised(noise);
  Buffer* buffer = oidnNewBufferWithStorage(device, kBytes, Storage::kDevice);
  for (const char* name : {"color", "output"})
    oidnSetFilterImage(filter, name, buffer, kFloat3, kWidth, kHeight, 0, 0, 0);
  std::promise<void> returned;
  std::shared_future<void> gate = returned.get_future();
  oidnSetFilterProgressMonitorFunction(
      filter,
      [](void* user, double /*fraction*/) {
        static_cast<std::shared_future<void>*>(user)->wait();
        return true;
      },
      &gate);
  REQUIRE(Committed() == Code::kNone);
  Floats result(kValues);
  oidnWriteBufferAsync(buffer, 0, kBytes, noise.data());
  oidnExecuteFilterAsync(filter);
  oidnReadBufferAsync(buffer, 0, kBytes, result.data());
  oidnUnsetFilterImage(filter, "color");
  oidnUnsetFilterImage(filter, "output");
  returned.set_value();
  oidnReleaseBuffer(buffer);
  oidnSyncDevice(device);
  CHECK(result == wanted);
}

TEST_CASE_FIXTURE(
    Rig, "the next wait reports that an asynchronous run was cancelled, and later work is done") {
  Floats pixels = Noise();
  Share("color", pixels.data());
  Share("output", pixels.data());
  oidnSetFilterProgressMonitorFunction(
      filter, [](void* /*user*/, double fraction) { return fraction < 1; }, nullptr);
  REQUIRE(Committed() == Code::kNone);
  oidnExecuteFilterAsync(filter);
  CHECK(Taken() == Code::kNone);
  oidnSyncDevice(device);
  CHECK(Taken() == Code::kCancelled);
  CHECK(pixels == Noise());

  oidnExecuteFilterAsync(filter);
  oidnSetFilterProgressMonitorFunction(filter, nullptr, nullptr);
  oidnExecuteFilter(filter);
  CHECK(Taken() == Code::kCancelled);
  CHECK(pixels == Denoised(Noise()));
}

TEST_CASE_FIXTURE(Rig, "a scale of 0 gives black") {
  oidnSetFilterFloat(filter, "inputScale", 0);
  CHECK(Denoised(Noise()) == Floats(kValues));
}

}  // namespace
}  // namespace radeonml::oidn
