#include "ir/interpreter.h"

#include <algorithm>

#include "base/cancellation.h"

namespace radeonml::ir {
namespace {

/// Expressions are evaluated for this many elements at once, which spreads the cost of the walk.
constexpr int64_t kBatchSize = 1024;

/// The value of one expression for each item of a frame.
using Batch = std::vector<Scalar>;

/// Counts through the positions of some variables, the last one fastest.
class Odometer {
 public:
  Odometer(const std::vector<Expr>& variables, Valuation& sizes)
      : extents_(sizes(Extents(Index(variables.begin(), variables.end())))),
        at_(variables.size(), 0) {}

  int64_t Count() const { return ElementCount(extents_); }

  /// The next `count` positions, as one column for each variable. It wraps round at the end.
  std::vector<Batch> Next(size_t count) {
    std::vector<Batch> columns(at_.size(), Batch(count));
    if (at_.empty()) return columns;
    for (size_t item = 0; item < count;) {
      // For this many items, only the last variable moves.
      const size_t run = std::min<size_t>(count - item, extents_.back() - at_.back());
      for (size_t i = 0; i + 1 < at_.size(); ++i) {
        std::fill_n(&columns[i][item], run, Scalar::FromInt(at_[i]));
      }
      for (const size_t end = item + run; item < end; ++item) {
        columns.back()[item] = Scalar::FromInt(at_.back()++);
      }
      for (size_t i = at_.size(); i-- > 0;) {
        if (at_[i] < extents_[i]) break;
        at_[i] = 0;
        if (i > 0) ++at_[i - 1];
      }
    }
    return columns;
  }

 private:
  Dims extents_;
  Dims at_;
};

/// A batch of items that are evaluated together, and the values computed for them so far. A branch
/// or a loop body gets a child frame, and `sources_` maps each of its items to one of the parent's.
class Frame {
 public:
  Frame(const Bindings& tensors, Valuation& sizes, size_t size)
      : tensors_(tensors), sizes_(sizes), size_(size) {}
  Frame(Frame& parent, std::vector<size_t> sources)
      : tensors_(parent.tensors_),
        sizes_(parent.sizes_),
        size_(sources.size()),
        parent_(&parent),
        sources_(std::move(sources)) {}

  void Bind(const std::vector<Expr>& variables, std::vector<Batch> columns) {
    for (size_t i = 0; i < variables.size(); ++i) {
      values_[variables[i].id()] = std::move(columns[i]);
    }
    bound_ = variables;
  }

  const Batch& Evaluate(const Expr& expr) {
    if (const auto known = values_.find(expr.id()); known != values_.end()) return known->second;
    Batch batch = IsInherited(expr) ? Gather(parent_->Evaluate(expr)) : Compute(expr);
    return values_[expr.id()] = std::move(batch);
  }

 private:
  /// The row-major position that each item of a load reads.
  Batch Positions(const Expr& load) {
    Batch positions(size_);
    const Dims& dims = tensors_.at(load->tensor->serial).dims();
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      const Batch& at = Evaluate(load.arg(axis));
      const auto extent = static_cast<uint64_t>(dims[axis]);
      bool is_outside = false;
      for (size_t item = 0; item < size_; ++item) {
        is_outside |= at[item].bits >= extent;
        positions[item].bits = positions[item].bits * extent + at[item].bits;
      }
      Expect(!is_outside, "a load to stay inside its tensor");
    }
    return positions;
  }

  bool IsInherited(const Expr& expr) const {
    if (parent_ == nullptr || expr.IsUniform()) return false;
    if (std::ranges::any_of(bound_, [&](const Expr& x) { return expr.Uses(x); })) return false;
    return parent_->values_.contains(expr.id()) || parent_->IsInherited(expr);
  }

  Batch Gather(const Batch& outer) const {
    return Generate([&](size_t item) { return outer[sources_[item]]; });
  }

  template <typename Function>
  Batch Generate(const Function& function) const {
    Batch batch(size_);
    for (size_t item = 0; item < size_; ++item) batch[item] = function(item);
    return batch;
  }

  Batch Compute(const Expr& expr) {
    const Op op = expr.op();
    if (expr.IsUniform()) return Batch(size_, sizes_(expr));
    Expect(op != Op::kVariable, "every variable to be bound");
    switch (op) {
      case Op::kLoad: return Load(expr);
      case Op::kSum:
      case Op::kProduct: return Polynomial(expr);
      case Op::kToIndex: return ClampedIndex(expr);
      case Op::kSelect:
      case Op::kIf: return Choice(expr);
      case Op::kReduce:
      case Op::kDot: return Reduction(expr);
      case Op::kFold: return Folded(expr);
      default: break;
    }
    const DType from = expr.arg(0).dtype();
    const Batch& a = Evaluate(expr.arg(0));
    if (IsUnary(op)) {
      return Generate([&](size_t item) { return ApplyUnary(op, from, expr.dtype(), a[item]); });
    }
    const Batch& b = Evaluate(expr.arg(1));
    return Generate([&](size_t item) { return ApplyBinary(op, from, a[item], b[item]); });
  }

  Batch Load(const Expr& load) {
    const std::byte* array = tensors_.at(load->tensor->serial).bytes().data();
    Batch batch = Positions(load);
    for (Scalar& value : batch) value = LoadScalar(load.dtype(), array, value.AsInt());
    return batch;
  }

  Batch Polynomial(const Expr& expr) {
    const bool is_sum = expr.op() == Op::kSum;
    Batch result(size_, Scalar::FromInt(is_sum ? expr->coefficients.back() : 1));
    for (size_t i = 0; i < expr->args.size(); ++i) {
      const Batch& operand = Evaluate(expr.arg(i));
      const auto coefficient = static_cast<uint64_t>(is_sum ? expr->coefficients[i] : 0);
      for (size_t item = 0; item < size_; ++item) {
        uint64_t& bits = result[item].bits;
        bits = is_sum ? bits + coefficient * operand[item].bits : bits * operand[item].bits;
      }
    }
    return result;
  }

  Batch ClampedIndex(const Expr& expr) {
    const Batch& values = Evaluate(expr.arg(0));
    const int64_t extent = sizes_(expr.arg(1)).AsInt();
    return Generate([&](size_t item) {
      const int64_t value = values[item].AsInt();
      if (expr->checked_by != kNoOrigin && (value < 0 || value >= extent))
        throw BadIndexError(expr->checked_by, {extent});
      return Scalar::FromInt(std::max<int64_t>(std::min(value, extent - 1), 0));
    });
  }

  template <typename Predicate>
  Frame Where(const Predicate& predicate) {
    std::vector<size_t> sources;
    for (size_t item = 0; item < size_; ++item) {
      if (predicate(item)) sources.push_back(item);
    }
    return {*this, std::move(sources)};
  }

  void ScatterTo(Batch& outer, const Expr& expr) {
    if (size_ == 0) return;
    const Batch& batch = Evaluate(expr);
    for (size_t item = 0; item < size_; ++item) outer[sources_[item]] = batch[item];
  }

  Batch Choice(const Expr& expr) {
    const Batch& condition = Evaluate(expr.arg(0));
    if (expr.op() == Op::kSelect) {
      const Batch& a = Evaluate(expr.arg(1));
      const Batch& b = Evaluate(expr.arg(2));
      return Generate([&](size_t item) { return condition[item].bits != 0 ? a[item] : b[item]; });
    }
    Batch result(size_);
    Where([&](size_t item) { return condition[item].bits != 0; }).ScatterTo(result, expr.arg(1));
    Where([&](size_t item) { return condition[item].bits == 0; }).ScatterTo(result, expr.arg(2));
    return result;
  }

  /// The steps of all items are laid end to end and cut into batches, so that a long reduction to
  /// one value is as fast as many short ones.
  Batch Reduction(const Expr& expr) {
    const DType wide = IsFloat(expr.dtype()) ? DType::kFloat64 : expr.dtype();
    Odometer odometer(expr->bound, sizes_);
    const int64_t steps = odometer.Count();
    const int64_t total = CheckedMul(steps, static_cast<int64_t>(size_));
    Batch result(size_, Identity(expr->combiner, wide));
    for (int64_t first = 0; first < total; first += kBatchSize) {
      ThrowIfCancelled();
      std::vector<size_t> sources(std::min(kBatchSize, total - first));
      for (int64_t step = first; size_t& source : sources) source = step++ / steps;
      Frame body(*this, std::move(sources));
      body.Bind(expr->bound, odometer.Next(body.size_));
      const Batch& left = body.Evaluate(expr.arg(0));
      const Batch* right = expr.op() == Op::kDot ? &body.Evaluate(expr.arg(1)) : nullptr;
      for (size_t item = 0; item < body.size_; ++item) {
        const Scalar term =
            right ? ApplyBinary(Op::kMul, wide, left[item], (*right)[item]) : left[item];
        Scalar& sum = result[body.sources_[item]];
        sum = ApplyBinary(expr->combiner, wide, sum, term);
      }
    }
    for (Scalar& sum : result) sum = Convert(sum, wide, ComputeType(expr.dtype()));
    return result;
  }

  Batch Folded(const Expr& expr) {
    Batch state = Evaluate(expr.arg(0));
    const Batch& count = Evaluate(expr.arg(1));
    for (int64_t i = 0;; ++i) {
      ThrowIfCancelled();
      Frame step = Where([&](size_t item) { return i < count[item].AsInt(); });
      if (step.size_ == 0) return state;
      step.Bind(expr->bound, {step.Gather(state), Batch(step.size_, Scalar::FromInt(i))});
      step.ScatterTo(state, expr.arg(2));
    }
  }

  const Bindings& tensors_;
  Valuation& sizes_;
  size_t size_;
  Frame* parent_ = nullptr;
  std::vector<size_t> sources_;
  std::vector<Expr> bound_;
  std::unordered_map<Digest, Batch> values_;
};

HostTensor Compute(const Tensor& map, const Bindings& tensors, Valuation& sizes) {
  if (std::optional<HostTensor> copy = CopyInRuns(map, tensors)) return std::move(*copy);
  const Dims dims = sizes(map.shape());
  std::vector<std::byte> bytes(ByteSize(map.dtype(), dims));
  Odometer odometer(map->variables, sizes);
  for (int64_t first = 0, count = odometer.Count(); first < count; first += kBatchSize) {
    ThrowIfCancelled();
    const auto size = static_cast<size_t>(std::min(kBatchSize, count - first));
    Frame frame(tensors, sizes, size);
    frame.Bind(map->variables, odometer.Next(size));
    for (int64_t i = first; const Scalar value : frame.Evaluate(map->body)) {
      StoreScalar(map.dtype(), bytes.data(), i++, value);
    }
  }
  return {map.dtype(), dims, std::move(bytes)};
}

}  // namespace

std::vector<HostTensor> Interpret(std::span<const Tensor> roots, Bindings given, Valuation sizes) {
  const auto is_given = [&](const Tensor& tensor) { return given.contains(tensor.serial()); };
  std::vector<Tensor> pending = Reachable(roots, is_given);
  std::erase_if(pending, is_given);

  std::unordered_map<uint64_t, int> readers;
  for (const Tensor& root : roots) ++readers[root.serial()];
  for (const Tensor& tensor : pending) {
    for (const Tensor& operand : tensor->operands) ++readers[operand.serial()];
  }
  for (const Tensor& tensor : pending) {
    Expect(tensor->constant || tensor->IsMap(), "a value for every input");
    given.emplace(tensor.serial(), tensor->constant
                                       ? tensor->constant->Reshaped(sizes(tensor.shape()))
                                       : Compute(tensor, given, sizes));
    for (const Tensor& operand : tensor->operands) {
      if (--readers[operand.serial()] == 0) given.erase(operand.serial());
    }
  }

  std::vector<HostTensor> results;
  for (const Tensor& root : roots) results.push_back(given.at(root.serial()));
  return results;
}

}  // namespace radeonml::ir
