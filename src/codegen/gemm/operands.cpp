#include <vector>

#include "codegen/gemm/writer.h"
#include "ir/polynomial.h"
#include "ir/rounding.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using namespace ir;

/// A float32 value that is given as a float16 operand is rounded on its way into a vec8. A vec4
/// holds float32, so there it must be rounded first to give the same result.
Expr AsOperand(const GemmWriter& writer, const Expr& value) {
  const bool needs_rounding = writer.target.float16_operands && writer.config.vector == kVec4 &&
                              writer.gemm.definition.accumulators.front().dtype() != value.dtype();
  return needs_rounding ? Rounded(value) : value;
}

/// As `Column`, but whole vectors stay whole.
Expr ColumnOfVector(const GemmWriter& writer, const Expr& n_vec, int i) {
  const int width = writer.config.vector;
  if (KnownDivisor(writer.gemm.n.expr()) % width != 0) {
    return Column(writer, writer.tile, n_vec * width + i);
  }
  const Expr vector = writer.tile * (writer.config.n / width) + n_vec;
  return Min(vector, writer.gemm.n / width - 1) * width + i;
}

/// The weights as [batch][tile][K][column], or null if the right operand is not weights.
Tensor PackAlongN(const GemmWriter& writer) {
  if (!writer.gemm.has_weights) return {};
  const Shape tiles = {writer.gemm.batch, writer.tiles_n};
  return Map(tiles.Joined(writer.padded_k).Joined({writer.config.n}), [&](const Index& at) {
    const Expr column = Column(writer, at[1], at.back());
    const Expr weight = Right(writer, at[0], at.Slice(2, at.Rank() - 1), column);
    // A processor would spend longer converting each weight than multiplying by it.
    return writer.gemm.engine == kLanes ? Widen(weight) : weight;
  });
}

void SetRightAlongN(const GemmWriter& writer, Emitter& emitter, const Tensor& packed,
                    const Expr& step, const Expr& n_vec) {
  const Index k = Unflatten(step, writer.padded_k);
  SetVector(writer, emitter, "right", [&](int i) {
    const Index at = Index{writer.batch, writer.tile}.Joined(k);
    return packed.IsNull() ? Right(writer, writer.batch, k, ColumnOfVector(writer, n_vec, i))
                           : packed[at.Joined({n_vec * writer.config.vector + i})];
  });
}

}  // namespace

void SetVector(const GemmWriter& writer, Emitter& emitter, std::string_view name,
               const std::function<Expr(int)>& element) {
  std::vector<Expr> elements(writer.config.vector);
  for (int i = 0; Expr& each : elements) each = element(i++);
  if (!writer.UsesMatrixUnits()) return emitter.FillArray(name, elements);
  emitter.FillVector(name, elements, emitter.Named(DType::kBool, "is_inside"));
}

// It clamps where it could branch, so that all of a stage's loads are in flight together.
Expr Right(const GemmWriter& writer, const Expr& batch, const Index& k, const Expr& column) {
  const passes::Gemm& definition = writer.gemm.definition;
  const Size& channels = writer.gemm.channels;
  const Index clamped = k.With(k.Rank() - 1, Min(k.back(), channels - 1));
  const Index at = writer.gemm.Batch(batch).Joined(clamped).Joined(writer.gemm.Columns(column));
  const Index variables = definition.batch.Joined(definition.k).Joined(definition.n);
  const Expr value = Substitute(AsOperand(writer, definition.right), variables, at);
  return Select(k.back() < channels, value, 0);
}

Expr Column(const GemmWriter& writer, const Expr& tile, const Expr& position) {
  return Min(tile * writer.config.n + position, writer.gemm.n - 1);
}

Shape Vectors(const GemmWriter& writer, const Index& k) {
  return Extents(k).With(k.Rank() - 1, CeilDiv(Extents(k).back(), writer.config.vector));
}

void LoadAlongK(const GemmWriter& writer, Emitter& emitter, std::string_view name,
                const Expr& operand, const Index& k) {
  const int width = writer.config.vector;
  const Size length = Extents(k).back();
  const Index at =
      Unflatten(emitter.Named(Vectors(writer, k).Count(), "k_vec"), Vectors(writer, k));
  const auto element = [&](const Expr& position) {
    return Substitute(operand, writer.gemm.definition.batch.Joined(k),
                      writer.gemm.Batch(writer.batch).Joined(at.With(at.Rank() - 1, position)));
  };
  // The last vector may be partly padding. It gets its own branch, so that the others load as one.
  const Size whole = length / width;
  SetVector(writer, emitter, name, [&](int i) {
    const Expr tail = (whole * width + i).expr();
    return If(at.back() < whole, element(at.back() * width + i),
              If(tail < length, element(tail), 0));
  });
}

void LoadLeftRows(GemmWriter& writer) {
  const passes::Gemm& definition = writer.gemm.definition;
  writer.LocateRows();
  writer.Fill("load_left", [&](Emitter& emitter) {
    if (writer.gemm.engine == kLanes) emitter.LoadInPairs();
    LoadAlongK(writer, emitter, "left", AsOperand(writer, definition.left), definition.k);
  });
  writer.SetGrid(CeilDiv(writer.gemm.m, writer.config.m));
}

void LoadRightAlongK(GemmWriter& writer) {
  const Config& config = writer.config;
  const Shape vectors = Vectors(writer, writer.gemm.definition.k);
  // `at` is [batch][tile][vector of K][column][element], which is also how weights are packed.
  const auto element = [&](const Index& at) {
    const Index k = at.Slice(2, at.Rank() - 2);
    return Right(writer, at[0], k.With(k.Rank() - 1, k.back() * config.vector + at.back()),
                 Column(writer, at[1], at[at.Rank() - 2]));
  };
  const Shape shape =
      Shape{writer.gemm.batch, writer.tiles_n}.Joined(vectors).Joined({config.n, config.vector});
  const Tensor packed = writer.gemm.has_weights ? Map(shape, element) : Tensor();
  writer.Fill("load_right", [&](Emitter& emitter) {
    const Index k = Unflatten(emitter.Named(vectors.Count(), "k_vec"), vectors);
    const Expr column = emitter.Named(config.n, "column");
    SetVector(writer, emitter, "right", [&](int i) {
      const Index at = Index{writer.batch, writer.tile}.Joined(k).Joined({column, IndexLiteral(i)});
      return packed.IsNull() ? element(at) : packed[at];
    });
  });
}

void LoadRightAlongN(GemmWriter& writer) {
  const Tensor packed = PackAlongN(writer);
  writer.Fill("load_right", [&](Emitter& emitter) {
    const Expr n_vec = emitter.Named(writer.config.n / writer.config.vector, "n_vec");
    SetRightAlongN(writer, emitter, packed, emitter.Named(writer.padded_k.Count(), "k"), n_vec);
  });
}

void LoadRightByStep(GemmWriter& writer) {
  const Tensor packed = PackAlongN(writer);
  writer.Fill("load_right", [&](Emitter& emitter) {
    const Expr n_vec = emitter.Named(writer.config.n / kVec4, "n_vec");
    const Expr step = emitter.Named(kVec4, "step");
    const Expr k_vec = emitter.Named(writer.padded_k.Count() / kVec4, "k_vec");
    emitter.SetUnrolled({step, n_vec});
    SetRightAlongN(writer, emitter, packed, k_vec * kVec4 + step, n_vec);
  });
}

void LoadWeightsByStep(GemmWriter& writer) {
  const Tensor packed = PackAlongN(writer);
  writer.Fill("address_weights", [&](Emitter& emitter) {
    const Expr k = emitter.Named(writer.padded_k.Count() / kVec4, "k_vec") * kVec4;
    const Index at = Index{writer.batch, writer.tile}.Joined(Unflatten(k, writer.padded_k));
    emitter.Line("weights = {};", emitter.AddressOf(packed[at.Joined({IndexLiteral(0)})]));
  });
  writer.Fill("load_right", [&](Emitter& emitter) {
    const Expr step = emitter.Named(kVec4, "step");
    const Expr n_vec = emitter.Named(writer.config.n / kVec4, "n_vec");
    emitter.SetUnrolled({step, n_vec});
    const Tensor weights = Input(packed.dtype(), {kVec4, writer.config.n});
    emitter.BindAddress(weights, "weights");
    SetVector(writer, emitter, "right", [&](int i) { return weights[{step, n_vec * kVec4 + i}]; });
  });
}

}  // namespace radeonml::codegen
