// The kinds of fault, and the exception that carries one to the report. docs/errors.md lists them.
#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "import/report.h"

namespace radeonml::import {

constexpr size_t kMaxRank = 64;
/// Subgraphs and calls of functions, counted together.
constexpr int kMaxNesting = 64;
/// After inlining.
constexpr int64_t kMaxNodes = 2'000'000;
/// With its zeros filled in. No other tensor can be larger than the files that store it.
constexpr size_t kMaxSparseBytes = size_t{1} << 30U;

struct Code {
  std::string_view name;
  Status status = Status::kBadModel;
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
constexpr Code kTensorFlowGraph{"tensorflow-graph", Status::kNotImplemented};
constexpr Code kNewerOpset{"newer-opset", Status::kNotImplemented};
constexpr Code kCustomOperator{"custom-operator", Status::kNotImplemented};
constexpr Code kUnimplementedOperator{"unimplemented-operator", Status::kNotImplemented};
constexpr Code kUnimplementedType{"unimplemented-type", Status::kNotImplemented};
constexpr Code kPlaceholderDimension{"placeholder-dimension"};
constexpr Code kEmptyScalesType{"empty-scales-type"};
constexpr Code kResizeChannels{"resize-channels"};
constexpr Code kKernelShape{"kernel-shape"};
constexpr Code kOutputShape{"output-shape"};
}  // namespace codes

class Fault : public Error {
 public:
  Fault(Code code, const std::string& message, std::vector<std::string> hints = {})
      : Error(code.status, message), code_(code), hints_(std::move(hints)) {}

  Code code() const { return code_; }
  /// The same fault, as part of `subject`.
  Fault Within(std::string_view subject) const {
    return {code_, fmt::format("{}: {}", subject, what()), hints_};
  }
  /// `details` come before the fault's own hints.
  Entry ToEntry(std::shared_ptr<const Location> location = nullptr,
                std::vector<std::string> details = {}) const {
    details.insert(details.end(), hints_.begin(), hints_.end());
    return {.status = status(),
            .code = std::string(code_.name),
            .location = std::move(location),
            .message = what(),
            .details = std::move(details)};
  }

 private:
  Code code_;
  std::vector<std::string> hints_;
};

template <typename... Args>
[[noreturn]] void Reject(Code code, fmt::format_string<Args...> format, Args&&... args) {
  throw Fault(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace radeonml::import
