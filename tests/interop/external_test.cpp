#include <sys/mman.h>
#include <unistd.h>

#include "interop/support.h"

namespace radeonml::testing {
namespace {

/// Memory that one context has exported, as a tensor of both.
struct SharedTensor {
  SharedTensor(rml_context exporter, rml_context importer) {
    const Shape dims = {8};
    const rml_value_info info = InfoOf(dims);
    exported = TensorHandle::From(rmlCreateExportedTensor, exporter, &info,
                                  RML_ACCESS_MODE_READ_WRITE, &memory);
    imported =
        TensorHandle::From(rmlImportTensor, importer, &memory, &info, RML_ACCESS_MODE_READ_WRITE);
  }
  SharedTensor(const SharedTensor&) = delete;
  SharedTensor& operator=(const SharedTensor&) = delete;
  ~SharedTensor() { CHECK(close(memory.fd) == 0); }

  rml_external_memory memory{sizeof memory};
  TensorHandle exported;
  TensorHandle imported;
};

void Pass(decltype(rmlTakeTensors) call, rml_context context, rml_tensor tensor,
          rml_handover how = {}) {
  how.struct_size = sizeof how;
  how.num_tensors = 1;
  how.tensors = &tensor;
  Check(call(context, &how));
}

/// The shared context, and a second Vulkan device on its card.
struct TwoDevices {
  /// The second doubles a frame in place, and then the first does.
  void CheckBothDouble(const rml_handover& signal, const rml_handover& wait) const {
    const SharedTensor frame(second, SharedContext());
    const ModelHandle theirs = MakeModel(DoublingModel(), second);
    const ModelHandle ours = MakeModel(DoublingModel());
    Fill(frame.exported, Floats(8, 3));
    Bind(theirs, frame.exported, frame.exported);
    Bind(ours, frame.imported, frame.imported);
    Check(rmlPrepareModel(ours));
    Check(rmlSubmitModel(theirs, nullptr));
    Pass(rmlGiveTensors, second, frame.exported, signal);
    Pass(rmlTakeTensors, SharedContext(), frame.imported, wait);
    Check(rmlSubmitModel(ours, nullptr));
    Pass(rmlGiveTensors, SharedContext(), frame.imported);
    Pass(rmlTakeTensors, second, frame.exported);
    CHECK(Contents(frame.exported) == Floats(8, 12));
  }

  void CheckSemaphores() const {
    for (const rml_semaphore_kind kind : {RML_SEMAPHORE_BINARY, RML_SEMAPHORE_TIMELINE}) {
      int file = -1;
      rml_semaphore made = nullptr;
      const rml_status status = rmlCreateExportedSemaphore(second, kind, &file, &made);
      if (status != RML_OK && card.kind == RML_DEVICE_KIND_SOFTWARE) {
        CheckRefused(status, RML_ERROR_NOT_IMPLEMENTED, {"cannot export a", "semaphore"});
        continue;
      }
      Check(status);
      const SemaphoreHandle exported(made);
      const auto imported = SemaphoreHandle::From(rmlImportSemaphore, SharedContext(), kind, file);
      CHECK(close(file) == 0);
      CheckBothDouble({.semaphore = exported, .value = 5}, {.semaphore = imported, .value = 5});
    }
  }

  rml_device_info card = Get<rml_device_info>(rmlGetContextDeviceInfo, SharedContext());
  rml_context_options options{sizeof options, "vulkan", 0, card.uuid};
  ContextHandle second = ContextHandle::From(rmlCreateContext, &options);
};

TEST_SUITE_BEGIN("vulkan");

TEST_CASE_FIXTURE(TwoDevices, "two devices share a frame") {
  SUBCASE("and the host waits") { CheckBothDouble({}, {}); }
  SUBCASE("by semaphores, or a software device says that it has none") { CheckSemaphores(); }
  SUBCASE("by a sync file") {
    int file = -1;
    CheckBothDouble({.sync_file = &file}, {.sync_file = &file});
    CHECK((file == -1 || close(file) == 0));
  }
}

TEST_CASE_FIXTURE(TwoDevices, "a model that needs the host has run before its tensors are given") {
  const SharedTensor frame(second, SharedContext());
  Fill(frame.exported, Floats(8, 1));
  const ModelHandle model = MakeModel(NonZeroModel(), second);
  Check(rmlSetModelInput(model, nullptr, frame.exported));
  Check(rmlRequestModelOutput(model, nullptr));
  CHECK(Get<rml_bool>(rmlWaitForRun, RunHandle::From(rmlSubmitModel, model), 0) == RML_TRUE);
}

TEST_CASE_FIXTURE(TwoDevices, "a tensor is imported at an offset, or refused with the cause") {
  const SharedTensor whole(second, SharedContext());
  Fill(whole.exported, Floats{0, 1, 2, 3, 4, 5, 6, 7});
  Pass(rmlGiveTensors, second, whole.exported);
  const Shape dims = {3};
  const rml_value_info info = InfoOf(dims);
  rml_external_memory part = whole.memory;
  part.offset = 16;
  const auto tail =
      TensorHandle::From(rmlImportTensor, SharedContext(), &part, &info, RML_ACCESS_MODE_READ_ONLY);
  Pass(rmlTakeTensors, SharedContext(), tail);
  CHECK(Contents(tail) == Floats{4, 5, 6});

  const auto refused = [&](const Strings& words) {
    rml_tensor none = nullptr;
    CheckRefused(rmlImportTensor(SharedContext(), &part, &info, RML_ACCESS_MODE_READ_ONLY, &none),
                 RML_ERROR_BAD_PARAMETER, words);
  };
  part.offset = 4;
  refused({"misaligned"});
  part.offset = part.size;
  refused({"too small"});
  part.fd = -1;
  refused({"file descriptor -1"});
  CheckThrows([&] { Pass(rmlTakeTensors, second, tail); }, {"another context"});
}

TEST_SUITE_END();

// On a card that both back ends reach.
TEST_CASE_FIXTURE(TwoDevices,
                  "CUDA shares a frame with Vulkan" * doctest::test_suite("cuda-and-vulkan")) {
  CheckBothDouble({}, {});
  CheckSemaphores();
}

// To the stand-in driver, memory and semaphores are plain files.
TEST_CASE("CUDA imports memory and a timeline" * doctest::test_suite("stand-in")) {
  const auto file_of = [](const auto& values) {
    const int file = memfd_create("shared", MFD_CLOEXEC);
    REQUIRE(write(file, values.data(), sizeof values) == sizeof values);
    return file;
  };
  std::array<float, 6> frame = {1, 1, 1, 1, 2, 3};
  std::array<uint64_t, 1> value = {0};
  const rml_external_memory memory{
      .struct_size = sizeof memory, .fd = file_of(frame), .size = sizeof frame, .offset = 16};
  const int timeline = file_of(value);
  const Shape dims = {2};
  const rml_value_info info = InfoOf(dims);
  const auto tensor = TensorHandle::From(rmlImportTensor, SharedContext(), &memory, &info,
                                         RML_ACCESS_MODE_READ_ONLY);
  const auto semaphore =
      SemaphoreHandle::From(rmlImportSemaphore, SharedContext(), RML_SEMAPHORE_TIMELINE, timeline);
  const ModelHandle model = MakeModel(DoublingModel());
  Bind(model, tensor, tensor);
  Check(rmlSubmitModel(model, nullptr));
  CHECK(Contents(tensor) == Floats{4, 6});

  const auto before = Stalls(SharedContext());
  Pass(rmlTakeTensors, SharedContext(), tensor, {.semaphore = semaphore, .value = 7});
  value = {7};
  REQUIRE(pwrite(timeline, value.data(), sizeof value, 0) == sizeof value);
  Check(rmlSubmitModel(model, nullptr));
  Pass(rmlGiveTensors, SharedContext(), tensor, {.semaphore = semaphore, .value = 8});
  CHECK(Stalls(SharedContext()) == before);
  Pass(rmlGiveTensors, SharedContext(), tensor);
  REQUIRE(pread(timeline, value.data(), sizeof value, 0) == sizeof value);
  REQUIRE(pread(memory.fd, frame.data(), sizeof frame, 0) == sizeof frame);
  CHECK(value[0] == 8);
  CHECK(frame == std::array<float, 6>{1, 1, 1, 1, 8, 12});

  int file = -1;
  rml_semaphore none = nullptr;
  CheckRefused(rmlCreateExportedSemaphore(SharedContext(), RML_SEMAPHORE_BINARY, &file, &none),
               RML_ERROR_NOT_IMPLEMENTED, {"CUDA cannot export", "Vulkan"});
  CHECK(close(memory.fd) == 0);
  CHECK(close(timeline) == 0);
}

}  // namespace
}  // namespace radeonml::testing
