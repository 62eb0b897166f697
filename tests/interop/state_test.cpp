#include "interop/support.h"

namespace radeonml::testing {
namespace {

TEST_SUITE_BEGIN("any");

/// `memory` gains x at each run, and y is its sum.
ModelHandle Cache(const std::string& more = "") {
  return MakeModel(ModelText(
      Declare("input", "x", "1") + Declare("input", "past", "P") + more +
      Node("Concat", {"past", "x"}, "memory", "attribute { name: 'axis' type: INT i: 0 }") +
      Node("ReduceSum", {"memory"}, "y") + Declare("output", "y", "1") +
      Declare("output", "memory", "Q")));
}

float NextSum(rml_model model) { return Contents(InferResult(model, "y")).front(); }

struct Summing {
  Summing() {
    Check(rmlSetModelInput(model, "x", FloatTensor({2}, {1, 2})));
    Check(rmlTieModelState(model, "total", "before"));
  }

  ModelHandle model = MakeModel(SummingModel());
};

TEST_CASE_FIXTURE(Summing, "a state starts as zeros, stays on the device, and is reset") {
  Check(rmlSetModelInputShape(model, "before", 1, Shape{2}.data()));
  Check(rmlInfer(model));
  const auto before = Get<rml_counters>(rmlGetContextCounters, SharedContext());
  Check(rmlInfer(model));
  Check(rmlSubmitModel(model, nullptr));
  const auto after = Get<rml_counters>(rmlGetContextCounters, SharedContext());
  CHECK(after.allocations == before.allocations);
  CHECK(after.host_copies == before.host_copies);
  CHECK(Contents(InferResult(model)) == Floats{4, 8});
  Check(rmlResetModelStates(model));
  CHECK(Contents(InferResult(model)) == Floats{1, 2});
}

TEST_CASE_FIXTURE(Summing, "a state starts from a bound tensor, which stays as it is") {
  const TensorHandle first = FloatTensor({2}, {10, 20});
  const TensorHandle total = MakeTensor({2});
  Check(rmlSetModelInput(model, "before", first));
  Check(rmlSetModelOutput(model, "total", total));
  Check(rmlInfer(model));
  Check(rmlInfer(model));
  CHECK(Contents(total) == Floats{12, 24});
  CHECK(Contents(first) == Floats{10, 20});
  Fill(first, Floats{0, 0});  // A reset does not look at it again.
  Check(rmlResetModelStates(model));
  Check(rmlInfer(model));
  CHECK(Contents(total) == Floats{11, 22});
  Check(rmlSetModelInput(model, "x", FloatTensor({3}, {1, 1, 1})));
  Check(rmlSetModelInput(model, "before", FloatTensor({3}, {1, 2, 3})));
  CHECK(Contents(InferResult(model)) == Floats{2, 3, 4});
}

TEST_CASE_FIXTURE(Summing, "a state with no size, or a second tie, is refused") {
  CheckRefused(rmlInfer(model), RML_ERROR_MODEL_NOT_READY, {"before", "set its shape"});
  CheckRefused(rmlTieModelState(model, "total", "before"), RML_ERROR_BAD_PARAMETER, {"already"});
  CheckRefused(rmlTieModelState(model, "sum", "x"), RML_ERROR_BAD_PARAMETER, {"no output"});
  CheckRefused(rmlTieModelState(MakeModel(GatherModel()), "y", "x"), RML_ERROR_BAD_PARAMETER,
               {"float32[1]", "float32[4]"});
}

TEST_CASE("a cache grows from nothing, with few allocations") {
  const ModelHandle model = Cache();
  Check(rmlSetModelInput(model, "x", FloatTensor({1}, {3})));
  Check(rmlTieModelState(model, "memory", "past"));
  Check(rmlSetModelInputShape(model, "past", 1, Shape{0}.data()));
  const uint64_t before = Get<rml_counters>(rmlGetContextCounters, SharedContext()).allocations;
  for (int step = 1; step <= 64; ++step) REQUIRE(NextSum(model) == 3 * step);
  CHECK(Get<rml_counters>(rmlGetContextCounters, SharedContext()).allocations < before + 32);
  CHECK(DimsOf(Get<rml_value_info>(rmlGetModelInputInfoEx, model, "past")) == Shape{64});
  Check(rmlResetModelStates(model));
  CHECK(NextSum(model) == 3);
}

TEST_CASE("a state starts from its input's initializer") {
  const ModelHandle model = Cache(Initializer("past", "2", "10, 20"));
  Check(rmlSetModelInput(model, "x", FloatTensor({1}, {3})));
  Check(rmlTieModelState(model, "memory", "past"));
  CHECK(NextSum(model) == 33);
  CHECK(NextSum(model) == 36);
  Check(rmlResetModelStates(model));
  CHECK(NextSum(model) == 33);
}

TEST_CASE("data may decide the size of a state") {
  const ModelHandle model = MakeModel(
      ModelText(Declare("input", "x", "N") + Initializer("one", "1", "1") +
                Node("Sub", {"x", "one"}, "less") +
                Node("Cast", {"less"}, "stays", "attribute { name: 'to' type: INT i: 9 }") +
                Node("Compress", {"less", "stays"}, "y") + Declare("output", "y", "M")));
  Check(rmlSetModelInput(model, "x", FloatTensor({3}, {1, 3, 2})));
  Check(rmlTieModelState(model, "y", "x"));
  CHECK(Contents(InferResult(model)) == Floats{2, 1});
  CHECK(Contents(InferResult(model)) == Floats{1});
  Check(rmlResetModelStates(model));
  CHECK(Contents(InferResult(model)) == Floats{2, 1});
}

TEST_CASE("two states that trade places each read the other's old value") {
  const ModelHandle model =
      MakeModel(ModelText(Declare("input", "a", "1") + Declare("input", "b", "1") +
                          Node("Identity", {"b"}, "next_a") + Node("Add", {"a", "b"}, "next_b") +
                          Declare("output", "next_a", "1") + Declare("output", "next_b", "1")));
  Check(rmlSetModelInput(model, "b", FloatTensor({1}, {1})));
  Check(rmlTieModelState(model, "next_a", "a"));
  Check(rmlTieModelState(model, "next_b", "b"));
  for (int i = 0; i < 9; ++i) Check(rmlSubmitModel(model, nullptr));
  CHECK(Contents(InferResult(model, "next_a")) == Floats{55});
}

TEST_SUITE_END();

}  // namespace
}  // namespace radeonml::testing
