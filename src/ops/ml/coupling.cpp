// The second method of Wu, Lin and Weng, "Probability estimates for multi-class classification by
// pairwise coupling": the p that sums to 1 and minimises p'Qp, found one class at a time.
//
// libsvm stops well before it has converged, and a model's users know the numbers that it stops at.
// So this takes the same steps, and a sample stays as it is from where libsvm would stop.

#include "ops/ml/coupling.h"

#include <array>
#include <cstdint>

#include "ops/algorithms/reduce.h"
#include "ops/maths.h"
#include "ops/pieces.h"

namespace radeonml::ops::ml {
namespace {

/// Random odds of up to 30 classes need at most 5. A fixed number spares a wait for the device.
constexpr int kSweeps = 8;
/// libsvm's, which it divides by the number of classes.
constexpr double kTolerance = 0.005;

constexpr std::array kClassAxis = {2};

Tensor QuadraticForm(const Tensor& odds) {
  const Tensor diagonal = Reduced(Op::kAdd, odds.shape(), kClassAxis, [&](const Index& at) {
    return Square(odds[{at[0], at[2], at[1]}]);
  });
  return Stored(Map(odds.shape(), [&](const Index& at) {
    return Select(at[1] == at[2], diagonal[at], -odds[at] * odds[{at[0], at[2], at[1]}]);
  }));
}

/// p and Qp for each sample, in a tensor of shape [samples, 2, classes].
class Estimate {
 public:
  explicit Estimate(const Tensor& state) : state_(Stored(state)) {}

  const Shape& shape() const { return state_.shape(); }
  Expr operator[](const Index& at) const { return state_[at]; }
  Expr P(const Index& at) const { return state_[at.With(1, IndexLiteral(0))]; }
  Expr Qp(const Index& at) const { return state_[at.With(1, IndexLiteral(1))]; }

  Tensor OverClasses(Op combiner, const IndexFunction& element) const {
    return Reduced(combiner, shape().With(1, 1), kClassAxis, element);
  }
  /// p'Qp
  Tensor Objective() const {
    return OverClasses(Op::kAdd, [&](const Index& at) { return P(at) * Qp(at); });
  }

 private:
  Tensor state_;
};

/// Each sweep computes Qp afresh, so that rounding errors do not pile up.
Estimate Started(const Tensor& q, const IndexFunction& p) {
  const Tensor product =
      Reduced(Op::kAdd, q.shape(), kClassAxis, [&](const Index& at) { return q[at] * p(at); });
  return Estimate(Map(q.shape().With(1, 2), [&](const Index& at) {
    return Select(at[1] == 0, p(at), product[{at[0], at[2], IndexLiteral(0)}]);
  }));
}

Estimate Swept(const Tensor& q, Estimate estimate) {
  const int64_t classes = q.Dim(2).value();
  const Tensor start = estimate.Objective();
  const Tensor error = Stored(estimate.OverClasses(
      Op::kMax, [&](const Index& at) { return Abs(estimate.Qp(at) - start[at]); }));
  for (int64_t step = 0; step < classes; ++step) {
    const Expr i = StepNumber(step);
    const Tensor objective = estimate.Objective();
    estimate = Estimate(Map(estimate.shape(), [&](const Index& at) {
      const Expr change = Select(error[at] < kTolerance / static_cast<double>(classes), 0,
                                 (objective[at] - estimate.Qp(at.With(2, i))) / q[{at[0], i, i}]);
      const Expr slope = Select(at[1] == 0, Cast(at[2] == i, q.dtype()), q[at.With(1, i)]);
      return (estimate[at] + change * slope) / (1 + change);
    }));
  }
  return estimate;
}

}  // namespace

Tensor Coupled(const Tensor& odds) {
  const Tensor q = QuadraticForm(odds);
  IndexFunction p = [&](const Index&) { return Literal(q.dtype(), 1) / q.Dim(2); };
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    p = [estimate = Swept(q, Started(q, p))](const Index& at) { return estimate.P(at); };
  }
  return Map(q.shape().Without(1),
             [&](const Index& at) { return p(at.Inserted(1, IndexLiteral(0))); });
}

}  // namespace radeonml::ops::ml
