// A misspelt name in a table or a comparison matches no node, and so would go unnoticed.
#include <doctest/doctest.h>
#include <onnx/defs/schema.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <set>
#include <string>

#include "graph/conditions/table.h"
#include "graph/contrib/definition.h"

namespace radeonml::graph {
namespace {

using Names = std::set<std::string, std::less<>>;

/// The operators of libonnx, each with the attributes that any of its versions has.
std::map<std::string, Names, std::less<>> StandardOperators() {
  std::map<std::string, Names, std::less<>> all;
  for (const onnx::OpSchema& schema : onnx::OpSchemaRegistry::get_all_schemas_with_history()) {
    Names& attributes = all[schema.Name()];
    for (const auto& [name, formal] : schema.attributes()) attributes.insert(name);
  }
  return all;
}

/// Each operator alone and, outside ai.onnx, also as the registry of lowerings spells it.
Names KnownOperators() {
  Names known = {"nonstandard:CorrectAtan2",
                 "radeonml:Connection",
                 "radeonml:LazyWhere",
                 "radeonml:RequireFinite",
                 "radeonml:Stored",
                 "CorrectAtan2",
                 "Connection",
                 "Custom",
                 "radeonml:Custom",
                 "RequireFinite"};
  for (const onnx::OpSchema& schema : onnx::OpSchemaRegistry::get_all_schemas()) {
    known.insert({schema.Name(), schema.domain() + ":" + schema.Name()});
  }
  for (const contrib::Definition& each : contrib::Definitions()) {
    known.insert({std::string(each.op), fmt::format("{}:{}", each.domain, each.op)});
  }
  return known;
}

/// The words of each string literal that holds only names in CamelCase, with or without a domain.
Names NamesIn(const std::filesystem::path& source) {
  static const std::regex kNames(R"((([a-z.]+:)?[A-Z]\w*[a-z]\w*( |$))([A-Z]\w*( |$))*)");
  Names names;
  std::ifstream file(source);
  for (std::string line; std::getline(file, line);) {
    const std::string code = line.substr(0, line.find("//"));
    const std::vector<std::string_view> pieces = SplitAt(code, '"');
    for (size_t i = 1; i < pieces.size(); i += 2) {
      if (!std::regex_match(pieces[i].begin(), pieces[i].end(), kNames)) continue;
      for (const std::string_view word : SplitAt(pieces[i], ' ')) names.emplace(word);
    }
  }
  names.erase("");
  return names;
}

TEST_CASE("each row of conditions is the only one of an operator, and names its attributes") {
  const auto standard = StandardOperators();
  Names seen;
  for (const conditions::Row& row : conditions::AllRows()) {
    for (const std::string_view op : row.ops) {
      CAPTURE(std::string(op));
      CHECK(seen.emplace(op).second);
      const auto found = standard.find(op);
      REQUIRE(found != standard.end());
      const auto check_attribute = [&](const auto& condition) {
        if constexpr (requires { condition.attribute; }) {
          const std::string name(condition.attribute);
          CHECK_MESSAGE(found->second.contains(name), name);
        }
      };
      for (const conditions::Condition& each : row.conditions) std::visit(check_attribute, each);
    }
  }
}

TEST_CASE("an operator of ONNX Runtime borrows only from an operator that exists") {
  const auto standard = StandardOperators();
  for (const contrib::Definition& each : contrib::Definitions()) {
    CHECK_MESSAGE((each.standard.empty() || standard.contains(each.standard)),
                  std::string(each.op));
  }
}

TEST_CASE("each operator that a check, a repair or a lowering names exists") {
  const Names known = KnownOperators();
  const Names not_operators = {"None"};
  Names all;
  for (const char* folder : {"frontend", "graph", "ops"}) {
    const std::filesystem::path root = std::filesystem::path(RML_SOURCE_DIR) / "src" / folder;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
      const std::filesystem::path& source = entry.path();
      // TensorFlow has names of its own, and the signatures of files are no names.
      if (source.parent_path().filename() == "tensorflow" || source.stem() == "files") continue;
      if (source.extension() != ".cpp" && source.extension() != ".h") continue;
      CAPTURE(source.string());
      for (const std::string& name : NamesIn(source)) {
        CHECK_MESSAGE((known.contains(name) || not_operators.contains(name)), name);
        all.insert(name);
      }
    }
  }
  CHECK(all.contains("ai.onnx.ml:ZipMap"));
  CHECK(all.contains("Unsqueeze"));
}

}  // namespace
}  // namespace radeonml::graph
