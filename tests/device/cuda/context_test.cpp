// The device lives in someone else's process, and must leave no trace there, whatever fails.
#include <doctest/doctest.h>

#include <array>
#include <future>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "device/cuda/stand_in.h"
#include "device/support.h"

namespace radeonml::device::testing {
namespace {

/// More than a kernel may have without opting in.
KernelSource WithMuchSharedMemory(KernelSource source) {
  source.dynamic_shared_bytes = 60 << 10;
  return source;
}

/// Makes every kind of object and every driver call, and holds the objects.
struct Session {
  Session() {
    const std::array commands{Step(kernel, *x)};
    device->Time(commands);
    x->Fetch();
    x->Publish();
    Command beside = Step(kernel, *y);
    beside.waits = false;
    recording = device->Record(std::vector{commands[0], beside, commands[0], beside});
    recording->Run();
    const Words result = Download<uint32_t>(*x);  // Outside the check, which would catch an error.
    CHECK(result == Words{27});
  }

  std::shared_ptr<Device> device = cuda::Discover(StandInFolder()).at(0).open({});
  std::shared_ptr<Kernel> kernel = CompileOne(*device, WithMuchSharedMemory(StepSource()));
  std::shared_ptr<Buffer> x = Upload(*device, Words{1});
  std::shared_ptr<Buffer> y = Upload(*device, Words{1});
  std::unique_ptr<Recording> recording;
};

/// Holds the primary context as an application does, so that its end cannot hide a leak.
struct Application : StandIn {
  Application() { REQUIRE(cu.DevicePrimaryCtxRetain(&context, 0) == CUDA_SUCCESS); }
  ~Application() { cu.DevicePrimaryCtxRelease(0); }

  CUcontext context = nullptr;
};

TEST_CASE_FIXTURE(StandIn, "the last object of a device releases all that it took") {
  {
    const Session session;
    CHECK(Live("context") == 1);
  }
  CHECK(Live("") == 0);
}

TEST_CASE_FIXTURE(Application, "the caller's stack of contexts and its capture mode are kept") {
  for (const int depth : {0, 1, 2}) {
    for (int i = 0; i < depth; ++i) REQUIRE(cu.CtxPushCurrent(context) == CUDA_SUCCESS);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
    cu.ThreadExchangeStreamCaptureMode(&mode);
    {
      const Session session;
    }
    cu.ThreadExchangeStreamCaptureMode(&mode);
    CHECK(mode == CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
    CHECK(PopContexts() == depth);
  }
}

TEST_CASE_FIXTURE(StandIn,
                  "a context of the caller's own stays current, and holds nothing of ours") {
  const SharedLibrary library(StandInFolder() / "libcuda.so.1", "the stand-in");
  decltype(&cuCtxCreate_v4) create = nullptr;
  decltype(&cuCtxDestroy_v2) destroy = nullptr;
  decltype(&cuCtxGetCurrent) get_current = nullptr;
  library.Bind(create, "cuCtxCreate_v4");
  library.Bind(destroy, "cuCtxDestroy_v2");
  library.Bind(get_current, "cuCtxGetCurrent");

  CUcontext own = nullptr;
  REQUIRE(create(&own, nullptr, 0, 0) == CUDA_SUCCESS);
  const Session session;
  CUcontext current = nullptr;
  get_current(&current);
  CHECK(current == own);
  destroy(own);
  session.recording->Submit();
  CHECK(Download<uint32_t>(*session.x) == Words{243});
}

TEST_CASE_FIXTURE(StandIn, "an allocation cannot spoil another thread's capture") {
  static cuda::Driver real;
  real = cu;
  cu.MemAlloc = [](CUdeviceptr* address, size_t bytes) {
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    real.ThreadExchangeStreamCaptureMode(&mode);
    CHECK(mode == CU_STREAM_CAPTURE_MODE_RELAXED);
    return real.MemAlloc(address, bytes);
  };
  CHECK(Open()->Allocate(4)->size() == 4);
}

TEST_CASE_FIXTURE(Application, "another thread may use and release what one made") {
  const int before = Live("");
  auto session = std::make_unique<Session>();
  const auto finish = [&] {
    session->recording->Submit();
    const Words x = Download<uint32_t>(*session->x);
    session->recording->Submit();
    session.reset();
    return std::pair(x, PopContexts());
  };
  CHECK(std::async(std::launch::async, finish).get() == std::pair(Words{243}, 0));
  CHECK(Live("") == before);
}

TEST_CASE_FIXTURE(StandIn, "a buffer, a kernel or a recording may be released during a run") {
  for (int first = 0; first < 3; ++first) {
    Session session;
    const std::unique_ptr<Work> in_flight = session.recording->Submit();
    if (first == 0) session.y.reset();
    if (first == 1) session.kernel.reset();
    if (first == 2) session.recording.reset();
    CHECK(Download<uint32_t>(*session.x) == Words{243});
  }
}

/// The driver's functions whose failure can be reported: all but those that describe an error, and
/// those that destructors call. Those of submitted runs and interop are failed in tests/interop.
std::vector<std::string> FallibleFunctions() {
#define RML_NAME(name, suffix, version) "cu" #name,
  // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): each name is pasted from two literals.
  std::vector<std::string> names{RML_DRIVER_FUNCTIONS(RML_NAME)};
#undef RML_NAME
  for (const char* word : {"GetError", "Destroy", "Free", "Unload", "Release", "Current",
                           "Exchange", "External", "CtxGetDevice", "GetCtx", "Capturing", "Pointer",
                           "LaunchKernel", "EventQuery", "RecordWithFlags", "GetLuid"}) {
    std::erase_if(names, [&](const std::string& name) { return name.find(word) != name.npos; });
  }
  return names;
}

TEST_CASE_FIXTURE(Application, "any one call that fails gives a status, and leaks nothing") {
  const int live = Live("");
  for (const std::string& name : FallibleFunctions()) {
    CAPTURE(name);
    int calls = -Calls(name.c_str());
    {
      const Session session;
      calls += Calls(name.c_str());
    }
    CHECK(calls > 0);
    for (int nth = 1; nth <= calls; ++nth) {
      CAPTURE(nth);
      Fail(name.c_str(), nth, CUDA_ERROR_OUT_OF_MEMORY);
      CheckFails(Status::kOutOfMemory, "(CUDA_ERROR_OUT_OF_MEMORY)", [] { const Session session; });
      CHECK(Live("") == live);
      CHECK(PopContexts() == 0);
    }
  }
}

TEST_CASE_FIXTURE(StandIn, "a context that cannot be entered is an error, and is not left") {
  const auto device = Open();
  for (const char* name : {"cuCtxPushCurrent", "cuThreadExchangeStreamCaptureMode"}) {
    Fail(name, 1, CUDA_ERROR_CONTEXT_IS_DESTROYED);
    CheckFails(Status::kDeviceNotFound, "the application reset it", [&] { device->Allocate(4); });
    CHECK(Live("memory") == 0);
    CHECK(PopContexts() == 0);
  }
}

TEST_CASE_FIXTURE(StandIn, "a device fault in a kernel is a lost device") {
  const Session session;
  const std::unique_ptr<Work> work = session.recording->Submit();
  Fail("cuEventSynchronize", 1, CUDA_ERROR_ILLEGAL_ADDRESS);
  CheckFails(Status::kDeviceNotFound, "the device was lost", [&] { work->WaitFor(kForever); });
}

TEST_CASE_FIXTURE(StandIn, "a device is usable after it runs out of memory, or a copy fails") {
  const ScopedVariable memory("CUDA_SIM_MEMORY", "16");
  const auto device = Open();
  const auto x = device->Allocate(12 << 20);
  CheckFails(Status::kOutOfMemory, "allocate device memory", [&] { device->Allocate(8 << 20); });
  CHECK(device->counters().live_bytes.load() == x->size());

  const Words ones(x->size() / 4, 1);
  Fail("cuEventRecord", 1, CUDA_ERROR_UNKNOWN);
  CheckFails(Status::kInternal, "CUDA_ERROR_UNKNOWN",
             [&] { x->Write(0, std::as_bytes(std::span(ones))); });
  const auto y = Upload(*device, Words{2});
  CHECK(Download<uint32_t>(*y) == Words{2});
  CHECK(Download<uint32_t>(*x).front() == 1);
}

TEST_CASE_FIXTURE(StandIn, "objects may be released after the driver has shut down") {
  static cuda::Driver real;
  static bool is_shut_down;
  real = cu;
  is_shut_down = false;
  cu.CtxPushCurrent = [](CUcontext context) {
    return is_shut_down ? CUDA_ERROR_DEINITIALIZED : real.CtxPushCurrent(context);
  };
  {
    const auto device = Open();
    const auto x = Upload(*device, Words{1});
    const auto kernel = CompileOne(*device, StepSource());
    const auto recording = device->Record(std::vector{Step(kernel, *x)});
    is_shut_down = true;
    CheckFails(Status::kDeviceNotFound, "DEINITIALIZED", [&] { recording->Submit(); });
  }
  CHECK(Live("context") == 0);
}

}  // namespace
}  // namespace radeonml::device::testing
