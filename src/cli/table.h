#pragma once

#include <string>
#include <vector>

namespace radeonml::cli {

/// A table that is Markdown, and lines up as plain text too.
struct Table {
  using Row = std::vector<std::string>;

  Row head;
  std::vector<Row> rows;  ///< Each is as long as the head.

  /// The last column is left ragged, so it is the one for long texts.
  std::string Text() const;
};

}  // namespace radeonml::cli
