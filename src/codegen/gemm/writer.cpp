#include "codegen/gemm/writer.h"

#include <algorithm>

namespace radeonml::codegen {
namespace {

/// As in shaders/tensor_core_types.k.
std::string_view OperandName(DType dtype) {
  switch (dtype) {
    case DType::kBFloat16: return "BFloat16";
    case DType::kFloat32: return "TensorFloat32";
    case DType::kInt32: return "Bytes";
    default: return "Float16";
  }
}

}  // namespace

using namespace ir;

GemmWriter::GemmWriter(const Writer& writer, const Gemm& problem) : Writer(writer), gemm(problem) {
  const bool is_software = target.is_software;
  text.Set("subgroups", config.threads / gemm.device.subgroup_size)
      .Set("tile_m", config.m)
      .Set("tile_n", config.n)
      .Set("tile_k", config.k)
      .Set("split_k", config.split_k)
      .Set("stages", config.stages)
      .Set("prefetch", config.prefetch)
      .Set("window", gemm.window)
      .Set("row_axes", std::max(gemm.rows.Rank(), 1))
      .Set("T", ValueType(gemm.dtype))
      .Set("multiply_add", gemm.definition.is_of_bytes
                               ? "dot_bytes(a, b, c)"
                               : SpellMultiplyAdd(gemm.dtype, "a", "b", "c"))
      // A software device takes seconds to compile what a GPU's compiler unrolls in no time.
      .Set("unroll_stage", is_software ? "NO_UNROLL" : "UNROLL")
      // Intel's compiler gives each unrolled load from shared memory a register for its address.
      .Set("unroll_steps", is_software || gemm.device.has_few_registers ? "NO_UNROLL" : "UNROLL");
  if (const std::optional<device::MatrixShape>& unit = gemm.device.matrix) {
    text.Set("unit_m", unit->m).Set("unit_n", unit->n).Set("unit_k", unit->k);
  }
  if (!UsesMatrixUnits()) return;
  text.Set("Operand", OperandName(gemm.dtype)).Set("has_weights", gemm.has_weights);
  needs_full_subgroups = true;
  const Dims taps = gemm.definition.k.Rank() > 1 ? Dims{2, 2} : Dims{};
  matrix_config =
      MatrixConfig{config, gemm.dtype, taps, gemm.window, gemm.has_weights, gemm.has_plain_vectors};
}

int GemmWriter::Fill(std::string_view slot, const std::function<void(Emitter&)>& write) {
  Emitter emitter(*this);
  emitter.Bind(batch, "batch");
  emitter.Bind(tile, "tile");
  for (int i = 0; i < gemm.rows.Rank(); ++i) {
    emitter.Bind(gemm.rows[i], fmt::format("at.axis[{}]", i));
  }
  emitter.Block("", [&] { write(emitter); });
  const std::string statements = emitter.Text();
  text.Set(slot, statements);
  return static_cast<int>(std::ranges::count(statements, '\n'));
}

void GemmWriter::LocateRows() {
  SetSize("m", gemm.m);
  SetSize("k", padded_k.Count());
  Fill("locate", [&](Emitter& emitter) {
    emitter.FillArray("at.axis", Unflatten(emitter.Named(gemm.m, "row"), Extents(gemm.rows)));
  });
}

void GemmWriter::SetGrid(const Size& tiles_m) {
  workgroups = gemm.batch * tiles_m * tiles_n;
  SetSize("workgroups", workgroups);
  SetSize("tiles_m", tiles_m);
  SetSize("tiles_n", tiles_n);
}

}  // namespace radeonml::codegen
