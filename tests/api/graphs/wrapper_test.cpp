#include <array>
#include <sstream>
#include <type_traits>

#include "RadeonML_miopen.hpp"
#include "api/graphs/support.h"

namespace radeonml::testing {
namespace {

static_assert(!std::is_copy_constructible_v<rml::Model> && !std::is_copy_assignable_v<rml::Graph>);
static_assert(std::is_nothrow_move_constructible_v<rml::Tensor>);
static_assert(!std::is_convertible_v<rml_context, rml::Context>);
static_assert(!std::is_convertible_v<rml::Context, bool>);

TEST_CASE("the wrapper runs a model, with each way to give a name") {
  const rml::Context context = rml::CreateDefaultContext({RML_DEVICE_IDX_UNSPECIFIED});
  rml::SetMIOpenAutoTuningOn(context, true);
  const rml::Model model = context.CreateModel(UnaryGraph(RML_OP_NEG, "x", "y"));
  rml_tensor_info info = model.GetInputInfo();
  CHECK(info == model.GetInputInfo(std::string()));
  info.shape[0] = 2;
  model.SetInputInfo("x", info);
  model.SetOutputNames({"y", "x"});
  model.SetOutputNames(Strings{"y"});
  model.Prepare();
  CHECK(model.GetMemoryInfo().gpu_total < 4096);
  const rml::Tensor x = context.CreateTensor(info, RML_ACCESS_MODE_WRITE_ONLY);
  const rml::Tensor y = context.CreateTensor(model.GetOutputInfo("y"), RML_ACCESS_MODE_READ_ONLY);
  x.Write(std::array{1.F, -2.F});
  model.SetInput(x);
  model.SetOutput(std::string("y"), y);
  model.Infer();
  model.ResetStates();
  CHECK(y.Read<float>() == Floats{-1, 2});
  std::string bytes;
  y.Read(bytes);
  CHECK(bytes.size() == y.Read().size());
  CHECK_THROWS_WITH_AS(x.Write(Floats{1}), doctest::Contains("8 bytes"), std::runtime_error);
  CHECK_THROWS_WITH_AS(model.GetInputInfo("z"), doctest::Contains(R"(no input "z")"),
                       std::runtime_error);
  CHECK(rml::GetLastError().find(R"("z")") != std::string::npos);
}

TEST_CASE("an owner moves, takes a handle, and gives it up") {
  rml::Graph graph;
  CHECK(!graph);
  graph = rml::CreateGraph();
  rml_graph handle = graph.Detach();
  CHECK(graph() == nullptr);
  graph = handle;
  const rml::Graph moved = std::move(graph);
  CHECK(moved() == handle);
}

TEST_CASE("enumerations and descriptions print and compare") {
  const rml_tensor_info info{RML_DTYPE_FLOAT16, RML_LAYOUT_HWC, {4, 5, 3, 9}};
  CHECK((std::ostringstream() << info << ' ' << RML_OP_UNSQUEEZE << ' ' << RML_ERROR_BAD_MODEL
                              << ' ' << static_cast<rml_dtype>(7))
            .str() == "FLOAT16 HWC [4, 5, 3] UNSQUEEZE ERROR_BAD_MODEL 7");
  CHECK(info == rml_tensor_info{RML_DTYPE_FLOAT16, RML_LAYOUT_HWC, {4, 5, 3}});
  CHECK(info != rml_tensor_info{RML_DTYPE_FLOAT16, RML_LAYOUT_CHW, {4, 5, 3}});
}

}  // namespace
}  // namespace radeonml::testing
