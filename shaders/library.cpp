#include "shaders/library.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "base/error.h"
#include "shaders/shaders.h"

namespace radeonml::shaders {
namespace {

using Pieces = std::vector<std::string_view>;
using Library = std::map<std::string, std::string, std::less<>>;

/// The longest runs of characters that `belongs` accepts.
template <typename Predicate>
Pieces Runs(std::string_view text, Predicate belongs) {
  Pieces runs;
  for (auto at = text.begin(); (at = std::find_if(at, text.end(), belongs)) != text.end();) {
    const auto end = std::find_if_not(at, text.end(), belongs);
    runs.emplace_back(at, end);
    at = end;
  }
  return runs;
}

Pieces Split(std::string_view text, char separator) {
  return Runs(text, [separator](char c) { return c != separator; });
}

/// The words that could name a definition.
Pieces Names(std::string_view text) {
  Pieces words = Runs(text, [](char c) {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  });
  std::erase_if(words, [](std::string_view word) { return word.find('_') == word.npos; });
  return words;
}

std::string Substitute(std::string text, const Pieces& variables, const Pieces& values) {
  Expect(variables.size() == values.size(), "a value for each variable of an @for");
  for (size_t i = 0; i < variables.size(); ++i) {
    const std::string mark = fmt::format("${}", variables[i]);
    for (size_t at = 0; (at = text.find(mark, at)) != text.npos;) {
      text.replace(at, mark.size(), values[i]);
    }
  }
  return text;
}

/// Drops the comments and unrolls each `@for`.
std::string Expand(std::string_view file) {
  std::string expanded;
  std::string block;
  Pieces loop;  // "@for", the variables, "in", the tuples.
  for (std::string_view line : Split(file, '\n')) {
    line = line.substr(0, line.find("//"));
    line = line.substr(0, line.find_last_not_of(" \r") + 1);
    if (line.starts_with("@for")) {
      loop = Split(line, ' ');
      block.clear();
    } else if (line == "@end") {
      for (size_t i = 3; i < loop.size(); ++i) {
        expanded += Substitute(block, Split(loop[1], ','), Split(loop[i], ','));
      }
      loop.clear();
    } else {
      (loop.empty() ? expanded : block).append(line).push_back('\n');
    }
  }
  return expanded;
}

std::string NameDefinedBy(std::string_view first_line) {
  const Pieces declarator = Names(first_line.substr(0, first_line.find_first_of("({=")));
  return std::string(declarator.empty() ? Names(first_line).at(0) : declarator.back());
}

void AddDefinitions(std::string_view text, Library& library) {
  std::string* definition = nullptr;
  for (const std::string_view line : Split(text, '\n')) {
    if (line[0] != ' ' && line[0] != '}') {
      const auto [entry, is_new] = library.try_emplace(NameDefinedBy(line));
      Expect(is_new, "one definition of each name in the maths library");
      definition = &entry->second;
    }
    Expect(definition != nullptr, "a definition to start a file of the maths library");
    definition->append(line).push_back('\n');
  }
}

Library ReadLibrary() {
  Library library;
  for (const File& file : Files()) {
    if (file.name.starts_with("maths/")) AddDefinitions(Expand(file.text), library);
  }
  return library;
}

void AppendNeeds(std::string_view text, const Library& library, std::set<std::string_view>& seen,
                 std::string& out) {
  for (const std::string_view name : Names(text)) {
    const auto entry = library.find(name);
    if (entry == library.end() || !seen.insert(name).second) continue;
    AppendNeeds(entry->second, library, seen, out);
    out += entry->second;
  }
}

}  // namespace

std::string LibraryFor(std::string_view kernel_text) {
  static const Library kLibrary = ReadLibrary();
  std::set<std::string_view> seen;
  std::string definitions;
  AppendNeeds(kernel_text, kLibrary, seen, definitions);
  return definitions;
}

}  // namespace radeonml::shaders
