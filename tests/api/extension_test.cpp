#include <cstddef>
#include <cstdlib>

#include "api/support.h"

namespace radeonml::testing {
namespace {

std::string SelectorOf(rml_context context) {
  return Get<rml_device_info>(rmlGetContextDeviceInfo, context).selector;
}

ContextHandle Open(const char* selector) {
  const rml_context_options options{sizeof options, selector};
  return ContextHandle::From(rmlCreateContext, &options);
}

/// Sets RML_DEVICE while it lives.
class ChosenDevice {
 public:
  explicit ChosenDevice(const char* selector) {
    if (const char* before = std::getenv(kName)) before_ = before;
    setenv(kName, selector, 1);
  }
  ChosenDevice(const ChosenDevice&) = delete;
  ChosenDevice& operator=(const ChosenDevice&) = delete;
  ~ChosenDevice() { setenv(kName, before_.c_str(), 1); }

 private:
  static constexpr const char* kName = "RML_DEVICE";
  std::string before_;
};

/// A struct as a later version of the header would have it.
template <typename Struct>
struct Grown {
  Struct known{.struct_size = sizeof(Grown)};
  uint64_t added = 0;
};

TEST_CASE("each available device opens by its selector, and by its index from 1") {
  const auto list = cli::DeviceListHandle::From(rmlListDevices);
  uint32_t indexed = 0;
  for (size_t i = 0; i < Get<size_t>(rmlGetNumDevices, list); ++i) {
    const auto device = Get<rml_device_info>(rmlGetDeviceInfo, list, i);
    if (device.device_idx != 0) CHECK(device.device_idx == ++indexed);
    if (*device.unavailable != '\0') continue;
    CHECK(SelectorOf(Open(device.selector)) == device.selector);
    if (device.device_idx == 0) continue;
    const rml_context_params params{device.device_idx};
    CHECK(SelectorOf(ContextHandle::From(rmlCreateDefaultContext, &params)) == device.selector);
  }
  CHECK(indexed > 0);
  const rml_context_params past{indexed + 1};
  rml_context context = nullptr;
  CheckRefused(rmlCreateDefaultContext(&past, &context), RML_ERROR_BAD_PARAMETER, {"device_idx"});
}

TEST_CASE("a selector that is malformed is told apart from one that finds nothing") {
  rml_context context = nullptr;
  rml_context_options options{sizeof options, "abacus"};
  CheckRefused(rmlCreateContext(&options, &context), RML_ERROR_BAD_PARAMETER, {"abacus"});
  options.device = "vulkan:99";
  CheckRefused(rmlCreateContext(&options, &context), RML_ERROR_DEVICE_NOT_FOUND, {"vulkan:99"});
}

TEST_CASE("RML_DEVICE stands in for the automatic choice only") {
  {
    const ChosenDevice chosen("host");
    const auto context = ContextHandle::From(rmlCreateDefaultContext, nullptr);
    CHECK(SelectorOf(context) == "host");
    CHECK(Get<rml_device_info>(rmlGetContextDeviceInfo, context).kind == RML_DEVICE_KIND_SOFTWARE);
    CHECK(SelectorOf(Open("vulkan")).starts_with("vulkan:"));
  }
  const ChosenDevice chosen("abacus");
  rml_context context = nullptr;
  CheckRefused(rmlCreateContext(nullptr, &context), RML_ERROR_BAD_PARAMETER, {"RML_DEVICE=abacus"});
}

TEST_CASE("a context's flag lets products round their operands, and an unknown one is refused") {
  const std::string text =
      ModelText(Declare("input", "x", "2 2") + Node("MatMul", {"x", "x"}, "y") +
                Declare("output", "y", "2 2"));
  const auto square = [&](uint64_t flags) {
    const rml_context_options options{sizeof options, nullptr, flags};
    const auto context = ContextHandle::From(rmlCreateContext, &options);
    const ModelHandle model = MakeModel(text, context);
    Check(rmlSetModelInput(model, nullptr, FloatTensor({2, 2}, {2049, 0, 0, 3}, context)));
    return Contents(InferResult(model));
  };
  CHECK(square(0) == Floats{2049 * 2049, 0, 0, 9});
  CHECK(square(RML_CONTEXT_FLOAT16_OPERANDS) == Floats{2048 * 2048, 0, 0, 9});
  CHECK(square(RML_CONTEXT_FLOAT32_OPERANDS) == square(0));

  const rml_context_options unknown{sizeof unknown, nullptr, 10};
  rml_context context = nullptr;
  CheckRefused(rmlCreateContext(&unknown, &context), RML_ERROR_NOT_IMPLEMENTED, {"0xa"});
  const rml_context_options both{sizeof both, nullptr,
                                 RML_CONTEXT_FLOAT16_OPERANDS | RML_CONTEXT_FLOAT32_OPERANDS};
  CheckRefused(rmlCreateContext(&both, &context), RML_ERROR_BAD_PARAMETER, {"more than one"});
}

TEST_CASE("a struct that the library fills may be smaller or larger than its own") {
  rml_device_info older{.struct_size = offsetof(rml_device_info, name), .name = "untouched"};
  Check(rmlGetContextDeviceInfo(SharedContext(), &older));
  CHECK(older.struct_size == offsetof(rml_device_info, name));
  CHECK(older.selector == SelectorOf(SharedContext()));
  CHECK(std::string(older.name) == "untouched");

  Grown<rml_device_info> newer{.added = 7};
  Check(rmlGetContextDeviceInfo(SharedContext(), &newer.known));
  CHECK(newer.known.selector == SelectorOf(SharedContext()));
  CHECK(newer.added == 0);

  rml_device_info unset{};
  CheckRefused(rmlGetContextDeviceInfo(SharedContext(), &unset), RML_ERROR_BAD_PARAMETER,
               {"struct_size is 0"});
}

TEST_CASE("a struct that the library reads may be smaller, or larger with nothing new set") {
  const rml_context_options older{sizeof(size_t), "past the end, so never read"};
  CHECK(SelectorOf(ContextHandle::From(rmlCreateContext, &older)) == SelectorOf(SharedContext()));

  Grown<rml_context_options> newer;
  newer.known.device = "host";
  CHECK(SelectorOf(ContextHandle::From(rmlCreateContext, &newer.known)) == "host");
  newer.added = 1;
  rml_context context = nullptr;
  CheckRefused(rmlCreateContext(&newer.known, &context), RML_ERROR_NOT_IMPLEMENTED, {"field"});
}

TEST_CASE("what rml_tensor_info cannot express is refused with the call that can") {
  const auto check = [](const std::string& dims, rml_element_type type) {
    const ModelHandle model =
        MakeModel(ModelText(Declare("input", "x", dims, type) + Node("Neg", {"x"}, "y") +
                            Declare("output", "y", dims, type)));
    rml_tensor_info info{};
    CheckRefused(rmlGetModelInputInfo(model, nullptr, &info), RML_ERROR_UNSUPPORTED_DATA,
                 {R"("x")", "rmlGetModelInputInfoEx"});
    CheckRefused(rmlGetModelOutputInfo(model, nullptr, &info), RML_ERROR_UNSUPPORTED_DATA,
                 {R"("y")", "rmlGetModelOutputInfoEx"});
    const TensorHandle tensor =
        MakeTensor(DimsOf(Get<rml_value_info>(rmlGetModelInputInfoEx, model, nullptr)), type);
    CheckRefused(rmlGetTensorInfo(tensor, &info), RML_ERROR_UNSUPPORTED_DATA,
                 {"rmlGetTensorInfoEx"});
  };
  check("2", RML_ELEMENT_INT64);
  check("1 1 1 1 2", RML_ELEMENT_FLOAT32);
  check("0 2", RML_ELEMENT_FLOAT32);
}

TEST_CASE("a tensor of any rank and type runs, with its dimensions named") {
  const std::string dims = "batch 1 1 1 1 1 2";
  const ModelHandle model =
      MakeModel(ModelText(Declare("input", "x", dims, RML_ELEMENT_INT64) + Node("Neg", {"x"}, "y") +
                          Declare("output", "y", dims, RML_ELEMENT_INT64)));
  const auto declared = Get<rml_value_info>(rmlGetModelInputInfoEx, model, "x");
  CHECK(declared.element_type == RML_ELEMENT_INT64);
  CHECK(DimsOf(declared) == Shape{RML_UNKNOWN, 1, 1, 1, 1, 1, 2});
  CHECK(Strings(declared.dim_names, declared.dim_names + 2) == Strings{"batch", ""});
  CHECK(Get<rml_value_info>(rmlGetModelOutputInfoEx, model, "y").dims[0] == RML_UNKNOWN);

  const Shape shape{1, 1, 1, 1, 1, 1, 2};
  Check(rmlSetModelInputShape(model, "x", shape.size(), shape.data()));
  const auto result = Get<rml_value_info>(rmlGetModelOutputInfoEx, model, "y");
  CHECK(DimsOf(result) == shape);
  const auto output =
      TensorHandle::From(rmlCreateTensorEx, SharedContext(), &result, RML_ACCESS_MODE_READ_ONLY);
  const TensorHandle input = MakeTensor(shape, RML_ELEMENT_INT64);
  Fill(input, Shape{int64_t{1} << 60, -3});
  Check(rmlSetModelInput(model, "x", input));
  Check(rmlSetModelOutput(model, "y", output));
  Check(rmlInfer(model));
  CHECK(Contents<int64_t>(output) == Shape{-(int64_t{1} << 60), 3});
}

TEST_CASE("elements narrower than a byte are packed, and an empty tensor has no bytes") {
  CHECK(Contents<uint8_t>(MakeTensor({5}, RML_ELEMENT_INT4)).size() == 3);
  CHECK(Contents<uint8_t>(MakeTensor({3}, RML_ELEMENT_COMPLEX128)).size() == 48);
  CHECK(Contents(MakeTensor({0, 3})).empty());
}

TEST_CASE("a requested output takes the shape that data decides, and outlasts later runs") {
  const ModelHandle model = MakeModel(ReshapeModel());
  CHECK(DimsOf(Get<rml_value_info>(rmlGetModelOutputInfoEx, model, nullptr)) ==
        Shape{RML_UNKNOWN, RML_UNKNOWN});
  rml_tensor none = nullptr;
  CheckRefused(rmlGetModelOutput(model, nullptr, &none), RML_ERROR_MODEL_NOT_READY,
               {"rmlRequestModelOutput"});
  const TensorHandle shape = MakeTensor({2}, RML_ELEMENT_INT64);
  Check(rmlSetModelInput(model, "shape", shape));
  const auto run = [&](const Shape& dims, const Floats& values) {
    Fill(shape, dims);
    Check(rmlSetModelInput(model, "x", FloatTensor({6}, values)));
    return InferResult(model);
  };
  const TensorHandle first = run({2, 3}, {1, 2, 3, 4, 5, 6});
  const TensorHandle second = run({6, 1}, {6, 5, 4, 3, 2, 1});
  CHECK(DimsOf(Get<rml_value_info>(rmlGetTensorInfoEx, first)) == Shape{2, 3});
  CHECK(DimsOf(Get<rml_value_info>(rmlGetTensorInfoEx, second)) == Shape{6, 1});
  CHECK(Contents(first) == Floats{1, 2, 3, 4, 5, 6});
  CHECK(Contents(second) == Floats{6, 5, 4, 3, 2, 1});

  Fill(shape, Shape{4, 4});
  CHECK(rmlInfer(model) != RML_OK);
  CHECK(rmlGetLastError() == doctest::Contains("make_y"));
  CHECK(rmlGetModelOutput(model, nullptr, &none) == RML_ERROR_MODEL_NOT_READY);
  CHECK(Contents(run({3, 2}, {0, 0, 0, 1, 1, 1})) == Floats{0, 0, 0, 1, 1, 1});
}

TEST_CASE("a result can feed the next run") {
  const ModelHandle model = MakeModel(DefaultGainModel());
  TensorHandle state = FloatTensor({2}, {1, 1});
  for (int i = 0; i < 3; ++i) {
    Check(rmlSetModelInput(model, nullptr, state));
    state = InferResult(model);
  }
  CHECK(Contents(state) == Floats{1000, 8000});
}

}  // namespace
}  // namespace radeonml::testing
