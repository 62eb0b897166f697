#include <nlohmann/json.hpp>

#include "import/support.h"

namespace radeonml::import {
namespace {

TEST_CASE("a report shows each fault with its path, its inputs and a hint") {
  const Result result = LoadSyntax(R"((float[N,40] a, float[N,41] b, bool c) => (float[N,?] y) {
      [act] r = Relu(a)
      [join] s = Add(r, b)
      [pick] y = If(c) <
          then_branch = t () => (float[N,?] p) { p = LeakyRelu<alhpa = 0.5>(s) },
          else_branch = e () => (float[N,?] q) { q = Neg(s) }> })");
  CHECK(result.report.ToText() == R"(model in memory: 2 errors

error: node 1 "join" (Add, opset 18): inputs do not broadcast
  A  "r"  float32[N, 40]   from node 0 "act" (Relu)
  B  "b"  float32[N, 41]   an input of the graph
  axis 1 is 40 against 41

error: node 2 "pick" (If) > then_branch > node 0 making "p" (LeakyRelu, opset 18): unknown attribute "alhpa"
  X  "s"  unknown   from node 1 "join" (Add)
  did you mean "alpha"?
)");
  const auto json = nlohmann::json::parse(result.report.ToJson());
  CHECK(json["errors"] == 2);
  CHECK(json["entries"][1]["code"] == "unknown-attribute");
  CHECK(json["entries"][1]["node"]["scope"] == "then_branch");
  CHECK(json["entries"][1]["node"]["parent"]["name"] == "pick");
}

TEST_CASE("control characters and broken UTF-8 from a model never reach a report") {
  const Result result =
      LoadProtoText(R"(graph { node { name: "\033[2J\n\377\"é" op_type: "A\rB" output: "y" } })");
  CheckOneEntry(result, "unknown-operator", R"("\x1b[2J\x0a\xff\"é" (A\x0dB, opset 18))");
  const auto json = nlohmann::json::parse(result.report.ToJson());
  CHECK(json["entries"][0]["node"]["name"] == "\033[2J\n\uFFFD\"é");
}

TEST_CASE("a fault of the model outranks something not implemented") {
  const std::string head = "(float[2] x) => (float[2] y) { y = Erf(x) ";
  CHECK(LoadSyntax(head + "}", Without({"Erf"})).report.FailureStatus() == Status::kNotImplemented);
  const Result both = LoadSyntax(head + "z = Not(y) }", Without({"Erf"}));
  CHECK(Codes(both) == "unimplemented-operator type-mismatch");
  CHECK(both.report.FailureStatus() == Status::kBadModel);
}

TEST_CASE("a file that is no model is named, with what it is") {
  const ScratchFolder root;
  const auto load = [&](std::string_view bytes) {
    return LoadFile(root.Write("net.onnx", bytes), Without());
  };
  const Result missing = LoadFile(root.path() / "absent.onnx", Without());
  CheckOneEntry(missing, "unreadable-file",
                "absent.onnx: 1 error\n\nerror: the file does not exist");
  CHECK(missing.report.FailureStatus() == Status::kFileNotFound);
  CheckOneEntry(LoadFile(root.path(), Without()), "unreadable-file", "a folder");
  CheckOneEntry(load(""), "not-onnx", "empty");
  CheckOneEntry(load("\n\x10\n\x01x\x12\x0bPlaceholder"), "tensorflow-graph", "convert it to ONNX");
  CheckOneEntry(load("<html></html>"), "not-onnx", "not an ONNX model");
  CheckOneEntry(load("version https://git-lfs.github.com/spec/v1\n"), "not-onnx",
                "Git LFS pointer");
  CheckOneEntry(LoadProtoText("\ngrahp {}"), "not-onnx", "line 2");
  const std::string whole = Serialize("graph { name: 'long enough to cut' }");
  CheckOneEntry(load(whole.substr(0, 10)), "damaged-file", "truncated");
}

}  // namespace
}  // namespace radeonml::import
