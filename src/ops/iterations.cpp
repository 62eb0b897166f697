#include "ops/iterations.h"

#include <algorithm>
#include <utility>

#include "ops/common.h"
#include "ops/pieces.h"

namespace radeonml::ops {
namespace {

/// Cuts a state of an unrolled loop off from the trips that made it. So the next one is lowered in
/// the same time, and to the same kernels, however many have gone before.
Value Settled(const Node& node, const Value& state) {
  const Tensor& x = state.tensor();
  if (x.IsNull() || !x->IsMap()) return state;
  if (x->knowledge == Knowledge::kConstant) return Constant(node.Host(x));
  if (!x->elements) return Stored(x);
  std::vector<Expr> elements;
  for (const Expr& element : *x->elements) {
    elements.push_back(element.IsLiteral() ? element : SymbolicValue(element));
  }
  return FromElements(x.dtype(), x.shape(), elements);
}

/// Whether the host has each of its few elements as an expression.
bool IsOnHost(const Tensor& x) {
  return x->elements || (x->knowledge == Knowledge::kConstant && IsShort(x.shape()));
}

}  // namespace

Iterations::Iterations(const Node& node, Values states, std::optional<Size> most, bool must_unroll)
    : node_(node),
      most_(std::move(most)),
      repeater_(must_unroll || (most_ && *most_ <= 1) ? nullptr : node.surroundings().StartLoop()),
      states_(std::move(states)),
      forms_(states_.size()),
      kept_states_(node.Keep(states_)),
      kept_pieces_(node.Keep(unrolled_)) {}

Expr Iterations::number() const { return count_.symbolic() ? count_.expr() : StepNumber(count_); }

void Iterations::Add(std::span<const Value> results) {
  const std::span states = results.first(states_.size());
  const std::span pieces = results.subspan(states_.size());
  CheckPieces(pieces);
  if (!has_begun_ && Folds(results)) repeater_.reset();
  if (!repeater_) return Unroll(states, pieces);

  std::vector<Form> forms;
  forms.reserve(states.size());
  for (size_t i = 0; i < states.size(); ++i)
    forms.push_back(FormAfter(i, states[i].tensor(), pieces));
  const bool fits = std::exchange(has_begun_, true) && forms == forms_;
  forms_ = std::move(forms);
  const Handover handover = HandoverOf(states, pieces);
  // What does not change must keep the expressions that it had at the header.
  const Values examples = fits ? states_ : Values(states.begin(), states.end());
  if (fits) {
    repeater_->Repeat(handover);
  } else {
    node_.CountStep();
    for (size_t i = 0; i < states.size(); ++i) {
      states_[i] = forms_[i].place == Place::kSame ? states[i] : Value();
    }
    repeater_->Enter(handover);
  }
  TakeOver(examples);
}

/// Whether the loop is short, and so far has no data. Unrolled, its results stay known to the host,
/// and can be shapes or weights.
bool Iterations::Folds(std::span<const Value> results) const {
  constexpr int64_t kMostTrips = 256;
  const auto is_data = [](const Value& x) {
    return !x.tensor().IsNull() && x.tensor()->knowledge == Knowledge::kData;
  };
  return most_ && !most_->symbolic() && *most_ <= kMostTrips &&
         std::ranges::none_of(results, is_data);
}

void Iterations::CheckPieces(std::span<const Value> pieces) {
  for (size_t i = 0; i < pieces.size(); ++i) {
    const Tensor& piece = pieces[i].tensor();
    if (i == pieces_.size())
      pieces_.push_back(piece.IsNull() ? Piece() : Piece{piece.dtype(), piece.shape()});
    if (piece.IsNull() || piece.shape() == pieces_[i].shape) continue;
    node_.Refuse("piece {} is {}, and the first is {}", count_,
                 Describe(piece.dtype(), piece.shape().hints()),
                 Describe(piece.dtype(), pieces_[i].shape.hints()));
  }
}

void Iterations::Unroll(std::span<const Value> states, std::span<const Value> pieces) {
  node_.CountStep();
  for (size_t i = 0; i < states.size(); ++i) states_[i] = Settled(node_, states[i]);
  for (const Value& piece : pieces) {
    // A piece that is also a state is computed once.
    const auto twin = std::ranges::find_if(states, [&](const Value& state) {
      return !state.tensor().IsNull() && !piece.tensor().IsNull() &&
             state.tensor().serial() == piece.tensor().serial();
    });
    unrolled_.push_back(twin == states.end() ? piece : states_[twin - states.begin()]);
  }
  count_ = count_ + 1;
}

/// The narrowest form that holds both for what the state has been and for `next`. Forms only widen,
/// so a loop has few headers.
Iterations::Form Iterations::FormAfter(size_t which, const Tensor& next,
                                       std::span<const Value> pieces) const {
  const Tensor& last = states_[which].tensor();
  node_.Require(!last.IsNull() && !next.IsNull(), "state {} must be a tensor", which);
  Form form = forms_[which];
  if (last.Rank() != next.Rank()) return {Place::kDevice, 0, std::vector(next.Rank(), true)};
  form.varies.resize(next.Rank());
  for (int axis = 0; axis < next.Rank(); ++axis) {
    form.varies[axis] = form.varies[axis] || last.Dim(axis) != next.Dim(axis);
  }
  if (form.place == Place::kSame && last.serial() == next.serial()) return form;

  const bool is_steady = std::ranges::count(form.varies, true) == 0;
  if (is_steady && form.place <= Place::kHost && IsOnHost(last) && IsOnHost(next)) {
    const bool is_same =
        form.place == Place::kSame &&
        std::ranges::equal(node_.HostValues(last), node_.HostValues(next), &Expr::Is);
    return {is_same ? Place::kSame : Place::kHost, 0, form.varies};
  }
  for (size_t i = 0; is_steady && form.place <= Place::kStack && i < pieces.size(); ++i) {
    const Tensor& piece = pieces[i].tensor();
    if (!piece.IsNull() && piece.serial() == next.serial() &&
        (form.place < Place::kStack || form.stack == i)) {
      return {Place::kStack, i, form.varies};
    }
  }
  return {Place::kDevice, 0, form.varies};
}

Handover Iterations::HandoverOf(std::span<const Value> states,
                                std::span<const Value> pieces) const {
  Handover handover;
  const auto hand = [&](const Size& size) {
    handover.values.push_back(Cast(size.expr(), DType::kInt64));
  };
  // The counts are offset, so that they are never specialised for 0 or 1.
  hand(count_ + 1 + 2);
  hand(node_.surroundings().draws + 2);
  for (size_t i = 0; i < states.size(); ++i) {
    const Tensor& state = states[i].tensor();
    if (forms_[i].place == Place::kHost)
      std::ranges::copy(node_.HostValues(state), std::back_inserter(handover.values));
    if (forms_[i].place != Place::kDevice) continue;
    handover.states.push_back(state);
    for (int axis = 0; axis < state.Rank(); ++axis) {
      if (forms_[i].varies[axis]) hand(state.Dim(axis));
    }
  }
  for (const Value& piece : pieces) {
    handover.rows.push_back({piece.tensor(), count_, most_.value_or(Size::kLargestSymbolic)});
  }
  return handover;
}

/// The inverse of `HandoverOf`. Each example has the sizes and the elements that do not vary.
void Iterations::TakeOver(std::span<const Value> examples) {
  size_t values = 0;
  size_t tensors = 0;
  const auto take = [&] { return repeater_->Value(values++); };
  count_ = Size(take()) - 2;
  node_.surroundings().draws = Size(take()) - 2;
  for (size_t i = 0; i < states_.size(); ++i) {
    const Form& form = forms_[i];
    const DType dtype = examples[i].tensor().dtype();
    Shape shape = examples[i].tensor().shape();
    if (form.place == Place::kHost) {
      std::vector<Expr> elements(shape.Count().value());
      std::ranges::generate(elements, take);
      states_[i] = FromElements(dtype, shape, elements);
    } else if (form.place == Place::kStack) {
      states_[i] =
          repeater_->Stack(form.stack, dtype, (count_ - 1) * RowStride(dtype, shape), shape);
    } else if (form.place == Place::kDevice) {
      for (int axis = 0; axis < shape.Rank(); ++axis) {
        if (form.varies[axis]) shape[axis] = Size(take());
      }
      states_[i] = repeater_->State(tensors++, dtype, shape);
    }
  }
}

Tensor Iterations::Stacked(size_t which, const Size& length) const {
  const auto& [dtype, shape] = pieces_.at(which);
  if (repeater_)
    return Unstacked(repeater_->Stack(which, dtype, 0, {length, RowStride(dtype, shape)}), shape);
  std::vector<Tensor> pieces;
  for (size_t i = which; i < unrolled_.size(); i += pieces_.size())
    pieces.push_back(unrolled_[i].tensor());
  return ops::Stacked(node_, std::move(pieces), 0, length);
}

}  // namespace radeonml::ops
