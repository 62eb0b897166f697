#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "import/graph.h"

namespace radeonml::import {

enum class Severity : uint8_t { kWarning, kError };

/// One fault of a model.
struct Entry {
  Severity severity = Severity::kError;
  /// What a load that fails on this entry returns: `kBadModel`, `kNotImplemented`, `kFileNotFound`.
  Status status = Status::kBadModel;
  std::string code;                          ///< The kind of fault, such as "unknown-attribute".
  std::shared_ptr<const Location> location;  ///< Null for a fault of the file or of a whole graph.
  std::string message;                       ///< The cause, in one line.
  std::vector<std::string> details;          ///< Further lines: the inputs, a hint.
};

/// All that one load found.
struct Report {
  std::string source;  ///< The file's name.
  std::vector<Entry> entries;

  int Count(Severity severity) const;
  /// The status of a failed load. A fault of the model outranks something not implemented.
  Status FailureStatus() const;
  std::string ToText() const;
  std::string ToJson() const;
};

}  // namespace radeonml::import
