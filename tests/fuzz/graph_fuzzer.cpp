// Reads bytes as operations and connections of graphs. The tables of the interface say how to fill
// in each description.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <fstream>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "fuzz/models.h"

namespace radeonml::fuzz {
namespace {

struct Field {
  std::string name;
  std::string type;
  size_t offset = 0;
};

struct Tables {
  Tables() {
    std::ifstream enum_rows(RML_SOURCE_DIR "/tests/api/abi/enums.tsv");
    std::ifstream struct_rows(RML_SOURCE_DIR "/tests/api/abi/structs.tsv");
    std::string type, text;
    for (std::getline(enum_rows, text); enum_rows >> type >> text;) {
      enum_rows >> enums[type].emplace_back();
      if (type == "rml_op_type") members[enums[type].back()] = text.substr(sizeof "RML_OP");
    }
    size_t size = 0;
    for (std::getline(struct_rows, text); struct_rows >> type >> size;) {
      Field& field = structs[type].emplace_back();
      std::getline(struct_rows >> field.name >> std::ws, field.type, '\t') >> field.offset;
    }
    members[RML_OP_CONST] = "CONSTANT";
    for (auto& [op, name] : members) std::ranges::transform(name, name.begin(), ::tolower);
  }

  std::map<std::string, std::vector<int>> enums;
  std::map<std::string, std::vector<Field>> structs;
  std::map<int, std::string> members;  ///< Of the union, for each operation.
};

class Author {
 public:
  explicit Author(std::span<const uint8_t> script) : script_(script) {}

  void Run() {
    const size_t seed = script_.size();
    cli::GraphHandle whole = Build();
    while (!script_.empty()) {
      cli::GraphHandle tail = Build();
      const std::array<std::string, 4> names = {Name(), Name(), Name(), Name()};
      const std::array from = {names[0].c_str(), names[1].c_str()};
      const std::array to = {names[2].c_str(), names[3].c_str()};
      rml_graph connected = nullptr;
      if (Succeeded(
              rmlConnectGraphs(whole, tail, Byte() % 3, from.data(), to.data(), &connected))) {
        whole = cli::GraphHandle(connected);
      }
    }
    Exercise(whole, seed);
  }

 private:
  cli::GraphHandle Build() {
    static const Tables kTables;
    auto graph = cli::GraphHandle::From(rmlCreateGraph);
    ops_.clear();
    for (int count = Byte() % 24; count > 0; --count) {
      const int any = Pick(kTables.enums.at("rml_op_type"));
      const int type = ops_.empty() ? RML_OP_PLACEHOLDER : Byte() % 3 == 1 ? RML_OP_CONST : any;
      const std::string name = std::to_string(ops_.size());
      rml_op_desc desc{static_cast<rml_op_type>(type), name.c_str()};
      for (const Field& member : kTables.structs.at("rml_op_desc")) {
        if (member.name != kTables.members.at(type)) continue;
        Fill(kTables, member, reinterpret_cast<std::byte*>(&desc));
      }
      if (type == RML_OP_CONST) FillConstant(desc.constant);
      rml_op op = nullptr;
      if (Succeeded(rmlCreateOperation(graph, &desc, &op))) ops_.push_back(op);
    }
    return graph;
  }

  void Fill(const Tables& tables, const Field& field, std::byte* owner) {
    std::byte* at = owner + field.offset;
    const auto put = [&]<typename T>(T value) {
      at = std::ranges::copy(std::as_bytes(std::span(&value, 1)), at).out;
    };
    if (tables.structs.contains(field.type)) {
      for (const Field& inner : tables.structs.at(field.type)) Fill(tables, inner, at);
    } else if (tables.enums.contains(field.type)) {
      put(Byte() == 255 ? -7 : Pick(tables.enums.at(field.type)));
    } else if (field.type == "rml_op") {
      put(Operand());
    } else if (field.type == "rml_op*") {
      std::ranges::generate(operands_, [&] { return Operand(); });
      put(operands_.data());
    } else if (field.type == "float") {
      put(Real());
    } else if (field.type == "size_t") {
      put(Byte() % operands_.size());
    } else if (field.type != "const void*") {
      for (int count = field.type.ends_with("[5]") ? 5 : 1; count > 0; --count) put(Whole());
    }
  }

  void FillConstant(rml_op_const_params& constant) {
    for (uint32_t& size : constant.tensor_info.shape) size %= 5;
    const bool is_real =
        std::bit_cast<std::array<int, 7>>(constant.tensor_info)[0] == RML_DTYPE_FLOAT32;
    for (size_t i = 0; i < elements_.size(); ++i) {
      elements_[i] = i >= 4 ? elements_[i - 4] : is_real ? std::bit_cast<int32_t>(Real()) : Whole();
    }
    constant.tensor_data = elements_.data();
  }

  rml_op Operand() { return ops_.empty() || Byte() % 8 == 7 ? nullptr : Pick(ops_); }
  std::string Name() { return Byte() % 2 == 0 ? "" : std::to_string(Byte() % 8); }
  int32_t Whole() {
    return Byte() % 16 < 15 ? Byte() % 5
                            : Pick(std::array{-1, -2, -5, 1 << 16, INT32_MAX, INT32_MIN});
  }
  float Real() { return Pick(std::array{0.F, 1.F, 2.F, 0.5F, -1.F, 1e30F, 1e-40F, INFINITY, NAN}); }
  template <typename List>
  List::value_type Pick(const List& list) {
    return list[Byte() % list.size()];
  }
  uint8_t Byte() {
    return script_.empty() ? 0 : std::exchange(script_, script_.subspan(1)).front();
  }

  std::span<const uint8_t> script_;
  std::vector<rml_op> ops_;
  std::array<rml_op, 7> operands_{};
  std::array<int32_t, 256> elements_{};
};

}  // namespace
}  // namespace radeonml::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rmlSetLoggingEnabled(RML_FALSE);
  radeonml::fuzz::Author({data, size}).Run();
  return 0;
}
