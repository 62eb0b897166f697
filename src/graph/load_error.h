// The kinds of load error, and the exception that carries one to the report. docs/errors.md lists
// them.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "graph/report.h"

namespace radeonml::graph {

constexpr size_t kMaxRank = 64;
/// The depth of subgraphs and calls of functions, counted together.
constexpr int kMaxNesting = 64;
/// After inlining.
constexpr int64_t kMaxNodes = 2'000'000;
/// The limit on a model's sparse tensors once dense, and on the elements that a TensorFlow graph's
/// constants repeat. No other tensor can be larger than the files that store it.
constexpr size_t kMaxSparseBytes = size_t{1} << 30U;

struct Code {
  std::string_view name;
  Status status = Status::kBadModel;
  std::string_view attribute;
  std::optional<size_t> input;

  /// The same kind of error, which lies in one part of a node.
  Code OfAttribute(std::string_view which) const { return {name, status, which}; }
  Code OfInput(size_t which) const { return {name, status, {}, which}; }
};

namespace codes {
constexpr Code kUnreadableFile{"unreadable-file", Status::kFileNotFound};
constexpr Code kNotOnnx{"not-onnx"};
constexpr Code kDamagedFile{"damaged-file"};
constexpr Code kBadTensor{"bad-tensor"};
constexpr Code kExternalData{"external-data"};
constexpr Code kBadType{"bad-type"};
constexpr Code kDuplicateName{"duplicate-name"};
constexpr Code kUndefinedName{"undefined-name"};
constexpr Code kCycle{"cycle"};
constexpr Code kMissingOpset{"missing-opset"};
constexpr Code kUnknownOperator{"unknown-operator"};
constexpr Code kUnknownAttribute{"unknown-attribute"};
constexpr Code kMissingAttribute{"missing-attribute"};
constexpr Code kAttributeType{"attribute-type"};
constexpr Code kAttributeValue{"attribute-value"};
constexpr Code kArity{"arity"};
constexpr Code kTypeMismatch{"type-mismatch"};
constexpr Code kShapeMismatch{"shape-mismatch"};
constexpr Code kRecursiveFunction{"recursive-function"};
constexpr Code kLimit{"limit"};
constexpr Code kOutOfMemory{"out-of-memory", Status::kOutOfMemory};
constexpr Code kNotFrozen{"not-frozen"};
constexpr Code kNewerOpset{"newer-opset", Status::kNotImplemented};
constexpr Code kCustomOperator{"custom-operator", Status::kNotImplemented};
constexpr Code kRefusedByApplication{"refused-by-application"};
constexpr Code kUnimplementedOperator{"unimplemented-operator", Status::kNotImplemented};
constexpr Code kUnimplementedType{"unimplemented-type", Status::kNotImplemented};
constexpr Code kPlaceholderDimension{"placeholder-dimension"};
constexpr Code kEmptyScalesType{"empty-scales-type"};
constexpr Code kResizeChannels{"resize-channels"};
constexpr Code kKernelShape{"kernel-shape"};
constexpr Code kOutputShape{"output-shape"};
constexpr Code kUnimportedDomain{"unimported-domain"};
constexpr Code kRepeatedImport{"repeated-import"};
constexpr Code kRepeatedDefinition{"repeated-definition"};
constexpr Code kNonstandardOperator{"nonstandard-operator"};
constexpr Code kAttributeSpelling{"attribute-spelling"};
constexpr Code kEmptyConcatInput{"empty-concat-input"};
constexpr Code kSignalRank{"signal-rank"};
}  // namespace codes

class LoadError : public Error {
 public:
  LoadError(const Code& code, const std::string& message, std::vector<std::string> hints = {})
      : Error(code.status, message),
        entry_{.status = code.status,
               .code = std::string(code.name),
               .message = message,
               .attribute = std::string(code.attribute),
               .input = code.input,
               .hints = std::move(hints)} {
    entry_.pattern = fmt::format("{} {} {}", code.name, message, fmt::join(entry_.hints, " "));
  }

  bool Is(const Code& code) const { return entry_.code == code.name; }
  const std::vector<std::string>& hints() const { return entry_.hints; }

  /// The same error, with `subject` in front of its message.
  LoadError Within(std::string_view subject) const {
    Entry entry = entry_;
    entry.message = fmt::format("{}: {}", subject, what());
    return LoadError(std::move(entry));
  }
  LoadError OfAttribute(const std::string& name) const {
    LoadError error = *this;
    error.entry_.attribute = name;
    return error;
  }
  /// The same error, which the report folds with all others of its code and `cause`.
  LoadError CausedBy(std::string_view cause) const {
    LoadError error = *this;
    error.entry_.pattern = fmt::format("{} {}", entry_.code, cause);
    return error;
  }

  Entry ToEntry(std::shared_ptr<const Location> location = nullptr,
                std::vector<InputRecord> inputs = {}) const {
    Entry entry = entry_;
    entry.location = std::move(location);
    entry.inputs = std::move(inputs);
    return entry;
  }

 private:
  explicit LoadError(Entry entry) : Error(entry.status, entry.message), entry_(std::move(entry)) {}

  Entry entry_;
};

template <typename... Args>
[[noreturn]] void Reject(const Code& code, fmt::format_string<Args...> format, Args&&... args) {
  throw LoadError(code, fmt::format(format, std::forward<Args>(args)...));
}

inline void CheckRankLimit(int64_t rank) {
  if (std::cmp_less_equal(rank, kMaxRank)) return;
  Reject(codes::kLimit, "rank {} is above the limit of {}", rank, kMaxRank);
}

}  // namespace radeonml::graph
