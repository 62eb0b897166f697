#include <algorithm>
#include <fstream>

#include "frontend/onnx/proto/external_data.h"
#include "frontend/onnx/proto/value_file.h"
#include "frontend/support.h"

namespace radeonml::frontend {
namespace {

namespace fs = std::filesystem;

std::string Hex(const HostTensor& tensor) {
  std::string text;
  for (const std::byte byte : tensor.bytes()) text += fmt::format("{:02x}", static_cast<int>(byte));
  return text;
}

std::string DenseModel(const std::string& fields) {
  return "graph { initializer { name: 'w' " + fields + " } output { name: 'w' } }";
}

Result LoadSparse(const std::string& values, const std::string& indices, const std::string& dims) {
  return LoadProtoText("graph { sparse_initializer { values { name: 'w' " + values +
                       " } indices { data_type: 7 " + indices + " } dims: " + dims +
                       " } output { name: 'w' } }");
}

HostTensor Weights(const Result& result) { return *Named(Loaded(result), "w").constant; }

std::string ExternalModel(const std::string& location, const std::string& offset = "0",
                          int64_t size = 3) {
  return Serialize(
      DenseModel(fmt::format("data_type: 2 dims: {} data_location: EXTERNAL "
                             "external_data {{ key: 'location' value: '{}' }} external_data {{ "
                             "key: 'offset' value: '{}' }}",
                             size, location, offset)));
}

TEST_CASE("each element type is read from its typed field") {
  const std::vector<std::tuple<std::vector<int>, std::string, std::string>> cases = {
      {{1}, "dims: 2 float_data: [1, -2]", "0000803f000000c0"},
      {{14}, "float_data: [1, -2]", "0000803f000000c0"},
      {{11}, "double_data: 1", "000000000000f03f"},
      {{15}, "double_data: [1, 2]", "000000000000f03f0000000000000040"},
      {{7}, "int64_data: -2", "feffffffffffffff"},
      {{13}, "uint64_data: 18446744073709551614", "feffffffffffffff"},
      {{12}, "dims: 2 uint64_data: [4294967295, 1]", "ffffffff01000000"},
      {{6}, "int32_data: -2", "feffffff"},
      {{5}, "dims: 2 int32_data: [-2, 1]", "feff0100"},
      {{4, 10, 16}, "dims: 2 int32_data: [15360, 1]", "003c0100"},
      {{3}, "dims: 2 int32_data: [-2, 1]", "fe01"},
      {{2, 9, 17, 18, 19, 20, 24}, "dims: 2 int32_data: [1, 0]", "0100"},
      {{21, 22, 23}, "dims: 3 int32_data: [33, 3]", "2103"},
      {{25, 26}, "dims: 5 int32_data: [228, 1]", "e401"},
      {{5}, "dims: 2 raw_data: 'abcd'", "61626364"},
      {{1}, "dims: [4, 0]", ""}};
  for (const auto& [types, fields, bytes] : cases) {
    for (const int type : types) {
      const HostTensor tensor =
          Weights(LoadProtoText(DenseModel(fmt::format("data_type: {} {}", type, fields))));
      CHECK(static_cast<int>(tensor.dtype()) == type);
      CHECK(Hex(tensor) == bytes);
    }
  }
  const Result strings = LoadProtoText(DenseModel("data_type: 8 dims: 2 string_data: ['a', 'bc']"));
  CHECK(Weights(strings).strings()[1] == "bc");
}

TEST_CASE("a tensor whose data does not fit its shape is refused before it is allocated") {
  for (const auto& [fields, words] : std::vector<std::pair<std::string, std::string>>{
           {"data_type: 1 dims: 3 raw_data: 'abcd'", "needs 12 bytes, but has 4"},
           {"data_type: 10 dims: 1000000000000 int32_data: 1", "stored values, but has 1"},
           {"data_type: 8 dims: 1000000000000", "strings, but has 0"},
           {"data_type: 1 dims: [4294967296, 4294967296]", "does not fit in 63 bits"},
           {"data_type: 1 dims: -1", "negative dimension"},
           {"data_type: 99", "99 is not an element type"}}) {
    CheckOneEntry(LoadProtoText(DenseModel(fields)), "bad-tensor", words);
  }
}

TEST_CASE("an initializer that nothing reads is ignored, even a broken one") {
  CHECK(Codes(LoadProtoText("graph { initializer { name: 'w' data_type: 1 dims: 3 } }")).empty());
}

TEST_CASE("a sparse tensor is made dense, from positions or from coordinates") {
  const std::string values = "data_type: 2 dims: 2 int32_data: [7, 9]";
  const std::string positions = "dims: 2 int64_data: [1, 5]";
  CHECK(Hex(Weights(LoadSparse(values, positions, "[2, 3]"))) == "000700000009");
  CHECK(Hex(Weights(LoadSparse(values, "dims: [2, 2] int64_data: [0, 1, 1, 2]", "[2, 3]"))) ==
        "000700000009");
  CHECK(Hex(Weights(LoadSparse("data_type: 21 dims: 2 int32_data: 151", positions, "6"))) ==
        "700090");
  CheckOneEntry(LoadSparse(values, positions, "5"), "bad-tensor", "index 5 is outside uint8[5]");
  CheckOneEntry(LoadSparse(values, positions, "1000000000000"), "limit", "once it is dense");
}

TEST_CASE("a Constant node gives a constant in each of its forms, and no node") {
  const CheckedModel model = Loaded(LoadSyntax(R"(() => (float a) {
      a = Constant<value_float = 1.5>()      b = Constant<value_floats = [1.0, 2.0]>()
      c = Constant<value_int = -3>()         d = Constant<value_ints = [4, 5, 6]>()
      e = Constant<value_string = "s">()     f = Constant<value_strings = ["t", "u"]>()
      g = Constant<value = int8[1] {7}>() })"));
  CHECK(model.graph.nodes.empty());
  CHECK(Named(model, "a").constant->ToFloats() == std::vector{1.5});
  CHECK(Named(model, "b").constant->ToFloats() == std::vector{1.0, 2.0});
  CHECK(TypeNamed(model, "c") == "int64[]");
  CHECK(Named(model, "d").constant->ToInts() == Dims{4, 5, 6});
  CHECK(TypeNamed(model, "e") == "string[]");
  CHECK(Named(model, "f").constant->strings()[1] == "u");
  CHECK(Hex(*Named(model, "g").constant) == "07");
}

TEST_CASE("external data is read from its offset, and only from inside the model's folder") {
  const ScratchFolder root;
  root.Write("model/sub/data", "..abc");
  const fs::path outside = root.Write("outside", "abc");
  fs::create_symlink(outside, root.path() / "model/link");
  const auto load = [&](const std::string& location, const std::string& offset = "0") {
    return LoadFile(root.Write("model/model.onnx", ExternalModel(location, offset)), Without());
  };
  CHECK(Hex(Weights(load("sub/data", "2"))) == "616263");
  CheckOneEntry(load("sub/data", "3"), "external-data",
                "has 5 bytes, but 3 are needed from offset 3");
  CheckOneEntry(load("sub/data", "-1"), "external-data", "not a number of bytes");
  CheckOneEntry(load("sub"), "external-data", "a folder");
  CheckOneEntry(load("sub/../../outside"), "external-data", "not inside the model's folder");
  CheckOneEntry(load(outside.string()), "external-data", "not inside the model's folder");
  CheckOneEntry(load("link"), "external-data", "a link that leaves");
}

TEST_CASE("a check reads no external weights, and a load refuses more than the host has room for") {
  constexpr int64_t kSize = int64_t{1} << 42;
  const ScratchFolder root;
  fs::resize_file(root.Write("data", ""), kSize);  // It is all holes.
  const fs::path model = root.Write("model.onnx", ExternalModel("data", "0", kSize));
  CHECK(CheckFile(model, Without()).entries().empty());
  CheckOneEntry(LoadFile(model, Without()), "out-of-memory", "larger than the host's");
}

TEST_CASE("external data is read from beyond 4 GiB") {
  constexpr int64_t kOffset = (int64_t{1} << 32) + 5;
  const ScratchFolder root;
  std::ofstream(root.path() / "data", std::ios::binary).seekp(kOffset - 1) << ".abc.";
  const fs::path model = root.Write("model.onnx", ExternalModel("data", std::to_string(kOffset)));
  CHECK(Hex(Weights(LoadFile(model, Without()))) == "616263");
}

TEST_CASE("a loaded model keeps its weights, whatever becomes of their file") {
  constexpr int64_t kSize = 1 << 20;
  const ScratchFolder root;
  const fs::path data = root.Write("data", std::string(kSize, 'a'));
  const Result loaded =
      LoadFile(root.Write("model.onnx", ExternalModel("data", "0", kSize)), Without());
  SUBCASE("overwritten") { root.Write("data", std::string(kSize, 'b')); }
  SUBCASE("truncated") { fs::resize_file(data, 0); }
  SUBCASE("deleted") { fs::remove(data); }
  CHECK(std::ranges::count(Weights(loaded).bytes(), std::byte{'a'}) == kSize);
}

TEST_CASE("external data that is written to during a load is refused") {
  const ScratchFolder root;
  const fs::path data = root.Write("data", "abc");
  ExternalData external(root.Write("model.onnx", ""));
  external.Find("data", 0, DType::kUInt8, {3});
  fs::last_write_time(data, fs::last_write_time(data) + std::chrono::seconds(2));
  CHECK_THROWS_WITH(external.ReadAll(), doctest::Contains("\"data\": it was written to while"));
}

TEST_CASE("tied weights share one copy of their external data") {
  const ScratchFolder root;
  root.Write("data", "abcdef");
  ExternalData external(root.Write("model.onnx", ""));
  const HostTensor first = external.Find("data", 0, DType::kUInt8, {2, 3});
  const HostTensor second = external.Find("./data", 0, DType::kUInt8, {3, 2});
  CHECK(second.dims() == Dims{3, 2});
  CHECK(first.bytes().data() == second.bytes().data());
}

TEST_CASE("external data is found through the links of a Hugging Face cache") {
  const ScratchFolder root;
  root.Write("blobs/1", ExternalModel("model.data"));
  root.Write("blobs/2", "abc");
  const fs::path snapshot = root.path() / "snapshots/main";
  fs::create_directories(snapshot);
  fs::create_symlink("../../blobs/1", snapshot / "model.onnx");
  fs::create_symlink("../../blobs/2", snapshot / "model.data");
  CHECK(Hex(Weights(LoadFile(snapshot / "model.onnx", Without()))) == "616263");
}

TEST_CASE("a model in memory cannot have external data") {
  const std::string bytes = ExternalModel("data");
  CheckOneEntry(LoadBuffer(std::as_bytes(std::span(bytes)), Format::kOnnx, Without()),
                "external-data", "has no folder");
}

TEST_CASE("a tensor file keeps name, shape and elements, and a bad one is named") {
  const ScratchFolder root;
  const fs::path file = root.Write(
      "t.pb", EncodeValue("x", {}, HostTensor::FromInts(DType::kInt16, {1, 2}, Dims{-2, 1})));
  const HostValue read = ReadValueFile(file, {});
  CHECK(ReadValueName(file) == "x");
  CHECK(read.tensor().dims() == Dims{1, 2});
  CHECK(Hex(read.tensor()) == "feff0100");
  CHECK_THROWS_WITH(ReadValueFile(root.Write("bad.pb", "text"), {}),
                    doctest::Contains("bad.pb: it is not an ONNX tensor"));
}

}  // namespace
}  // namespace radeonml::frontend
