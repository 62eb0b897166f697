#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include "base/dims.h"
#include "ir/expr.h"

namespace radeonml::ir {

/// A whole number that the host knows while it plans.
///
/// A size that came from a dynamic dimension or from data is *symbolic*, and so is all that is
/// computed from it. A symbolic size reaches a kernel only as an argument. Comparing it records a
/// guard on the outcome, and `value()` one on the value itself, so that each other value is planned
/// anew (see guards.h). Compute with sizes to keep a plan general.
class Size {
 public:
  /// Beyond this no size is real; it stands for "to the end", and is not symbolic.
  static constexpr int64_t kLargestSymbolic = int64_t{1} << 48;

  Size() : Size(0) {}
  Size(std::integral auto value) : Size(Literal(static_cast<int64_t>(value))) {}
  /// From a uniform expression of any numeric type. Floats truncate, and huge values saturate.
  explicit Size(const Expr& uniform);
  /// The same value as a new parameter, whose structure kernels do not show. They are specialised
  /// for 0 and 1, so those become literals.
  static Size Opaque(const Size& size) { return OpaqueOf(size.expr_); }
  /// The same for a number.
  static Size Symbolic(int64_t value) { return Opaque(value); }
  /// The same for a position that is not negative, with no specialisation for 0 and 1.
  static Size Unspecialised(const Size& position);

  int64_t value() const { return expr_.Value().AsInt(); }
  /// The value without a guard, for a message.
  int64_t hint() const { return expr_->hint.AsInt(); }
  bool symbolic() const { return expr_->symbolic; }
  const Expr& expr() const { return expr_; }

  friend bool operator==(const Size& a, const Size& b) {
    return Compare(Op::kEqual, a.expr_, b.expr_);
  }
  friend bool operator<(const Size& a, const Size& b) {
    return Compare(Op::kLess, a.expr_, b.expr_);
  }
  friend bool operator>(const Size& a, const Size& b) { return b < a; }
  friend bool operator<=(const Size& a, const Size& b) { return !(b < a); }
  friend bool operator>=(const Size& a, const Size& b) { return !(a < b); }
  friend int64_t format_as(const Size& size) { return size.hint(); }

 private:
  static Expr Literal(int64_t value);
  // These take indices or int64.
  static bool Compare(Op relation, const Expr& a, const Expr& b);
  static Size OpaqueOf(const Expr& whole);
  static Expr AsIndex(const Expr& uniform);

  Expr expr_;
};

Size operator-(const Size& a);
Size operator+(const Size& a, const Size& b);
Size operator-(const Size& a, const Size& b);
Size operator*(const Size& a, const Size& b);
/// These three need a positive divisor. The first two floor.
Size operator/(const Size& a, const Size& b);
Size operator%(const Size& a, const Size& b);
Size CeilDiv(const Size& a, const Size& b);
Size Min(const Size& a, const Size& b);
Size Max(const Size& a, const Size& b);
/// The number of bits of a size that is not negative.
Size BitWidthOf(const Size& size);
using radeonml::CeilDiv;

/// One `T` for each axis, with the edits that operators make all the time.
template <typename T, typename Self>
class PerAxis : public std::vector<T> {  // NOLINT(bugprone-crtp-constructor-accessibility)
 public:
  using std::vector<T>::vector;

  int Rank() const { return static_cast<int>(this->size()); }
  /// The axes from `first` to just before `last`.
  Self Slice(int first, int last) const {
    return Self(this->begin() + first, this->begin() + last);
  }
  Self From(int first) const { return Slice(first, Rank()); }
  Self Joined(const Self& tail) const { return Spliced(Rank(), 0, tail); }
  Self With(int axis, const T& item) const { return Spliced(axis, 1, Self{item}); }
  Self Without(int axis) const { return Spliced(axis, 1, Self{}); }
  Self Inserted(int axis, const T& item) const { return Spliced(axis, 0, Self{item}); }

  /// With `count` axes from `first` replaced by `items`.
  Self Spliced(int first, int count, const Self& items) const {
    Self result = Slice(0, first);
    result.insert(result.end(), items.begin(), items.end());
    result.insert(result.end(), this->begin() + first + count, this->end());
    return result;
  }

  Self Picked(std::span<const int> axes) const {
    Self result;
    for (const int axis : axes) result.push_back((*this)[axis]);
    return result;
  }
};

class Shape : public PerAxis<Size, Shape> {
 public:
  using PerAxis::PerAxis;
  static Shape Of(std::span<const int64_t> dims) { return Shape(dims.begin(), dims.end()); }

  Size Count() const;
  /// Pins each size.
  Dims dims() const;
  /// The same without guards, for a message.
  Dims hints() const;
  bool symbolic() const;
  bool IsEmpty() const;
};

/// A position in a tensor: an expression of index type for each axis.
class Index : public PerAxis<Expr, Index> {
 public:
  using PerAxis::PerAxis;
};

}  // namespace radeonml::ir
