// What programs written for AMD's library do, within its rules and outside them.
#include <algorithm>
#include <array>
#include <functional>
#include <thread>

#include "api/support.h"

namespace radeonml::testing {
namespace {

rml_layout InputLayout(rml_model model) {
  return Get<rml_tensor_info>(rmlGetModelInputInfo, model, nullptr).layout;
}

rml_layout OutputLayout(rml_model model) {
  return Get<rml_tensor_info>(rmlGetModelOutputInfo, model, nullptr).layout;
}

TEST_CASE("the calls of AMD's samples run a channels-last model, and again at another size") {
  const ModelHandle model = MakeModel(ChannelsLastModel());
  auto info = Get<rml_tensor_info>(rmlGetModelInputInfo, model, nullptr);
  CHECK(info.dtype == RML_DTYPE_FLOAT32);
  CHECK(info.layout == RML_LAYOUT_NHWC);
  CHECK(DimsOf(info) == Shape{0, 0, 0, 2, 0});

  const auto run = [&](uint32_t width, const Floats& pixels) {
    info.shape[0] = info.shape[1] = 1;
    info.shape[2] = width;
    Check(rmlSetModelInputInfo(model, nullptr, &info));
    Check(rmlPrepareModel(model));
    CHECK(Get<rml_memory_info>(rmlGetModelMemoryInfo, model).gpu_total > 0);
    const auto result = Get<rml_tensor_info>(rmlGetModelOutputInfo, model, nullptr);
    CHECK(result.layout == RML_LAYOUT_NHWC);
    CHECK(DimsOf(result) == Shape{1, 1, width, 1, 0});
    const auto input =
        TensorHandle::From(rmlCreateTensor, SharedContext(), &info, RML_ACCESS_MODE_WRITE_ONLY);
    const auto output =
        TensorHandle::From(rmlCreateTensor, SharedContext(), &result, RML_ACCESS_MODE_READ_ONLY);
    Check(rmlSetModelInput(model, nullptr, input));
    Check(rmlSetModelOutput(model, nullptr, output));
    Fill(input, pixels);
    Check(rmlInfer(model));
    Check(rmlResetModelStates(model));
    return Contents(output);
  };
  CHECK(run(2, {1, 1, -5, 1}) == Floats{5, 0});
  CHECK(run(3, {1, 0, 0, 1, 2, 2}) == Floats{2, 3, 10});
}

TEST_CASE("a 4-D layout follows the convolutions") {
  const std::string weights = Initializer("w", "1, 1, 1, 1", "2");
  SUBCASE("channels first, whatever the sizes suggest") {
    const ModelHandle model =
        MakeModel(ModelText(Declare("input", "x", "1 1 8 3") + weights +
                            Node("Conv", {"x", "w"}, "y") + Declare("output", "y", "1 1 8 3")));
    CHECK(InputLayout(model) == RML_LAYOUT_NCHW);
    CHECK(OutputLayout(model) == RML_LAYOUT_NCHW);
  }
  SUBCASE("through element-wise nodes, and apart for inputs and outputs") {
    const ModelHandle model =
        MakeModel(ModelText(Declare("input", "x", "1 4 4 1") + weights + Node("Neg", {"x"}, "n") +
                            Node("Transpose", {"n"}, "t", IntsAttribute("perm", "0, 3, 1, 2")) +
                            Node("Conv", {"t", "w"}, "c") + Node("Relu", {"c"}, "y") +
                            Declare("output", "y", "1 1 4 4")));
    CHECK(InputLayout(model) == RML_LAYOUT_NHWC);
    CHECK(OutputLayout(model) == RML_LAYOUT_NCHW);
  }
  SUBCASE("through the Reshape that stands for the Transpose of one channel") {
    const ModelHandle model = MakeModel(
        ModelText(Declare("input", "x", "1 4 4 1") + weights +
                  "initializer { name: 's' data_type: 7 dims: 4 int64_data: [1, 1, 4, 4] }" +
                  Node("Reshape", {"x", "s"}, "t") + Node("Conv", {"t", "w"}, "y") +
                  Declare("output", "y", "1 1 4 4")));
    CHECK(InputLayout(model) == RML_LAYOUT_NHWC);
  }
  SUBCASE("and is the caller's where there are none") {
    const ModelHandle model =
        MakeModel(ModelText(Declare("input", "x", "1 4 4 3") + Node("Neg", {"x"}, "y") +
                            Declare("output", "y", "1 4 4 3")));
    CHECK(InputLayout(model) == RML_LAYOUT_NCHW);
    const rml_tensor_info info{RML_DTYPE_FLOAT32, RML_LAYOUT_NHWC, {1, 4, 4, 3}};
    Check(rmlSetModelInputInfo(model, nullptr, &info));
    CHECK(OutputLayout(model) == RML_LAYOUT_NHWC);
  }
}

TEST_CASE("an input with an initializer is a constant until it is bound by name") {
  const GraphHandle graph = LoadText(DefaultGainModel());
  CHECK(ToStrings(Get<rml_strings>(rmlGetGraphInputNames, graph)) == Strings{"x"});
  CHECK(ToStrings(Get<rml_strings>(rmlGetGraphOutputNames, graph)) == Strings{"y"});
  const auto model = ModelHandle::From(rmlCreateModelFromGraph, SharedContext(), graph);
  REQUIRE(Get<size_t>(rmlGetModelNumInputs, model) == 1);
  CHECK(std::string(Get<const char*>(rmlGetModelInputNames, model, 1)) == "x");

  Check(rmlSetModelInput(model, nullptr, FloatTensor({2}, {1, 2})));
  CHECK(Contents(InferResult(model)) == Floats{10, 40});
  Check(rmlSetModelInput(model, "gain", FloatTensor({2}, {3, 4})));
  CHECK(Contents(InferResult(model)) == Floats{3, 8});
  Check(rmlResetModelInput(model, "gain"));
  CHECK(Contents(InferResult(model)) == Floats{10, 40});
}

TEST_CASE("inner values can be chosen as outputs, and an output that stays keeps its tensor") {
  const ModelHandle model = MakeModel(NegatedSumModel());
  const TensorHandle negated = MakeTensor({1, 2});
  Check(rmlSetModelOutput(model, nullptr, negated));
  const std::array names = {"sum", "negated"};
  const rml_strings chosen{names.size(), names.data()};
  Check(rmlSetModelOutputNames(model, &chosen));
  CHECK(ToStrings(Get<rml_strings>(rmlGetModelOutputNames, model)) == Strings{"sum", "negated"});
  Check(rmlSetModelInput(model, "a", FloatTensor({1, 2}, {1, 2})));
  Check(rmlSetModelInput(model, "b", FloatTensor({1, 2}, {10, 20})));
  CHECK(Contents(InferResult(model, "sum")) == Floats{11, 22});
  CHECK(Contents(negated) == Floats{-11, -22});
}

TEST_CASE("mapped bytes can be read after an unmap with a wrong pointer") {
  const TensorHandle tensor = FloatTensor({2}, {7, 8});
  void* data = nullptr;
  Check(rmlMapTensor(tensor, &data, nullptr));
  CHECK(rmlUnmapTensor(tensor, static_cast<void*>(&data)) == RML_OK);
  CHECK(rmlUnmapTensor(tensor, nullptr) == RML_OK);
  CHECK(static_cast<const float*>(data)[1] == 8);
}

TEST_CASE("handles can be released in any order, and what is left still works") {
  std::array order = {0, 1, 2, 3};
  do {
    auto context = ContextHandle::From(rmlCreateDefaultContext, nullptr);
    GraphHandle graph = LoadText(DefaultGainModel());
    auto model = ModelHandle::From(rmlCreateModelFromGraph, context, graph);
    TensorHandle input = FloatTensor({2}, {1, 2}, context);
    const TensorHandle output = MakeTensor({2}, RML_ELEMENT_FLOAT32, context);
    Check(rmlSetModelInput(model, nullptr, input));
    Check(rmlSetModelOutput(model, nullptr, output));
    const std::array<std::function<void()>, 4> releases = {
        [&] { context.Reset(); }, [&] { graph.Reset(); }, [&] { input.Reset(); },
        [&] {
          Check(rmlInfer(model));
          model.Reset();
        }};
    for (const int step : order) releases[step]();
    CHECK(Contents(output) == Floats{10, 40});
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("the last error belongs to its thread") {
  CHECK(rmlInfer(nullptr) == RML_ERROR_BAD_PARAMETER);
  std::thread([] {
    CHECK(std::string(rmlGetLastError()).empty());
    CheckRefused(rmlPrepareModel(nullptr), RML_ERROR_BAD_PARAMETER, {"rmlPrepareModel"});
  }).join();
  CHECK(std::string(rmlGetLastError()) == "rmlInfer: model is NULL");
}

TEST_CASE("threads that share a model take turns") {
  const ModelHandle model = MakeModel(DefaultGainModel());
  const TensorHandle input = FloatTensor({2}, {1, 2});
  Check(rmlSetModelInput(model, nullptr, input));
  const TensorHandle output = MakeTensor({2});
  Check(rmlSetModelOutput(model, nullptr, output));
  const auto work = [&] {
    const int64_t size = 2;
    for (int i = 0; i < 100; ++i) {
      CHECK(rmlSetModelInputShape(model, nullptr, 1, &size) == RML_OK);
      CHECK(rmlInfer(model) == RML_OK);
    }
  };
  {
    const std::array threads = {std::jthread(work), std::jthread(work), std::jthread(work)};
  }
  CHECK(Contents(output) == Floats{10, 40});
}

}  // namespace
}  // namespace radeonml::testing
