// RadeonML_tools.h, and the context options for tools. `rml`'s tests cover their ordinary use.
#include <array>
#include <nlohmann/json.hpp>

#include "api/support.h"
#include "cli/temporary_folder.h"

namespace radeonml::testing {
namespace {

ModelHandle BoundSum() {
  ModelHandle model = MakeModel(NegatedSumModel());
  Check(rmlSetModelInput(model, "a", FloatTensor({1, 2}, {1, 2})));
  Check(rmlSetModelInput(model, "b", FloatTensor({1, 2}, {10, 20})));
  return model;
}

rml_value_info TypeOf(rml_value_kind kind, const rml_value_info* element = nullptr) {
  return {.struct_size = sizeof(rml_value_info), .kind = kind, .element = element};
}

TEST_CASE("a context takes a schedule, and refuses a schedule or a debug flag that is unknown") {
  rml_context_options options{
      .struct_size = sizeof options, .device = GpuBackend(), .schedule = RML_SCHEDULE_TILED};
  const ModelHandle model =
      MakeModel(ModelText(Declare("input", "x", "32 32") + Declare("output", "y", "32 32") +
                          Node("MatMul", {"x", "x"}, "y")),
                ContextHandle::From(rmlCreateContext, &options));
  CHECK(OfEachStep(model, "schedule") == Strings{"tiled"});

  rml_context context = nullptr;
  options.debug_flags = 4;
  CheckRefused(rmlCreateContext(&options, &context), RML_ERROR_NOT_IMPLEMENTED, {"debug flags"});
  options.debug_flags = 0;
  const int unknown = 9;
  std::memcpy(&options.schedule, &unknown, sizeof unknown);
  CheckRefused(rmlCreateContext(&options, &context), RML_ERROR_BAD_PARAMETER, {"schedule is 9"});
}

TEST_CASE("a plan has the details that are asked for, and no others") {
  const ModelHandle model = BoundSum();
  const auto step = [&](uint64_t flags) -> nlohmann::json {
    return nlohmann::json::parse(GetBytes(rmlDescribeModelPlan, model, flags)).at("steps").at(0);
  };
  CHECK(step(0).at("operators").get<Strings>() == Strings{"Add", "Neg"});
  for (const auto& [flag, member] : {std::pair{RML_PLAN_IR, "ir"},
                                     {RML_PLAN_SOURCE, "source"},
                                     {RML_PLAN_DISASSEMBLY, "disassembly"},
                                     {RML_PLAN_STATISTICS, "statistics"}}) {
    CHECK(step(flag).contains(member));
    CHECK_FALSE(step(0).contains(member));
  }
  rml_blob json = nullptr;
  CheckRefused(rmlDescribeModelPlan(model, 16, &json), RML_ERROR_NOT_IMPLEMENTED, {"plan flags"});
}

TEST_CASE("probes are listed as they are made, and a run gives any of them in any order") {
  const ModelHandle model = BoundSum();
  REQUIRE(Get<size_t>(rmlGetModelNumProbes, model) == 4);
  for (size_t i = 0; const std::string name : {"a", "b", "sum", "negated"}) {
    const auto probe = Get<rml_probe_info>(rmlGetModelProbe, model, i++);
    CHECK(probe.name == name);
    CHECK((probe.is_output == RML_TRUE) == (name == "negated"));
  }
  std::array<size_t, 3> indices = {2, 0, 2};
  std::array<rml_tensor, 3> values{};
  Check(rmlInferProbes(model, indices.size(), indices.data(), values.data()));
  CHECK(Contents(TensorHandle(values[0])) == Floats{11, 22});
  CHECK(Contents(TensorHandle(values[1])) == Floats{1, 2});
  CHECK(Contents(TensorHandle(values[2])) == Floats{11, 22});
  CHECK(rmlInferProbes(model, 0, nullptr, nullptr) == RML_OK);

  indices[1] = 4;
  CheckRefused(rmlInferProbes(model, indices.size(), indices.data(), values.data()),
               RML_ERROR_BAD_PARAMETER, {"index is 4"});
  CHECK(values == std::array<rml_tensor, 3>{});
}

TEST_CASE("a value passes from the device through a file and back") {
  const TemporaryFolder folder;
  const TensorHandle tensor = FloatTensor({2}, {3, 4});
  const std::array<rml_tensor, 2> items = {tensor, tensor};
  const auto sequence = TensorHandle::From(rmlCreateSequence, SharedContext(), 2, items.data());
  const rml_value_info type = TypeOf(RML_VALUE_SEQUENCE);
  const std::string path = folder.Write("v.pb", GetBytes(rmlSerializeValue, sequence, "v", &type));
  CHECK(GetBytes(rmlLoadValueName, path.c_str()) == "v");
  CHECK(GetBytes(rmlListExternalFiles, path.c_str()).empty());
  const auto read = TensorHandle::From(rmlLoadValue, SharedContext(), path.c_str(), &type);
  CHECK(Contents(TensorHandle::From(rmlGetSequenceItem, read, 1)) == Floats{3, 4});
}

TEST_CASE("a value is not written as a type that it does not have, or that cannot be") {
  const TensorHandle tensor = FloatTensor({2}, {3, 4});
  const auto nothing = TensorHandle::From(rmlCreateEmptyOptional, SharedContext());
  const auto write = [](rml_tensor value, const rml_value_info& type) {
    rml_blob contents = nullptr;
    return rmlSerializeValue(value, "", &type, &contents);
  };
  const rml_value_info sequence = TypeOf(RML_VALUE_SEQUENCE);
  CheckRefused(write(tensor, sequence), RML_ERROR_BAD_PARAMETER, {"not a sequence"});
  CheckRefused(write(tensor, TypeOf(RML_VALUE_MAP)), RML_ERROR_BAD_PARAMETER, {"not a map"});
  CheckRefused(write(nothing, TypeOf(RML_VALUE_TENSOR)), RML_ERROR_BAD_PARAMETER, {"not a tensor"});
  CheckRefused(write(tensor, TypeOf(RML_VALUE_MAP, &sequence)), RML_ERROR_UNSUPPORTED_DATA,
               {"are not tensors"});
  const rml_value_info endless = TypeOf(RML_VALUE_OPTIONAL, &endless);
  CheckRefused(write(tensor, endless), RML_ERROR_BAD_PARAMETER, {"deep at most"});
}

TEST_CASE("an empty map takes the type of its values from the caller, who must give one") {
  const TemporaryFolder folder;
  const std::string path = folder.Write("map.pb", "\x10\x07");
  rml_value_info values = TypeOf(RML_VALUE_TENSOR);
  const rml_value_info type = TypeOf(RML_VALUE_MAP, &values);
  rml_tensor map = nullptr;
  CheckRefused(rmlLoadValue(SharedContext(), path.c_str(), &type, &map), RML_ERROR_BAD_PARAMETER,
               {"empty map"});
  values.element_type = RML_ELEMENT_FLOAT32;
  Check(rmlLoadValue(SharedContext(), path.c_str(), &type, &map));
  CHECK(Get<rml_value_info>(rmlGetTensorInfoEx, TensorHandle(map)).kind == RML_VALUE_MAP);
}

}  // namespace
}  // namespace radeonml::testing
