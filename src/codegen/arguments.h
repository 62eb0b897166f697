#pragma once

#include <map>
#include <string>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

#include "codegen/generator.h"
#include "ir/bounds.h"

namespace radeonml::codegen {

/// Collects what a kernel is passed, as its text asks for it. Each call returns an operand.
class Arguments {
 public:
  explicit Arguments(bool wide) : wide_(wide) {}

  /// A literal as it is, and any other uniform expression as one argument.
  std::string Uniform(const ir::Expr& expr);
  /// The last two operands of `quotient_i32`, for a uniform index.
  std::string Reciprocal(const ir::Expr& divisor);
  std::string PointerTo(const ir::Tensor& tensor);
  std::string FaultWord();
  /// As an argument, so that layers that differ only in their nodes share a kernel.
  std::string OriginNumber(ir::Origin origin);

  /// Whether indices have 64 bits.
  bool wide() const { return wide_; }
  /// Notes an index that the kernel computes. If one needs 64 bits, the kernel must be made again.
  void NoteIndex(const ir::Expr& index);
  bool needs_wide() const { return needs_wide_; }

  /// Puts the declarations before `body`, and lays the arguments out.
  Kernel Complete(const std::string& body) const;

 private:
  struct Member {
    std::string type;
    std::string name;
    size_t size = 0;
    ir::Expr value;
    std::optional<ir::Tensor> pointee;
  };

  /// A number or an expression, which tells apart the members of one prefix.
  using Key = std::variant<uint64_t, Digest>;

  std::string Add(const Key& key, char prefix, Member member);
  void NoteMagnitude(const ir::Expr& magnitude);

  bool wide_;
  bool needs_wide_ = false;
  ir::Bounds bounds_;
  std::unordered_set<Digest> noted_;
  std::vector<Member> members_;
  std::map<std::pair<char, Key>, std::string> operands_;
};

}  // namespace radeonml::codegen
