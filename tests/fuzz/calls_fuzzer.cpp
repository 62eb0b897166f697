// Reads bytes as a sequence of calls of the C interface, on live handles and on NULL.
#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "fuzz/fuzzer.h"
#include "fuzz/watchdog.h"

namespace radeonml::fuzz {
namespace {

constexpr std::array kModels = {
    "core/detection_head",           "core/one_hot_int32_indices",
    "core/where_bool_opset16",       "field/initializers_listed_as_inputs",
    "field/concat_empty_inputs",     "field/loop_outer_scope_zero_trips",
    "field/scalars_keep_rank_zero",  "field/outputs_without_own_producer",
    "field/gather_negative_indices", "networks/sklearn_pipeline",
    "invalid/three_faults",          "invalid/index_out_of_range_at_run"};

/// A few handles of one kind, some of them NULL.
template <typename Handle, void (*kRelease)(Handle)>
struct Slots : std::array<Handle, 4> {
  Slots() { this->fill(nullptr); }
  ~Slots() { std::ranges::for_each(*this, kRelease); }
  Slots(const Slots&) = delete;
  Slots& operator=(const Slots&) = delete;

  /// Makes a handle, and only then releases the one that it replaces, which the call may use.
  template <typename Function, typename... Args>
  void Make(size_t slot, Function function, Args... args) {
    Handle made = nullptr;
    if (Succeeded(function(args..., &made)) != (made != nullptr))
      Found("a handle belies its status");
    kRelease(std::exchange((*this)[slot % 4], made));
  }
};

class Caller {
 public:
  explicit Caller(std::span<const uint8_t> script) : script_(script) {}

  void Run() {
    const rml_context_options options{
        .struct_size = sizeof options, .device = "host", .max_memory_bytes = 16 << 20};
    for (size_t i = 0; i < 2; ++i) contexts_.Make(i, rmlCreateContext, &options);
    while (!script_.empty()) {
      const uint8_t call = Byte();
      call % 2 == 0 ? CallOnModel(call / 2, Pick(models_)) : CallOnValue(call / 2, Pick(tensors_));
    }
  }

 private:
  void CallOnModel(int call, rml_model model) {
    const bool is_input = call % 24 < 8;
    const std::string own_name = Name(model, is_input);
    const char* name = own_name.empty() ? nullptr : own_name.c_str();
    rml_tensor_info plain = PlainInfo();
    rml_value_info info = Info();
    const rml_strings names{Byte() % size_t{2}, &name};
    rml_memory_info memory{};
    // The call that makes a model may release this one, and runs nothing.
    const Watchdog watchdog(call % 24 == 16 ? nullptr : model);
    switch (call % 24) {
      case 0: return Try(rmlSetModelInput(model, name, Pick(tensors_)));
      case 1: return Try(rmlSetModelInputInfo(model, name, &plain));
      case 2: return Try(rmlSetModelInputShape(model, name, Byte() % dims_.size(), dims_.data()));
      case 3: return Try(rmlResetModelInput(model, name));
      case 4: return Try(rmlGetModelInputInfo(model, name, &plain));
      case 5:
      case 6:
      case 7:
        if (Succeeded(rmlGetModelInputInfoEx(model, name, &info)))
          Bind(rmlSetModelInput, model, name, info);
        return;
      case 8:
        if (Succeeded(rmlGetModelOutputInfoEx(model, name, &info)))
          Bind(rmlSetModelOutput, model, name, info);
        return;
      case 9: return Try(rmlSetModelOutput(model, name, Pick(tensors_)));
      case 10: return Try(rmlRequestModelOutput(model, name));
      case 11: return Try(rmlSetModelOutputNames(model, &names));
      case 12: return Try(rmlGetModelOutputInfo(model, name, &plain));
      case 13: return tensors_.Make(Byte(), rmlGetModelOutput, model, name);
      case 14: return Try(Byte() % 2 == 0 ? rmlPrepareModel(model) : rmlCancelModel(model));
      case 15: return Try(rmlGetModelMemoryInfo(model, &memory));
      case 16: return models_.Make(Byte(), rmlCreateModelFromGraph, Pick(contexts_), Graph());
      case 17: return rmlReleaseContext(std::exchange(contexts_[Byte() % 4], nullptr));
      case 20:
        return Try(rmlTieModelState(model, Name(model, false).c_str(), Name(model, true).c_str()));
      case 21: return Try(rmlResetModelStates(model));
      case 22: return Submit(model);
      default: return Try(rmlInfer(model));
    }
  }

  void CallOnValue(int call, rml_tensor value) {
    const rml_context context = Pick(contexts_);
    rml_tensor_info plain = PlainInfo();
    rml_value_info info = Info();
    const auto mode = static_cast<rml_access_mode>(Pick(std::array{0, 300, 310, 320, 330, 7}));
    const std::array items = {value, Pick(tensors_), Pick(tensors_)};
    const std::vector<const char*> texts(16, Byte() % 8 == 0 ? nullptr : "text");
    const char* text = nullptr;
    size_t size = 0;
    const size_t slot = Byte();
    switch (call % 12) {
      case 0: return tensors_.Make(slot, rmlCreateTensor, context, &plain, mode);
      case 1: return tensors_.Make(slot, rmlCreateTensorEx, context, &info, mode);
      case 2:
        std::ranges::replace(dims_, INT64_MAX, 4);  // There must be as many texts.
        return tensors_.Make(slot, rmlCreateStringTensor, context, size_t{Byte() % 3U},
                             dims_.data(), texts.data(), nullptr);
      case 3:
        return tensors_.Make(slot, rmlCreateSequence, context, size_t{Byte() % 4U}, items.data());
      case 4: return tensors_.Make(slot, rmlCreateMap, context, items[0], items[1]);
      case 5: return tensors_.Make(slot, rmlCreateEmptyOptional, context);
      case 6: return tensors_.Make(slot, rmlGetSequenceItem, value, size_t{Byte() % 4U});
      case 7:
        return tensors_.Make(slot, [&](rml_tensor* values) {
          rml_tensor keys = nullptr;
          const rml_status status = rmlGetMapEntries(value, &keys, values);
          rmlReleaseTensor(keys);
          return status;
        });
      case 8: return Try(rmlGetTensorString(value, Byte(), &text, &size));
      case 9:
        return Try(Byte() % 2 == 0 ? rmlGetTensorInfo(value, &plain)
                                   : rmlGetTensorInfoEx(value, &info));
      case 10: return Try(rmlGetSequenceLength(value, &size));
      default: return Fill(value);
    }
  }

  /// It waits, so that an input always makes the same calls in the same order.
  static void Submit(rml_model model) {
    rml_run run = nullptr;
    if (Succeeded(rmlSubmitModel(model, &run))) Try(rmlWaitForRun(run, RML_FOREVER, nullptr));
    rmlReleaseRun(run);
  }

  /// Makes a tensor that fits, since one that is made blindly seldom would.
  void Bind(decltype(&rmlSetModelInput) bind, rml_model model, const char* name,
            rml_value_info info) {
    if (info.struct_size != sizeof info) return;
    std::vector<int64_t> dims(info.dims, info.dims + std::max<int64_t>(info.rank, 0));
    std::ranges::replace(dims, RML_UNKNOWN, Byte() % 5);
    info.dims = dims.data();
    const size_t slot = Byte() % 4;
    tensors_.Make(slot, rmlCreateTensorEx, contexts_[0], &info, RML_ACCESS_MODE_READ_WRITE);
    Fill(tensors_[slot]);
    Try(bind(model, name, tensors_[slot]));
  }

  void Fill(rml_tensor tensor) {
    void* data = nullptr;
    size_t size = 0;
    if (!Succeeded(rmlMapTensor(tensor, &data, &size))) return;
    std::fill_n(static_cast<uint8_t*>(data), size, 0);
    // Eight bytes may be the trip count of a loop, which would be slow and no fault.
    if (size > 0) static_cast<uint8_t*>(data)[size == 8 ? 0 : Byte() % size] = Byte();
    if (Byte() % 4 != 0) Try(rmlUnmapTensor(tensor, data));
  }

  rml_graph Graph() {
    static const auto kGraphs = [] {
      std::vector<cli::GraphHandle> graphs;
      for (const std::string name : kModels) {
        rml_graph graph = nullptr;
        Succeeded(rmlLoadGraphFromFile(
            (RML_SOURCE_DIR "/tests/cases/" + name + "/model.onnx").c_str(), &graph));
        graphs.emplace_back(graph);
      }
      return graphs;
    }();
    return Pick(kGraphs);
  }

  /// Empty for NULL.
  std::string Name(rml_model model, bool is_input) {
    std::array<const char*, 32> inputs{};
    rml_strings names{0, inputs.data()};
    if (!is_input) {
      Try(rmlGetModelOutputNames(model, &names));
    } else if (Succeeded(rmlGetModelNumInputs(model, &names.num_items))) {
      Try(rmlGetModelInputNames(model, inputs.size(), inputs.data()));
    }
    const size_t choice = Byte() % (names.num_items + 2);
    if (choice < names.num_items) return names.items[choice];
    return choice == names.num_items ? "" : Pick(std::array{"gain", "y", "x", "no such name"});
  }

  rml_tensor_info PlainInfo() {
    rml_tensor_info info{
        static_cast<rml_dtype>(Pick(std::array{0, 100, 101, 110, 120, 7})),
        static_cast<rml_layout>(Pick(std::array{0, 200, 210, 220, 221, 230, 240, 241, 7}))};
    for (uint32_t& size : info.shape) size = Byte() % 5;
    return info;
  }

  rml_value_info Info() {
    for (int64_t& size : dims_)
      size = Pick(std::array<int64_t, 8>{-1, 0, 1, 2, 3, 4, -7, INT64_MAX});
    return {
        .struct_size = Byte() % 16 == 1 ? Byte() % sizeof(rml_value_info) : sizeof(rml_value_info),
        .kind = static_cast<rml_value_kind>(Byte() / 40),
        .element_type = static_cast<rml_element_type>(Byte() % 29),
        .rank = Byte() % 7 - 1,
        .dims = dims_.data()};
  }

  static void Try(rml_status status) { Succeeded(status); }
  template <typename List>
  const List::value_type& Pick(const List& list) {
    return list[Byte() % list.size()];
  }
  uint8_t Byte() {
    if (script_.empty()) return 0;
    return std::exchange(script_, script_.subspan(1)).front();
  }

  std::span<const uint8_t> script_;
  std::array<int64_t, 6> dims_{};
  Slots<rml_context, rmlReleaseContext> contexts_;
  Slots<rml_model, rmlReleaseModel> models_;
  Slots<rml_tensor, rmlReleaseTensor> tensors_;
};

}  // namespace
}  // namespace radeonml::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rmlSetLoggingEnabled(RML_FALSE);
  radeonml::fuzz::Caller({data, size}).Run();
  return 0;
}
