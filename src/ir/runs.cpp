#include <algorithm>
#include <numeric>

#include "ir/interpreter.h"
#include "ir/rounding.h"
#include "ir/traverse.h"

namespace radeonml::ir {
namespace {

constexpr int64_t kFewestElements = 4096;
constexpr int64_t kShortestRun = 4;
constexpr int64_t kLongestRun = 64;
constexpr size_t kMostSources = 8;

/// Where some of the runs come from.
struct Source {
  Tensor tensor;
  Expr first;  ///< The position of a run's first element, or -1 for a run from elsewhere.
  int64_t stride;
};

/// `step` counts the elements of a run. Returns whether all of `x` is such a copy.
bool AddSources(const Expr& x, const Expr& condition, const Expr& step,
                std::vector<Source>& sources) {
  if (x.IsLiteral()) return x.Value().bits == 0;
  if (KeepsValue(x)) return AddSources(x.arg(0), condition, step, sources);
  if (x.op() == Op::kIf || x.op() == Op::kSelect) {
    const Expr& choice = x.arg(0);
    return !choice->reads && !choice.Uses(step) &&
           AddSources(x.arg(1), condition && choice, step, sources) &&
           AddSources(x.arg(2), condition && !choice, step, sources);
  }
  if (x.op() != Op::kLoad || sources.size() == kMostSources) return false;
  const Expr position = Flatten(IndexOf(x), x->tensor->shape);
  const Expr first = Substitute(position, {step}, {IndexLiteral(0)});
  const Expr stride = Substitute(position, {step}, {IndexLiteral(1)}) - first;
  if (position->reads || !stride.IsLiteral() || !position.Is(first + stride * step)) return false;
  sources.push_back({Tensor(x->tensor), Select(condition, first, -1), stride.Value().AsInt()});
  return true;
}

/// Evenly spaced elements of an array.
struct Run {
  int64_t first;
  int64_t stride;

  int64_t At(int64_t step) const { return first + step * stride; }
};

template <int64_t kBytes>
void Move(const std::byte* array, Run from, std::byte* result, Run to, int64_t length) {
  for (int64_t i = 0; i < length; ++i) {
    std::copy_n(array + from.At(i) * kBytes, kBytes, result + to.At(i) * kBytes);
  }
}

void Copy(const HostTensor& source, Run from, DType dtype, std::byte* result, Run to,
          int64_t length) {
  const std::byte* array = source.bytes().data();
  const int bits = source.dtype() == dtype ? BitWidth(dtype) : 0;
  if (bits == 32) return Move<4>(array, from, result, to, length);
  if (bits == 16) return Move<2>(array, from, result, to, length);
  for (int64_t i = 0; i < length; ++i) {
    StoreScalar(dtype, result, to.At(i), LoadScalar(source.dtype(), array, from.At(i)));
  }
}

std::optional<HostTensor> CopyAlong(int axis, const Tensor& map, const Bindings& tensors) {
  const Shape& shape = map.shape();
  const int64_t length = std::gcd(shape[axis].value(), kLongestRun);
  if (length < kShortestRun) return std::nullopt;
  const Index run = Variables(shape.With(axis, shape[axis] / length));
  const Expr step = Variable(length);
  std::vector<Source> sources;
  if (!AddSources(map.Inlined(run.With(axis, run[axis] * length + step)), Bool(true), step,
                  sources)) {
    return std::nullopt;
  }

  const int64_t inner = shape.From(axis + 1).Count().value();
  std::vector<std::byte> bytes(ByteSize(map.dtype(), shape.dims()));
  for (const Source& source : sources) {
    const HostTensor& values = tensors.at(source.tensor.serial());
    const int64_t count = values.count();
    const Dims firsts = Interpret(Map(Extents(run), [&](const Index& at) {
                          return Substitute(source.first, run, at);
                        })).ToInts();
    for (int64_t i = 0; i < std::ssize(firsts); ++i) {
      if (firsts[i] == -1) continue;
      const Run from{firsts[i], source.stride};
      const int64_t last = from.At(length - 1);
      Expect(std::min(from.first, last) >= 0 && std::max(from.first, last) < count,
             "a load to stay inside its tensor");
      const Run to{i / inner * inner * length + i % inner, inner};
      Copy(values, from, map.dtype(), bytes.data(), to, length);
    }
  }
  return HostTensor(map.dtype(), shape.dims(), std::move(bytes));
}

}  // namespace

std::optional<HostTensor> CopyInRuns(const Tensor& map, const Bindings& tensors) {
  if (map->knowledge == Knowledge::kData || map.shape().symbolic() || map->body->symbolic ||
      map.shape().Count() < kFewestElements) {
    return std::nullopt;
  }
  for (int axis = map.Rank() - 1; axis >= 0; --axis) {
    if (std::optional<HostTensor> copy = CopyAlong(axis, map, tensors)) return copy;
  }
  return std::nullopt;
}

}  // namespace radeonml::ir
