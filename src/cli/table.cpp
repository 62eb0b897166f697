#include "cli/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstddef>

namespace radeonml::cli {
namespace {

std::string Escaped(const std::string& cell) {
  std::string text;
  for (const char c : cell) {
    if (c == '|') text += '\\';
    text += c == '\n' ? ' ' : c;
  }
  return text;
}

std::string Line(const Table::Row& row, const std::vector<size_t>& widths) {
  std::string line;
  for (size_t i = 0; i < row.size(); ++i) {
    const std::string cell = Escaped(row[i]);
    const bool is_number = std::isdigit(static_cast<unsigned char>(cell[0])) != 0;
    line += is_number ? fmt::format("| {:>{}} ", cell, widths[i])
                      : fmt::format("| {:<{}} ", cell, widths[i]);
  }
  return line + "|\n";
}

}  // namespace

std::string Table::Text() const {
  std::vector<size_t> widths;
  Row rule;
  for (size_t i = 0; i < head.size(); ++i) {
    size_t width = head[i].size();
    if (i + 1 < head.size()) {
      for (const Row& row : rows) width = std::max(width, row[i].size());
    }
    widths.push_back(width);
    rule.emplace_back(width, '-');
  }
  std::string text = Line(head, widths) + Line(rule, widths);
  for (const Row& row : rows) text += Line(row, widths);
  return text;
}

}  // namespace radeonml::cli
