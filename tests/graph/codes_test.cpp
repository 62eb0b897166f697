#include <fstream>
#include <map>
#include <regex>
#include <set>
#include <sstream>
#include <string>

#include "frontend/support.h"
#include "graph/custom_operator.h"

namespace radeonml::graph {
namespace {

using namespace frontend;

std::set<std::string> CodesIn(const std::string& file, const char* pattern) {
  std::ostringstream stream;
  stream << std::ifstream(RML_SOURCE_DIR "/" + file).rdbuf();
  const std::string text = stream.str();
  const std::regex expression(pattern);
  return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

Result LoadNodes(const std::string& nodes, const Options& options = Without(), int opset = 18) {
  return LoadSyntax("(float[2] x, float[3] other, float[1,2,4,4] image) => (y) " + nodes, options,
                    opset);
}

Result LoadTensor(const std::string& fields) {
  return LoadProtoText("graph { output { name: 'w' } initializer { name: 'w' " + fields + " } }");
}

struct Refusing : CustomOperator {
  std::vector<Type> Infer(const Node&, std::span<const Type>, size_t) const override {
    Fail(Status::kBadModel, "it needs an image");
  }
  std::vector<HostTensor> Compute(const Node&, std::span<const std::optional<HostTensor>>,
                                  std::span<const Type>) const override {
    return {};
  }
};

TEST_CASE("the manual lists each code, and each can be triggered") {
  const ScratchFolder folder;
  const auto load = [&](std::string_view bytes) {
    return LoadFile(folder.Write("m", bytes), Without());
  };
  Options without_types = Without();
  without_types.supports_type = [](const Type& type) { return type.dtype != DType::kBool; };
  Options with_warp = Without();
  with_warp.operators[{"local", "Warp"}] = std::make_shared<Refusing>();
  Options without_memory;
  without_memory.has_lowering = [](auto, auto) -> bool { throw std::bad_alloc(); };

  const std::map<std::string, Result> triggers = {
      {"unreadable-file", LoadFile(folder.path(), Without())},
      {"not-onnx", load("<html>")},
      {"damaged-file", load("\x08\x08:\x7f")},
      {"not-frozen", load("node { name: 'w' op: 'VariableV2' }")},
      {"missing-opset", load("\x08\x08:\x02\x12" + std::string(1, '\0'))},
      {"bad-tensor", LoadTensor("data_type: 1 dims: 2 float_data: 1")},
      {"external-data", LoadTensor("data_type: 1 data_location: EXTERNAL")},
      {"bad-type", LoadProtoText("graph { input { name: 'x' } }")},
      {"duplicate-name", LoadNodes("{ y = Neg(x)  y = Abs(x) }")},
      {"undefined-name", LoadNodes("{ y = Neg(lost) }")},
      {"cycle", LoadNodes("{ y = Neg(y) }")},
      {"unknown-operator", LoadNodes("{ y = Sharpen(x) }")},
      {"unknown-attribute", LoadNodes("{ y = Neg<by = 1>(x) }")},
      {"missing-attribute", LoadNodes("{ y = Concat(x) }")},
      {"attribute-type", LoadNodes("{ y = Elu<alpha = \"one\">(x) }")},
      {"attribute-value", LoadNodes("{ y = Mod<fmod = 2>(x, x) }")},
      {"arity", LoadNodes("{ y = Add(x) }")},
      {"type-mismatch", LoadNodes("{ y = Not(x) }")},
      {"shape-mismatch", LoadNodes("{ y = Add(x, other) }")},
      {"recursive-function", LoadNodes(R"({ y = local.f(x) }
          <domain: "local", opset_import: ["local" : 1]> f (a) => (b) { b = local.f(a) })")},
      {"limit", LoadSyntax("(int64[65] shape) => (y) { y = ConstantOfShape(shape) }")},
      {"out-of-memory", LoadNodes("{ y = Neg(x) }", without_memory)},
      {"newer-opset", LoadNodes("{ y = Neg(x) }", Without(), 99)},
      {"custom-operator", LoadNodes("{ y = local.Warp(x) }")},
      {"refused-by-application", LoadNodes("{ y = local.Warp(x) }", with_warp)},
      {"unimplemented-operator", LoadNodes("{ y = Neg(x) }", Without({"Neg"}))},
      {"unimplemented-type", LoadNodes("{ y = IsNaN(x) }", without_types)},
      {"placeholder-dimension", LoadSyntax("(float[None] x) => (y) { y = Neg(x) }")},
      {"empty-scales-type", LoadNodes(R"(<int64[0] none = {}, int64[1] sizes = {4}> {
          y = Resize(x, , none, sizes) })")},
      {"resize-channels", LoadSyntax(R"((float[1,2,4,4] x, float[1,3,8,8] skip, float[5,2,1,1] w)
          => (y) { sizes = Shape(skip)  up = Resize(x, , , sizes)  y = Conv(up, w) })")},
      {"kernel-shape", LoadNodes("{ y = Conv<kernel_shape = [3, 3]>(image, image) }")},
      {"output-shape", LoadSyntax("(float[2] x) => (float[3] y) { y = Neg(x) }")},
      {"unimported-domain", LoadNodes("{ y = ai.onnx.ml.Binarizer(x) }")},
      {"repeated-import", LoadProtoText("opset_import { version: 17 } graph {}")},
      {"repeated-definition", LoadNodes("<float w = {1}, float w = {1}> { y = Add(x, w) }")},
      {"nonstandard-operator", LoadNodes("{ y = Affine(x) }")},
      {"attribute-spelling", LoadNodes("{ y = Conv<auto_pad = \"\">(image, image) }")},
      {"empty-concat-input", LoadNodes("<float[0,0] e = {}> { y = Concat<axis = 0>(x, e) }")},
      {"signal-rank", LoadSyntax("(float[1,8] x, int64 n) => (y) { y = STFT(x, n, , n) }")}};
  std::set<std::string> triggered;
  for (const auto& [code, result] : triggers) {
    CHECK(Codes(result) == code);
    triggered.insert(code);
  }
  CHECK(triggered == CodesIn("src/graph/load_error.h", R"re(constexpr Code k\w+\{"([a-z-]+)")re"));
  CHECK(triggered ==
        CodesIn("docs/errors.md", R"(\n\| `([a-z-]+)` \| (?:[a-z ]+ \||[A-Z][^|]*\| [A-Z]))"));
}

}  // namespace
}  // namespace radeonml::graph
