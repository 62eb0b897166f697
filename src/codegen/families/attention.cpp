// Fused attention: a GEMM whose left operand is a softmax of another GEMM, and is never stored.

#include <array>

#include "codegen/families/families.h"
#include "ir/polynomial.h"
#include "ir/traverse.h"

namespace radeonml::codegen {
namespace {

using namespace ir;

template <Engine... kEngines>
bool Supports(const Gemm& gemm) {
  return gemm.definition.attention && ((gemm.engine == kEngines) || ...);
}

/// Up to four lanes share a query, so that each has a whole vector of its weights.
bool SupportsCoopmat(const Gemm& gemm) {
  const device::Capabilities& device = gemm.device;
  return Supports<kCoopmat>(gemm) && !device.has_few_registers && device.subgroup_shuffle &&
         device.subgroup_size >= device.matrix->m && device.subgroup_size <= 4 * device.matrix->m;
}

SearchSpace LanesConfigs(const Gemm& gemm) { return kGemmLanes.configs(gemm); }

/// Each tile along N computes the scores again, so one tile takes a whole head of any usual size.
template <int kVector>
SearchSpace GpuConfigs(const Gemm& gemm) {
  return {Config{.threads = 128, .vector = kVector, .m = 64, .n = gemm.EvenWidth(128, 32)}};
}

SearchSpace CoopmatConfigs(const Gemm& gemm) {
  return {Config{.threads = gemm.Subgroups() * gemm.device.subgroup_size,
                 .vector = kVec8,
                 .m = gemm.Subgroups() * gemm.device.matrix->m,
                 .n = gemm.EvenWidth(128, 32)}};
}

/// Tiles M in consecutive queries, and fills the slots that take the place of `load_left`.
void ComputeLeft(GemmWriter& writer) {
  const passes::Gemm& definition = writer.gemm.definition;
  const passes::Attention& attention = *definition.attention;
  const auto at_key = [&](Emitter& emitter, const Expr& expr) {
    const Expr key = emitter.Named(writer.gemm.channels, "key");
    return Substitute(expr, definition.batch.Joined(definition.k),
                      writer.gemm.Batch(writer.batch).Joined({key}));
  };
  const auto load = [&](std::string_view slot, std::string_view name, const Expr& operand) {
    writer.Fill(slot, [&](Emitter& emitter) {
      LoadAlongK(writer, emitter, name, at_key(emitter, operand), attention.channels);
    });
  };
  const auto compute = [&](std::string_view slot, const Expr& expr) {
    writer.Fill(slot, [&](Emitter& emitter) {
      emitter.Bind(attention.similarity, "similarity");
      emitter.Bind(attention.own_score, "score");
      emitter.Bind(attention.greatest, "greatest");
      emitter.Bind(attention.total, "total");
      emitter.FillArray("result", std::array{at_key(emitter, expr)});
    });
  };
  writer.LocateRows();
  writer.SetSize("keys", writer.gemm.channels);
  writer.SetSize("channel_vecs", Vectors(writer, attention.channels).Count());
  load("load_query", "left", attention.query);
  load("load_key", "right", attention.key);
  compute("score", attention.score);
  using Weights = passes::Attention::Weights;
  writer.text.Set("weigh", "{}")
      .Set("relative", writer.matrix_config ? "fast_exp2(excess * 1.44269504f)" : "exp_f32(excess)")
      .Set("passes", attention.IsSoftmax() ? 1 : 2)
      .Set("zeroes_masked_rows", attention.weights == Weights::kMaskedSoftmax ? 1 : 0);
  if (!attention.IsSoftmax()) compute("weigh", definition.left);
  writer.SetGrid(CeilDiv(writer.gemm.m, writer.config.m));
  if (!writer.matrix_config) return;
  const Size channels = Extents(attention.channels).Count();
  writer.matrix_config->has_plain_vectors = KnownDivisor(channels.expr()) % kVec8 == 0;
  writer.matrix_config->attention_passes = attention.IsSoftmax() ? 1 : 2;
  writer.matrix_config->has_wide_heads = channels.symbolic() || channels > 64;
}

void EmitLanes(GemmWriter& writer) {
  ComputeLeft(writer);
  LoadRightByStep(writer);
  FillEpilogue(writer);
}

void EmitTiled(GemmWriter& writer) {
  ComputeLeft(writer);
  LoadRightAlongN(writer);
  FillEpilogue(writer);
}

void EmitCoopmat(GemmWriter& writer) {
  ComputeLeft(writer);
  LoadRightAlongK(writer);
  FillEpilogue(writer);
}

void EmitMma(GemmWriter& writer) {
  constexpr int kKeys = 64;
  ComputeLeft(writer);
  LoadRightAlongN(writer);
  FillEpilogueInTwo(writer);
  writer.text.Set("has_whole_tiles", KnownDivisor(writer.gemm.channels.expr()) % kKeys == 0);
}

}  // namespace

const GemmFamily kAttentionLanes{"attention_lanes", "attention", Supports<kLanes>, LanesConfigs,
                                 EmitLanes};
const GemmFamily kAttentionTiled{"attention_tiled", "attention", Supports<kTiled, kCoopmat>,
                                 GpuConfigs<kVec4>, EmitTiled};
const GemmFamily kAttentionCoopmat{"attention_coopmat", "attention", SupportsCoopmat,
                                   CoopmatConfigs, EmitCoopmat};
const GemmFamily kAttentionMma{"attention_mma", "attention", Supports<kMma>, GpuConfigs<kVec8>,
                               EmitMma};

}  // namespace radeonml::codegen
