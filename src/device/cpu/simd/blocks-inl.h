// The loops that apply a function of vectors to a block.
#if defined(RML_BLOCKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RML_BLOCKS_INL_H
#undef RML_BLOCKS_INL_H
#else
#define RML_BLOCKS_INL_H
#endif

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

#include "device/cpu/simd/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace radeonml::device::cpu::HWY_NAMESPACE {

template <typename T>
HWY_INLINE T ReadElement(const std::byte* at) {
  T element;
  std::memcpy(&element, at, sizeof element);
  return element;
}

/// Reads the vectors of an operand. One that repeats is read again and again from a copy, so that
/// the loop has no branch.
template <typename D>
class Reader {
 public:
  using T = hn::TFromD<D>;

  explicit Reader(const Operand& operand, T* copy)
      : operand_(operand), copy_(copy), step_(operand.repeats ? 0 : hn::MaxLanes(D())) {}

  HWY_INLINE void StartRow(int64_t row) {
    const std::byte* first = operand_.data + row * operand_.pitch;
    if (operand_.repeats) hn::StoreU(hn::Set(D(), ReadElement<T>(first)), D(), copy_);
    at_ = operand_.repeats ? copy_ : reinterpret_cast<const T*>(first);
  }
  HWY_INLINE hn::Vec<D> Next() { return hn::LoadU(D(), std::exchange(at_, at_ + step_)); }

 private:
  Operand operand_;
  T* copy_;
  size_t step_;
  const T* at_ = nullptr;
};

template <typename D, typename F, typename... Readers>
HWY_INLINE void ApplyToRows(const Call& call, int64_t rows, int64_t columns, F function,
                            Readers... readers) {
  std::byte* const result = call.result;
  const int64_t pitch = call.pitch;
  for (int64_t row = 0; row < rows; ++row) {
    (readers.StartRow(row), ...);
    auto* out = reinterpret_cast<hn::TFromD<D>*>(result + row * pitch);
    for (int64_t column = 0; column < columns; column += hn::MaxLanes(D())) {
      hn::StoreU(function(readers.Next()...), D(), out + column);
    }
  }
}

/// Applies `function` to the first operands, whose elements are `In`.
template <typename Out, typename... In, typename F>
HWY_INLINE void Map(const Call& call, F function) {
  using Widest = std::conditional_t<std::max({sizeof(Out), sizeof(In)...}) == 8,
                                    hn::ScalableTag<double>, Floats>;
  [&]<size_t... kI>(std::index_sequence<kI...>) HWY_ATTR {
    const auto is_dense = [&](const Operand& x, int64_t bytes) {
      return x.pitch == (x.repeats ? 0 : call.columns * bytes);
    };
    const bool is_one_row = call.pitch == call.columns * int64_t{sizeof(Out)} &&
                            (is_dense(call.operands[kI], sizeof(In)) && ...);
    std::tuple<std::array<In, kWidth>...> copies;
    ApplyToRows<hn::Rebind<Out, Widest>>(
        call, is_one_row ? 1 : call.rows, is_one_row ? call.rows * call.columns : call.columns,
        function,
        Reader<hn::Rebind<In, Widest>>(call.operands[kI], std::get<kI>(copies).data())...);
  }(std::index_sequence_for<In...>());
}

/// For a function of floats that is right only in the lanes that `holds` accepts. The interpreter
/// computes the others.
template <int kOperands, typename F, typename Holds>
HWY_INLINE void MapWhere(const Call& call, F function, Holds holds) {
  std::array<std::array<float, kWidth>, 2> lanes{};
  Reader<Floats> first(call.operands[0], lanes[0].data());
  Reader<Floats> last(call.operands[kOperands - 1], lanes[1].data());
  for (int64_t row = 0; row < call.rows; ++row) {
    first.StartRow(row);
    last.StartRow(row);
    auto* out = reinterpret_cast<float*>(call.result + row * call.pitch);
    for (int64_t column = 0; column < call.columns; column += kWidth) {
      const Vector a = first.Next();
      const Vector b = last.Next();
      hn::StoreU(function(a, b), Floats(), out + column);
      const auto others = hn::AndNot(
          holds(a, b), hn::FirstN(Floats(), std::min<int64_t>(kWidth, call.columns - column)));
      if (hn::AllFalse(Floats(), others)) continue;
      std::array<std::array<float, kWidth>, 3> spilled{};
      hn::StoreU(a, Floats(), spilled[0].data());
      hn::StoreU(b, Floats(), spilled[1].data());
      hn::StoreU(hn::IfThenElseZero(others, hn::Set(Floats(), 1.0F)), Floats(), spilled[2].data());
      const auto lane = [&](int operand, int i) {
        return Operand{reinterpret_cast<std::byte*>(&spilled[operand][i])};
      };
      for (int i = 0; i < kWidth; ++i) {
        if (spilled[2][i] == 0) continue;
        ApplyByElement({call.function,
                        1,
                        1,
                        reinterpret_cast<std::byte*>(out + column + i),
                        0,
                        {lane(0, i), lane(1, i)}});
      }
    }
  }
}

/// For what no instruction set has vectors of.
template <typename Out, typename In, typename F>
HWY_INLINE void MapElements(const Call& call, F function) {
  const Operand a = call.operands[0];
  const Operand b = IsUnary(call.function->op) ? a : call.operands[1];
  const auto element = [](const Operand& x, int64_t row, int64_t column) {
    return ReadElement<In>(x.data + row * x.pitch + (x.repeats ? 0 : column * sizeof(In)));
  };
  for (int64_t row = 0; row < call.rows; ++row) {
    auto* out = reinterpret_cast<Out*>(call.result + row * call.pitch);
    for (int64_t column = 0, end = call.columns; column < end; ++column) {
      out[column] = function(element(a, row, column), element(b, row, column));
    }
  }
}

/// Combines each row into its result. `step` takes a partial result and a vector of each of the two
/// operands, which are the same but in a sum of products.
template <typename T, typename Step, typename Combine>
HWY_INLINE void ReduceRows(const Call& call, T identity, Step step, Combine combine) {
  using D = hn::ScalableTag<T>;
  constexpr int64_t kCount = hn::MaxLanes(D());
  const Operand& first = call.operands[0];
  const Operand& second =
      call.operands[call.function->form == code::Function::Form::kDotRows ? 1 : 0];
  for (int64_t row = 0; row < call.rows; ++row) {
    const auto* a = reinterpret_cast<const T*>(first.data + row * first.pitch);
    const auto* b = reinterpret_cast<const T*>(second.data + row * second.pitch);
    const auto add = [&](hn::Vec<D> part, int64_t at) HWY_ATTR {
      return step(part, hn::LoadU(D(), a + at), hn::LoadU(D(), b + at));
    };
    hn::Vec<D> parts[4] = {hn::Set(D(), identity), hn::Set(D(), identity), hn::Set(D(), identity),
                           hn::Set(D(), identity)};
    int64_t at = 0;
    for (; at + 4 * kCount <= call.columns; at += 4 * kCount) {
      HWY_UNROLL(4)
      for (int i = 0; i < 4; ++i) parts[i] = add(parts[i], at + i * kCount);
    }
    for (; at < call.columns; at += kCount) {
      parts[0] = hn::IfThenElse(hn::FirstN(D(), std::min(kCount, call.columns - at)),
                                add(parts[0], at), parts[0]);
    }
    auto all = combine(combine(parts[0], parts[1]), combine(parts[2], parts[3]));
    if constexpr (kCount >= 16) all = combine(all, hn::Reverse(D(), all));
    if constexpr (kCount >= 8) all = combine(all, hn::Reverse8(D(), all));
    if constexpr (kCount >= 4) all = combine(all, hn::Reverse4(D(), all));
    if constexpr (kCount >= 2) all = combine(all, hn::Reverse2(D(), all));
    auto* out = reinterpret_cast<T*>(call.result + row * call.pitch);
    *out = hn::GetLane(combine(hn::Set(D(), *out), all));
  }
}

}  // namespace radeonml::device::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
