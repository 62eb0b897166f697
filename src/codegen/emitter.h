#pragma once

#include <fmt/format.h>

#include <functional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "codegen/arguments.h"
#include "codegen/config.h"
#include "codegen/target.h"
#include "passes/layout.h"

namespace radeonml::codegen {

/// What all the parts of one kernel share while its text is written.
struct CodegenContext {
  const passes::Layouts& layouts;
  const Target& target;
  const Config& config;
  Arguments& arguments;
};

/// Writes the statements that compute expressions, each value once.
///
/// Elements that are emitted together, such as four neighbouring channels, share their branches
/// and loops. Neighbours in memory move in one access, so nothing upstream needs a vector type.
class Emitter {
 public:
  using Elements = std::span<const ir::Expr>;
  using Operands = std::vector<std::string>;

  explicit Emitter(const CodegenContext& context) : context_(context), scopes_(1) {}

  /// Gives a variable, or any expression, an operand that the surrounding text has computed.
  void Bind(const ir::Expr& expr, std::string operand);
  /// A new index, or a new value, that the surrounding text provides under that name.
  ir::Expr Named(const ir::Size& extent, std::string name);
  ir::Expr Named(DType dtype, std::string name);

  /// Names variables that unrolling will make constant. Accesses that differ only in those then
  /// share one address, and take the rest as an immediate offset.
  void SetUnrolled(ir::Index variables) { unrolled_ = std::move(variables); }

  /// Has `tensor` read at an address that the surrounding text has, and not through an argument.
  void BindAddress(const ir::Tensor& tensor, std::string_view address);
  /// Has floats load as pairs. A software device takes each lane's load apart by its components.
  void LoadInPairs() { loads_pairs_ = true; }

  /// The address that a load reads.
  std::string AddressOf(const ir::Expr& load);

  /// Each returns a name or a literal.
  Operands Emit(Elements elements);
  std::string Emit(const ir::Expr& expr) { return Emit({&expr, 1}).front(); }

  /// `name[i] = elements[i]`
  void FillArray(std::string_view name, Elements elements);
  /// Fills a `Vector` of a matrix-unit template with 16 bytes of elements, if `condition` holds.
  /// Wherever they lie side by side in memory, it gets only their address.
  void FillVector(std::string_view name, Elements elements, const ir::Expr& condition);

  /// `tensor[at[i]] = values[i]`, for each element.
  void Store(const ir::Tensor& tensor, std::span<const ir::Index> at, Elements values);

  /// Computes reductions over the same variables in one loop. With a `stride` above 1, it takes
  /// only every such step from `first`, and the operands hold partial results that the caller
  /// combines.
  Operands Reduce(Elements reductions, std::string_view first = "0", int stride = 1);

  /// `for (i = first; i < count; i += stride) body(i)`
  void Loop(const ir::Size& count, std::string_view first, int stride,
            const std::function<void(const ir::Expr& i)>& body);
  /// `header { body }`. What is computed inside is forgotten after it.
  void Block(const std::string& header, const std::function<void()>& body);

  template <typename... Args>
  void Line(fmt::format_string<Args...> format, Args&&... args) {
    Lines(fmt::format(format, std::forward<Args>(args)...));
  }
  void Lines(std::string_view text);
  /// All that was written, without a last line break.
  std::string Text() const { return text_.substr(0, text_.empty() ? 0 : text_.size() - 1); }

 private:
  /// Elements that lie side by side from an aligned address.
  struct Vector {
    ir::Expr position;  ///< In vectors.
    int width = 0;
    int component = 0;
  };
  struct Scope {
    std::unordered_map<Digest, std::string> operands;
    std::vector<ir::Expr> compounds;                 ///< The branches and loops still to come.
    std::unordered_map<Digest, int> vector_readers;  ///< How many loads fall in each vector.
  };

  // emitter.cpp
  const std::string* Known(const Digest& id) const;
  std::string Operand(const ir::Expr& expr);
  std::string Compute(const ir::Expr& expr);
  std::string NewName() { return fmt::format("v{}", names_++); }
  std::string Let(DType dtype, std::string_view value, bool precise = false);

  // emit_index.cpp
  std::string Sum(const ir::Expr& sum);
  std::string Division(const ir::Expr& expr);
  std::optional<std::string> RangeCheck(const ir::Expr& both);
  std::string_view UnsignedIndex() const { return context_.arguments.wide() ? "u64" : "u32"; }
  std::string ClampedIndex(const ir::Expr& expr);

  // emit_memory.cpp
  static std::optional<Vector> VectorOf(const ir::Expr& offset, int width);
  std::vector<Vector> VectorsOf(const ir::Expr& load) const;
  static Digest KeyOf(const ir::Expr& load, const Vector& vector);
  std::string Address(const ir::Tensor& tensor, const ir::Expr& position, int bytes);
  std::string Pointer(const ir::Tensor& tensor);
  std::string Element(const ir::Tensor& tensor, std::string_view type, int bytes,
                      const ir::Expr& position);
  std::string Load(const ir::Expr& load);

  // emit_copy.cpp
  std::optional<Vector> WholeVectorOf(Elements elements) const;
  bool MayCopy(Elements elements) const;

  // emit_control.cpp
  int StepsTogether(const ir::Expr& reduction) const;
  static std::vector<ir::Expr> Arms(Elements choices, size_t arm);
  std::vector<ir::Expr> Siblings(const ir::Expr& compound) const;
  void Branches(Elements choices);
  std::string Fold(const ir::Expr& fold);
  void Assign(const Operands& names, Elements values);

  CodegenContext context_;
  std::vector<Scope> scopes_;
  std::unordered_map<uint64_t, std::string> pointers_;  ///< By the serial of a tensor.
  ir::Index unrolled_;
  bool loads_pairs_ = false;
  std::string text_;
  int names_ = 0;
};

}  // namespace radeonml::codegen
