#include "codegen/gemm/halo.h"

#include <algorithm>
#include <vector>

#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using namespace ir;

/// Where an element of a stage's weights comes from.
struct Weight {
  Expr batch;
  Expr tap;
  Expr channel;  ///< In its band.
  Expr column;
};

/// The weights of one kind of stage, as [batch][tile][stage][two axes of vectors][element].
class StageWeights {
 public:
  StageWeights(const GemmWriter& writer, const StageKind& kind, const WeightOrder& order)
      : writer_(writer), kind_(kind), order_(order) {}

  Shape shape() const {
    const int columns = writer_.config.n;
    const Shape vectors =
        order_.is_by_column ? Shape{columns, AlongK() + 1} : Shape{AlongK(), columns};
    return Shape{writer_.gemm.batch, writer_.tiles_n, kind_.count}.Joined(vectors).Joined(
        {writer_.config.vector});
  }

  Expr Plain(const Index& at) const {
    const Weight weight = WeightAt(at);
    const int across = writer_.gemm.stencil->taps_across;
    return Of(weight, weight.tap / across, weight.tap % across);
  }

  /// For each upsample phase, the sums of the taps that meet the same pixel. Each term is a map of
  /// its own, because the host folds a mere rearrangement far faster.
  Tensor Summed() const {
    std::vector<Tensor> terms;
    for (const int term : {0, 1, 2, 3}) {
      terms.push_back(Map(shape(), [&](const Index& at) {
        const Weight weight = WeightAt(at);
        const Index summed = Unflatten(weight.tap, {2, 2, 2, 2});  // The phase, and then the tap.
        const Expr down = 2 * summed[2] + summed[0] - term / 2;
        const Expr across = 2 * summed[3] + summed[1] - term % 2;
        return If(IsWithin(down, 3) && IsWithin(across, 3), Widen(Of(weight, down, across)), 0);
      }));
    }
    return Map(shape(), [&](const Index& at) {
      return Narrow(terms[0][at] + terms[1][at] + (terms[2][at] + terms[3][at]), DType::kFloat16);
    });
  }

 private:
  int AlongK() const { return kind_.taps * kPixelVectors; }

  Weight WeightAt(const Index& at) const {
    const Expr along_k = order_.is_by_column ? Min(at[4], AlongK() - 1) : at[3];
    return {at[0], along_k / kPixelVectors,
            at[2] * writer_.config.k + along_k % kPixelVectors * writer_.config.vector + at[5],
            Column(writer_, at[1], order_.column_at(at[order_.is_by_column ? 3 : 4]))};
  }

  /// A band is padded only where it ends with the channels, and there `Right` gives zeros.
  Expr Of(const Weight& weight, const Expr& down, const Expr& across) const {
    return Right(writer_, weight.batch, {down, across, kind_.band->start + weight.channel},
                 weight.column);
  }

  const GemmWriter& writer_;
  const StageKind& kind_;
  const WeightOrder& order_;
};

void FillWeights(GemmWriter& writer, std::string_view slot, const Shape& shape,
                 const IndexFunction& element) {
  writer.Fill(slot, [&](Emitter& emitter) {
    const Shape vectors = shape.Slice(3, 5);
    const Index at = Index{writer.batch, writer.tile, emitter.Named(shape[2], "stage")}.Joined(
        Unflatten(emitter.Named(vectors.Count(), "item"), vectors));
    SetVector(writer, emitter, "right",
              [&](int i) { return element(at.Joined({IndexLiteral(i)})); });
  });
}

Index OuterRows(const Gemm& gemm) {
  return gemm.definition.m.Slice(0, gemm.definition.m.Rank() - 2);
}

Index ImageOf(const Gemm& gemm, Emitter& emitter) {
  return Unflatten(emitter.Named(gemm.stencil->images, "image"), Extents(OuterRows(gemm)));
}

void FillPixels(GemmWriter& writer, std::string_view slot, const Band& band) {
  writer.Fill(slot, [&](Emitter& emitter) {
    emitter.Bind(band.y, "y");
    emitter.Bind(band.x, "x");
    const Expr left = Substitute(band.left, OuterRows(writer.gemm), ImageOf(writer.gemm, emitter));
    LoadAlongK(writer, emitter, "left", left, {band.channel});
  });
}

void FillStages(GemmWriter& writer, const HaloStages& stages, const WeightOrder& order) {
  for (const char* slot : {"load_left", "load_right", "load_repeated", "load_summed"}) {
    writer.text.Set(slot, "{}");
  }
  if (stages.plain.band != nullptr) {
    FillPixels(writer, "load_left", *stages.plain.band);
    const StageWeights weights(writer, stages.plain, order);
    const IndexFunction plain = [&](const Index& at) { return weights.Plain(at); };
    const Tensor packed = writer.gemm.has_weights ? Map(weights.shape(), plain) : Tensor();
    FillWeights(writer, "load_right", weights.shape(),
                [&](const Index& at) { return packed.IsNull() ? plain(at) : packed[at]; });
  }
  if (stages.repeated.band != nullptr) {
    FillPixels(writer, "load_repeated", *stages.repeated.band);
    const Tensor summed = StageWeights(writer, stages.repeated, order).Summed();
    FillWeights(writer, "load_summed", summed.shape(), [&](const Index& at) { return summed[at]; });
  }
  const auto vectors = [&](const StageKind& kind) {
    return kind.band != nullptr ? CeilDiv(kind.band->count, writer.config.vector) : Size(0);
  };
  writer.SetSize("plain_vecs", vectors(stages.plain));
  writer.SetSize("repeated_vecs", vectors(stages.repeated));
  writer.SetSize("plain_stages", stages.plain.count);
  writer.SetSize("repeated_stages", stages.repeated.count);
}

/// Tiles M in rectangles of the image.
void FillPlaces(GemmWriter& writer) {
  const Gemm& gemm = writer.gemm;
  const Stencil& stencil = *gemm.stencil;
  writer.Fill("locate", [&](Emitter& emitter) {
    const Index position = {emitter.Named(stencil.height, "y") / stencil.pooled,
                            emitter.Named(stencil.width, "x") / stencil.pooled};
    emitter.FillArray("at.axis", ImageOf(gemm, emitter).Joined(position));
  });
  const int width = writer.config.halo_width;
  const Size down = CeilDiv(stencil.height, writer.config.m / width);
  const Size across = CeilDiv(stencil.width, width);
  writer.Fill("place", [&](Emitter& emitter) {
    // `Unflatten` would drop an axis whose symbolic size happens to be 1.
    const Shape grid = {gemm.batch, stencil.images, down, across, writer.tiles_n};
    Expr rest = Counter(grid.Count());
    emitter.Bind(rest, "number");
    Index place(grid.size());
    for (int axis = grid.Rank() - 1; axis >= 0; --axis) {
      place[axis] = rest % grid[axis];
      rest = rest / grid[axis];
    }
    emitter.FillArray("place", place);
  });
  writer.SetSize("height", stencil.height);
  writer.SetSize("width", stencil.width);
  writer.SetGrid(stencil.images * down * across);
  writer.SetSize("tiles", writer.workgroups);
}

}  // namespace

Halo::Halo(const Gemm& problem)
    : gemm(problem),
      stencil(*gemm.stencil),
      enlargement(gemm.has_weights && gemm.dtype == DType::kFloat16
                      ? FindEnlargement(gemm.definition, stencil, kPixelVectors * kVec8)
                      : std::nullopt) {}

std::optional<Config> Halo::Configure(const Tile& tile) const {
  constexpr int kMostAccumulators = 128;  // Of a thread.
  const device::Capabilities& device = gemm.device;
  const device::MatrixShape& unit = *device.matrix;
  const bool is_one_unit = unit.is_mma && !gemm.n.symbolic() && gemm.n <= unit.n;
  const Config config{.threads = tile.subgroups * device.subgroup_size,
                      .vector = gemm.MatrixVector(),
                      .m = tile.subgroups * tile.lines * unit.m,
                      .n = is_one_unit ? unit.n : gemm.EvenWidth(tile.widest, 16),
                      .k = kPixelVectors * gemm.MatrixVector(),
                      .halo_width = unit.m * (tile.has_phases ? 2 : 1),
                      .has_phases = tile.has_phases,
                      .has_float16_accumulators = gemm.may_accumulate_in_float16};
  const auto used = [](const Size& side, int length) {
    return side.symbolic() ? 1.0 : 1.0 * side.value() / RoundUp(side.value(), length);
  };
  const double use =
      used(stencil.height, config.m / config.halo_width) * used(stencil.width, config.halo_width);
  const bool fits = config.threads <= device.max_workgroup_size &&
                    config.m * config.n <= kMostAccumulators * config.threads;
  if (!fits || use < 0.5 || (tile.has_phases && !enlargement)) return std::nullopt;
  return config;
}

HaloStages::HaloStages(const Halo& halo, const Config& config) {
  const auto kind = [&](const Band& band, int taps, int width, int height) {
    const auto pitch = static_cast<int>(RoundUp(width, 2));
    return StageKind{&band, CeilDiv(band.count, config.k), taps, pitch, pitch * height};
  };
  const Stencil& stencil = halo.stencil;
  const int height = config.m / config.halo_width;
  plain = kind(config.has_phases ? halo.enlargement->rest : stencil.image,
               stencil.taps_down * stencil.taps_across, config.halo_width + stencil.taps_across - 1,
               height + stencil.taps_down - 1);
  if (!config.has_phases) return;
  repeated =
      kind(halo.enlargement->repeated, kSummedTaps, config.halo_width / 2 + 2, height / 2 + 2);
  if (plain.count == 0) plain.band = nullptr;
}

void FillHalo(GemmWriter& writer, const HaloStages& stages, const WeightOrder& order) {
  const Config& config = writer.config;
  const Stencil& stencil = *writer.gemm.stencil;
  FillPlaces(writer);
  FillStages(writer, stages, order);
  writer.text.Set("side", config.has_phases ? 2 : 1)
      .Set("float16_accumulators", config.has_float16_accumulators ? 1 : 0)
      .Set("pitch", stages.plain.pitch)
      .Set("pixels", stages.plain.pixels)
      .Set("taps_down", stencil.taps_down)
      .Set("taps_across", stencil.taps_across)
      .Set("pooled", stencil.pooled);
  writer.matrix_config->taps = {stencil.taps_down, stencil.taps_across};
  if (!config.has_phases && !config.keeps_weights) return;

  const int64_t repeated = stages.repeated.count.value();
  const int64_t plain = stages.plain.count.value();
  writer.matrix_config->stages = {std::min<int64_t>(repeated, 2),
                                  std::min<int64_t>(plain, repeated > 0 ? 1 : 3)};
  if (!config.has_phases) return;
  constexpr double kSavedShare = 5.0 / 9;
  writer.share_of_work -= kSavedShare * static_cast<double>(stages.repeated.band->count.value()) /
                          static_cast<double>(writer.gemm.channels.value());
}

}  // namespace radeonml::codegen
