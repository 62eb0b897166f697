#include <algorithm>
#include <functional>
#include <string_view>

#include "interop/vulkan_app.h"

namespace radeonml::testing {
namespace {

// A struct with padding at its end could not grow: a new field would fit in the old size.
static_assert(sizeof(rml_vk_device) == offsetof(rml_vk_device, user_data) + 8);
static_assert(sizeof(rml_vk_requirements) == offsetof(rml_vk_requirements, extensions) + 128);
static_assert(sizeof(rml_vk_buffer) == offsetof(rml_vk_buffer, offset) + 8);
static_assert(sizeof(rml_vk_image) == offsetof(rml_vk_image, image) + 8);
static_assert(sizeof(rml_image) == offsetof(rml_image, vk_image) + 8);
static_assert(sizeof(rml_external_memory) == offsetof(rml_external_memory, offset) + 8);
static_assert(sizeof(rml_handover) == offsetof(rml_handover, sync_file) + 8);

TEST_SUITE_BEGIN("vulkan");

RunHandle Record(rml_model model, VkCommandBuffer commands) {
  return RunHandle::From(rmlRecordModelVk, model, commands);
}

TEST_CASE_FIXTURE(OpenVulkanApp, "a recorded run works at an offset, and touches nothing else") {
  const Buffer& buffer = Holding({9, 9, 9, 9, 1, 2, 3, 9, 0, 0, 0, 9});
  const ModelHandle model = MakeModel(DoublingModel(), context);
  Bind(model, Wrap(buffer, {3}, 16), Wrap(buffer, {3}, 32));
  Check(rmlPrepareModel(model));
  VkCommandBuffer commands = BeginCommands(&app);
  const auto before = Stalls(context);
  const RunHandle run = Record(model, commands);
  CHECK(Stalls(context) == before);
  CHECK(In(buffer)[8] == 0);
  Start(commands);
  CheckRefused(rmlWaitForRun(run, 0, nullptr), RML_ERROR_BAD_PARAMETER, {"rmlGetRunStatus"});
  Wait();
  Check(rmlGetRunStatus(run));
  CHECK(In(buffer) == Floats{9, 9, 9, 9, 1, 2, 3, 9, 2, 4, 6, 9});
}

TEST_CASE_FIXTURE(OpenVulkanApp, "a recorded loop carries its state through all of its trips") {
  const std::string body =
      "attribute { name: 'body' type: GRAPH g { name: 'step' " + Declare("input", "before", "2") +
      Declare("input", "row", "2") + Node("Add", {"before", "row"}, "after") +
      Declare("output", "after", "2") + "} } attribute { name: 'num_scan_inputs' type: INT i: 1 }";
  const ModelHandle model =
      MakeModel(ModelText(Declare("input", "x", "T 2") + Initializer("start", "2", "0, 100") +
                          Node("Scan", {"start", "x"}, "y", body) + Declare("output", "y", "2")),
                context);
  const Buffer& y = Holding({0, 0});
  Bind(model, Wrap(Holding(Floats(80, 1)), {40, 2}), Wrap(y, {2}));
  Check(rmlPrepareModel(model));
  VkCommandBuffer commands = BeginCommands(&app);
  const auto before = Stalls(context);
  const RunHandle run = Record(model, commands);
  CHECK(Stalls(context) == before);
  Start(commands, 2);
  Wait();
  CHECK(In(y) == Floats{40, 140});
}

TEST_CASE_FIXTURE(OpenVulkanApp,
                  "recorded work on sizes alone is right after a run of other sizes") {
  const ModelHandle model =
      MakeModel(ModelText(Declare("input", "x", "N") + Initializer("one", "", "1") +
                          "initializer { name: 'axis' data_type: 7 int64_data: 0 }" +
                          Node("Shape", {"x"}, "shape") + Node("Expand", {"one", "shape"}, "ones") +
                          Node("CumSum", {"ones", "axis"}, "left",
                               "attribute { name: 'reverse' type: INT i: 1 }") +
                          Node("Add", {"x", "left"}, "y") + Declare("output", "y", "N")),
                context);
  const Buffer& y = Holding(Floats(300));
  Bind(model, Wrap(Holding(Floats(300)), {300}), Wrap(y, {300}));
  Check(rmlInfer(model));
  VkCommandBuffer commands = BeginCommands(&app);
  const RunHandle run = Record(model, commands);
  const Buffer& other = Holding(Floats(280));
  Bind(model, Wrap(Holding(Floats(280)), {280}), Wrap(other, {280}));
  Check(rmlInfer(model));
  Start(commands);
  Wait();
  CHECK(In(y).front() == 300);
  Check(rmlInfer(model));
  CHECK(In(other).front() == 280);
}

TEST_CASE_FIXTURE(OpenVulkanApp, "two tensors that overlap are an input and an output") {
  const Buffer& buffer = Holding({1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 0});
  const ModelHandle model = MakeModel(DoublingModel(), context);
  Bind(model, Wrap(buffer, {8}), Wrap(buffer, {8}, 16));
  Check(rmlPrepareModel(model));
  const auto before = Stalls(context);
  Check(rmlSubmitModel(model, nullptr));
  CHECK(Stalls(context) == before);
  Wait();
  CHECK(In(buffer) == Floats{1, 2, 3, 4, 2, 4, 6, 8, 10, 12, 14, 16});
}

TEST_CASE_FIXTURE(OpenVulkanApp, "each of several recorded runs has its own fault") {
  const ModelHandle model = MakeModel(GatherModel(), context);
  const Buffer& y = Holding({0});
  Bind(model, Wrap(Holding({5, 6, 7, 8}), {4}), Wrap(y, {1}));
  VkCommandBuffer commands = BeginCommands(&app);
  std::vector<RunHandle> runs;
  for (const int64_t index : {1, 7, 3}) {
    Check(rmlSetModelInput(model, "at", Wrap(Holding(Ints{index}), {1}, 0, RML_ELEMENT_INT64)));
    Check(rmlPrepareModel(model));
    const auto before = Stalls(context);
    runs.push_back(Record(model, commands));
    CHECK(Stalls(context) == before);
  }
  Start(commands);
  Wait();
  CHECK(rmlGetRunStatus(runs[0]) == RML_OK);
  CheckRefused(rmlGetRunStatus(runs[1]), RML_ERROR_BAD_PARAMETER, {"make_y", "index"});
  CHECK(rmlGetRunStatus(runs[2]) == RML_OK);
  CHECK(In(y) == Floats{8});
}

TEST_CASE_FIXTURE(OpenVulkanApp, "arguments beyond the push constants differ from run to run") {
  constexpr int kInputs = 40;
  const ModelHandle model = MakeModel(WideModel(kInputs), context);
  VkCommandBuffer commands = BeginCommands(&app);
  std::vector<RunHandle> runs;
  for (const float value : {1.0F, 2.0F}) {
    const TensorHandle x = Wrap(Holding({value, -value}), {2});
    for (int i = 0; i < kInputs; ++i)
      Check(rmlSetModelInput(model, ("x" + std::to_string(i)).c_str(), x));
    Check(rmlSetModelOutput(model, nullptr, Wrap(Holding({0, 0}), {2})));
    runs.push_back(Record(model, commands));
  }
  Start(commands);
  Wait();
  CHECK(In(buffers[1]) == Floats{40, -40});
  CHECK(In(buffers[3]) == Floats{80, -80});
}

TEST_CASE_FIXTURE(OpenVulkanApp, "commands that run many times carry a state, which can be reset") {
  const ModelHandle model = MakeModel(SummingModel(), context);
  const Buffer& total = Holding({0, 0});
  Bind(model, Wrap(Holding({1, 2}), {2}), Wrap(total, {2}));
  Check(rmlTieModelState(model, "total", "before"));
  Check(rmlSetModelInputShape(model, "before", 1, Shape{2}.data()));
  VkCommandBuffer commands = BeginCommands(&app);
  const RunHandle run = Record(model, commands);
  Start(commands, 3);
  Check(rmlResetModelStates(model));
  CHECK(In(total) == Floats{3, 6});
  Submit(&app, commands, VK_NULL_HANDLE);
  Wait();
  CHECK(In(total) == Floats{1, 2});
}

TEST_CASE_FIXTURE(OpenVulkanApp, "commands that are submitted again draw the next random numbers") {
  const ModelHandle model = MakeModel(RandomModel(), context);
  const ModelHandle twin = MakeModel(RandomModel(), context);
  const Buffer& y = Holding(Floats(4));
  const TensorHandle x = Wrap(Holding(Floats(4)), {4});
  Bind(model, x, Wrap(y, {4}));
  Check(rmlSetModelInput(twin, nullptr, x));
  Check(rmlPrepareModel(model));
  VkCommandBuffer commands = BeginCommands(&app);
  const auto before = Stalls(context);
  const RunHandle run = Record(model, commands);
  CHECK(Stalls(context) == before);
  Start(commands, 0);
  for (int i = 0; i < 3; ++i) {
    const Floats last = In(y);
    Submit(&app, commands, VK_NULL_HANDLE);
    Wait();
    CHECK(In(y) != last);
    CHECK(In(y) == Contents(InferResult(twin)));
  }
  CHECK(Contents(InferResult(model)) == Contents(InferResult(twin)));
}

TEST_CASE_FIXTURE(OpenVulkanApp, "a later execution of the commands does not hide a fault") {
  const ModelHandle model = MakeModel(GatherModel(), context);
  const Buffer& at = Holding(Ints{9});
  Bind(model, Wrap(Holding({5, 6, 7, 8}), {4}), Wrap(Holding({0}), {1}));
  Check(rmlSetModelInput(model, "at", Wrap(at, {1}, 0, RML_ELEMENT_INT64)));
  VkCommandBuffer commands = BeginCommands(&app);
  RunHandle run = Record(model, commands);
  Start(commands);
  Wait();
  *static_cast<int64_t*>(at.data) = 1;
  Submit(&app, commands, VK_NULL_HANDLE);
  Wait();
  CheckRefused(rmlGetRunStatus(run), RML_ERROR_BAD_PARAMETER, {"make_y"});
  Check(rmlGetRunStatus(run));

  *static_cast<int64_t*>(at.data) = 9;
  Submit(&app, commands, VK_NULL_HANDLE);
  run.Reset();  // With that execution in flight, and unread.
  CheckRefused(rmlInfer(model), RML_ERROR_BAD_PARAMETER, {"an earlier run", "make_y"});
}

TEST_CASE_FIXTURE(OpenVulkanApp, "a run that was recorded behind a failed one fails on its state") {
  const ModelHandle model = MakeModel(GatheringSumModel(), context);
  Check(rmlSetModelInput(model, "x", Wrap(Holding({5, 6, 7, 8}), {4})));
  Check(rmlTieModelState(model, "total", "before"));
  VkCommandBuffer commands = BeginCommands(&app);
  std::vector<RunHandle> runs;
  for (const int64_t index : {1, 7, 3}) {
    Check(rmlSetModelInput(model, "at", Wrap(Holding(Ints{index}), {1}, 0, RML_ELEMENT_INT64)));
    Check(rmlPrepareModel(model));
    const auto before = Stalls(context);
    runs.push_back(Record(model, commands));
    CHECK(Stalls(context) == before);
  }
  Start(commands);
  Wait();
  CHECK(rmlGetRunStatus(runs[0]) == RML_OK);
  CheckRefused(rmlGetRunStatus(runs[1]), RML_ERROR_BAD_PARAMETER, {"make_y"});
  CheckRefused(rmlGetRunStatus(runs[2]), RML_ERROR_MODEL_NOT_READY, {"an earlier run failed"});
}

TEST_CASE_FIXTURE(OpenVulkanApp, "commands that move a state are good for exactly one execution") {
  const ModelHandle model = MakeModel(GrowingModel(), context);
  Check(rmlSetModelInput(model, "x", Wrap(Holding({3}), {1})));
  Check(rmlTieModelState(model, "total", "before"));
  Check(rmlSetModelInputShape(model, "before", 1, Shape{0}.data()));
  VkCommandBuffer commands = BeginCommands(&app);
  const RunHandle run = Record(model, commands);
  SUBCASE("once") {
    Start(commands);
    CHECK(Contents(InferResult(model)) == Floats{3, 3});
    Check(rmlGetRunStatus(run));
  }
  SUBCASE("twice") {
    Start(commands, 2);
    CheckRefused(rmlInfer(model), RML_ERROR_MODEL_NOT_READY, {"one execution"});
    CheckRefused(rmlGetRunStatus(run), RML_ERROR_MODEL_NOT_READY, {"one execution"});
  }
  SUBCASE("never") { CheckRefused(rmlInfer(model), RML_ERROR_MODEL_NOT_READY, {"one execution"}); }
  Check(rmlResetModelStates(model));
  CHECK(Contents(InferResult(model)) == Floats{3});
}

TEST_CASE_FIXTURE(OpenVulkanApp, "commands from before a state was resized are refused") {
  const ModelHandle model = MakeModel(SummingModel(), context);
  const auto resize = [&](int64_t size) {
    Check(rmlSetModelInput(model, "x", Wrap(Holding(Floats(size, 1)), {size})));
    Check(rmlSetModelInputShape(model, "before", 1, &size));
    Check(rmlPrepareModel(model));
  };
  Check(rmlTieModelState(model, "total", "before"));
  resize(4);
  VkCommandBuffer commands = BeginCommands(&app);
  const RunHandle run = Record(model, commands);
  resize(4);
  Start(commands);
  CHECK(Contents(InferResult(model)) == Floats(4, 2));
  resize(2);
  Submit(&app, commands, VK_NULL_HANDLE);
  CheckRefused(rmlInfer(model), RML_ERROR_MODEL_NOT_READY, {"resized"});
  CheckRefused(rmlGetRunStatus(run), RML_ERROR_MODEL_NOT_READY, {"resized"});
}

TEST_CASE_FIXTURE(OpenVulkanApp, "a model that needs the host is refused by node, and still runs") {
  const ModelHandle model = MakeModel(NonZeroModel(), context);
  Check(rmlSetModelInput(model, nullptr, Wrap(Holding({0, 1}), {2})));
  Check(rmlRequestModelOutput(model, nullptr));
  rml_run run = nullptr;
  CheckRefused(rmlRecordModelVk(model, BeginCommands(&app), &run), RML_ERROR_UNSUPPORTED_DATA,
               {"make_y", "NonZero", "host"});
  Check(rmlSubmitModel(model, nullptr));
  CHECK(Contents<int64_t>(TensorHandle::From(rmlGetModelOutput, model, nullptr)) == Ints{1});
}

TEST_CASE_FIXTURE(OpenVulkanApp, "a buffer that will not do is refused with the cause") {
  const Buffer& buffer = Holding(Floats(8));
  const auto refused = [&](const Buffer& given, VkDeviceSize offset, const Strings& words) {
    CheckThrows([&] { Wrap(given, {4}, offset); }, words);
  };
  refused(buffer, 32, {"too small", "takes 16 bytes", "are 0"});
  refused(buffer, UINT64_MAX - 15, {"too small"});
  refused(buffer, 4, {"misaligned", "multiple of 16"});
  refused(Holding(Floats(8), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT), 0, {"SHADER_DEVICE_ADDRESS"});
  void* data = nullptr;
  CheckRefused(rmlMapTensor(Wrap(buffer, {4}), &data, nullptr), RML_ERROR_BAD_PARAMETER,
               {"TRANSFER_SRC"});
  CheckRefused(rmlSetModelInput(MakeModel(DoublingModel()), nullptr, Wrap(buffer, {4})),
               RML_ERROR_BAD_PARAMETER, {"another context"});
  rml_run run = nullptr;
  CheckRefused(rmlRecordModelVk(MakeModel(DoublingModel()), BeginCommands(&app), &run),
               RML_ERROR_BAD_PARAMETER, {"rmlCreateContextFromVkQueue"});
}

TEST_CASE_FIXTURE(OpenVulkanApp, "mapping follows the application's own commands") {
  const Buffer& buffer =
      Holding(Floats(6), VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                             VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT);
  VkCommandBuffer commands = BeginCommands(&app);
  vkCmdFillBuffer(commands, buffer.vk.buffer, 0, VK_WHOLE_SIZE, 0x3F800000);
  Start(commands);
  const TensorHandle tensor = Wrap(buffer, {2}, 16);
  CHECK(Contents(tensor) == Floats{1, 1});
  Fill(tensor, Floats{2, 3});
  CHECK(In(buffer) == Floats{1, 1, 1, 1, 2, 3});
}

TEST_CASE_FIXTURE(VulkanApp, "a feature that was not enabled is named") {
  app.enabled.vulkan12.bufferDeviceAddress = app.enabled.vulkan12.storageBuffer8BitAccess =
      VK_FALSE;
  CheckThrows([&] { Open(); },
              {"as it was created", "storageBuffer8BitAccess, bufferDeviceAddress"});
  rml_vk_device wrong = app.vk;
  rml_context none = nullptr;
  wrong.queue_family = 99;
  CheckRefused(rmlCreateContextFromVkQueue(&wrong, 0, &none), RML_ERROR_BAD_PARAMETER,
               {"family 99"});
  wrong.api_version = VK_API_VERSION_1_1;
  CheckRefused(rmlCreateContextFromVkQueue(&wrong, 0, &none), RML_ERROR_DEVICE_NOT_FOUND,
               {"1.1", "1.2"});
}

TEST_CASE_FIXTURE(VulkanApp, "the memory model is refused without the scope of our atomics") {
  app.enabled.vulkan12.vulkanMemoryModel = VK_TRUE;
  app.enabled.vulkan12.vulkanMemoryModelDeviceScope = VK_FALSE;
  CheckThrows([&] { Open(); }, {"vulkanMemoryModelDeviceScope"});
}

TEST_CASE("Vulkan 1.2 with only the needed features, each in its extension's structure, will do") {
  VulkanApp least(VK_API_VERSION_1_2);
  VkPhysicalDevice16BitStorageFeatures halves{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES, nullptr, VK_TRUE};
  VkPhysicalDevice8BitStorageFeatures bytes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES,
                                            &halves, VK_TRUE};
  VkPhysicalDeviceBufferDeviceAddressFeatures addresses{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES, &bytes, VK_TRUE};
  VkPhysicalDeviceTimelineSemaphoreFeatures timelines{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, &addresses, VK_TRUE};
  least.app.enabled.features.pNext = &timelines;
  least.app.enabled.features.features.shaderFloat64 = VK_FALSE;
  least.app.enabled.num_extensions = 0;
  least.Open();

  const auto cast = [](const char* from, const char* to, int type) {
    return Node("Cast", {from}, to,
                "attribute { name: 'to' type: INT i: " + std::to_string(type) + " }");
  };
  const ModelHandle model = MakeModel(
      ModelText(Declare("input", "x", "2 2") + cast("x", "half", RML_ELEMENT_FLOAT16) +
                Node("MatMul", {"half", "half"}, "square") +
                cast("square", "wide", RML_ELEMENT_FLOAT64) + Node("Sqrt", {"wide"}, "root") +
                cast("root", "y", RML_ELEMENT_FLOAT32) + Declare("output", "y", "2 2")),
      least.context);
  Check(rmlSetModelInput(model, nullptr, FloatTensor({2, 2}, {2, 0, 0, 3}, least.context)));
  CHECK(Contents(InferResult(model)) == Floats{2, 0, 0, 3});
  rml_run run = nullptr;
  CheckRefused(rmlRecordModelVk(model, BeginCommands(&least.app), &run), RML_ERROR_UNSUPPORTED_DATA,
               {"node", "a type that the device lacks"});
  rml_semaphore none = nullptr;
  CheckRefused(rmlImportSemaphore(least.context, RML_SEMAPHORE_BINARY, 0, &none),
               RML_ERROR_NOT_IMPLEMENTED, {"VK_KHR_external_semaphore_fd"});
}

/// Stands between the library and the loader.
struct Spy {
  static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL OfInstance(VkInstance instance,
                                                             const char* name) {
    if (std::string_view(name) != "vkGetDeviceProcAddr")
      return vkGetInstanceProcAddr(instance, name);
    return reinterpret_cast<PFN_vkVoidFunction>(OfDevice);
  }
  static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL OfDevice(VkDevice device, const char* name) {
    if (std::string_view(name) != "vkQueueSubmit") return vkGetDeviceProcAddr(device, name);
    return reinterpret_cast<PFN_vkVoidFunction>(QueueSubmit);
  }
  static VKAPI_ATTR VkResult VKAPI_CALL QueueSubmit(VkQueue queue, uint32_t count,
                                                    const VkSubmitInfo* infos, VkFence fence) {
    ++submissions[is_locked ? 1 : 0];
    return vkQueueSubmit(queue, count, infos, fence);
  }

  static inline bool is_locked = false;
  static inline std::array<int, 2> submissions{};
};

TEST_CASE_FIXTURE(VulkanApp,
                  "the library submits through the application's loader, under its lock") {
  app.vk.get_instance_proc_addr = Spy::OfInstance;
  app.vk.lock_queue = [](rml_bool lock, void* is_locked) {
    *static_cast<bool*>(is_locked) = lock == RML_TRUE;
  };
  app.vk.user_data = &Spy::is_locked;
  Open();
  const ModelHandle model = MakeModel(DoublingModel(), context);
  Check(rmlSetModelInput(model, nullptr, FloatTensor({1}, {4}, context)));
  CHECK(Contents(InferResult(model)) == Floats{8});
  CHECK(Spy::submissions[1] > 0);
  CHECK(Spy::submissions[0] == 0);
  CHECK_FALSE(Spy::is_locked);
}

TEST_CASE_FIXTURE(OpenVulkanApp, "handles are released in any order with work in flight") {
  const Buffer& x = Holding({5, 6, 7, 8});
  std::array order = {0, 1, 2, 3};
  do {
    context = ContextHandle::From(rmlCreateContextFromVkQueue, &app.vk, 0);
    const Buffer& y = Holding({0});
    ModelHandle model = MakeModel(GatherModel(), context);
    TensorHandle input = Wrap(x, {4});
    Bind(model, input, Wrap(y, {1}));
    Check(rmlSetModelInput(model, "at", IndexTensor(2, context)));
    VkCommandBuffer commands = BeginCommands(&app);
    RunHandle run = Record(model, commands);
    Start(commands, 4);
    const std::array<std::function<void()>, 4> releases = {
        [&] { context.Reset(); }, [&] { model.Reset(); }, [&] { input.Reset(); },
        [&] { run.Reset(); }};
    for (const int i : order) releases[i]();
    REQUIRE(In(y) == Floats{7});  // The last release has waited.
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE_FIXTURE(OpenVulkanApp, "commands that are not yet submitted survive the model") {
  const Buffer& y = Holding({0});
  ModelHandle model = MakeModel(DoublingModel(), context);
  Bind(model, FloatTensor({1}, {4}, context), Wrap(y, {1}));
  VkCommandBuffer commands = BeginCommands(&app);
  RunHandle run = Record(model, commands);
  model.Reset();
  context.Reset();
  Start(commands);
  run.Reset();
  CHECK(In(y) == Floats{8});
}

TEST_SUITE_END();

}  // namespace
}  // namespace radeonml::testing
