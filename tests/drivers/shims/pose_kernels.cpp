// Emulates a posed device's subgroups and cooperative matrices, by rewriting each kernel's GLSL.
#include <string>

#include "intercept.h"

namespace shim {
namespace {

// A shuffle goes through shared memory, so the whole group must reach it together.
constexpr const char* kShuffles = R"(
shared uint swap_[1024];
uint xor_(uint v, int m) { barrier(); swap_[THREAD] = v; barrier(); return swap_[THREAD ^ m]; }
int xor_(int v, int m) { return int(xor_(uint(v), m)); }
bool xor_(bool v, int m) { return xor_(uint(v), m) != 0u; }
float xor_(float v, int m) { return uintBitsToFloat(xor_(floatBitsToUint(v), m)); }
)";

// A lane owns OWN_ consecutive accumulators of one row.
constexpr const char* kSumUnit = R"(
#define OWN_ (M * N / SUBGROUP_SIZE)
struct SumUnit { float v[OWN_]; };
SumUnit fill_(float x) { SumUnit u; for (int i = 0; i < OWN_; i++) u.v[i] = x; return u; }
)";

// An operand is only its offset, stride and order in shared memory, and is read at the multiply.
constexpr const char* kMatrixFunctions = R"(
#define coopMatLoad(m, from, at, stride, order) m = ivec3(at, stride, order)
#define coopMatStore(m, to, at, stride, order) for (int e_ = 0; e_ < OWN_; e_++) { \
  int p_ = LANE * OWN_ + e_, r_ = order == ROW_MAJOR ? p_ / N : p_ % N; \
  int c_ = order == ROW_MAJOR ? p_ % N : p_ / N; \
  to[(at) + r_ * (stride) + c_ / 4][c_ % 4] = BITS_(m.v[e_]); }
#define HALF_(from, m, r, c) unpackHalf2x16(from[m.x + (r) * m.y + (c) / 8][(c) % 8 / 2])[(c) % 2]
#define AT_(from, m, r, c) HALF_(from, m, m.z == ROW_MAJOR ? r : c, m.z == ROW_MAJOR ? c : r)
#define coopMatMulAdd multiply_
SumUnit multiply_(ivec3 a, ivec3 b, SumUnit c) {
  int row = LANE * OWN_ / N, first = LANE * OWN_ % N;
  NO_UNROLL for (int k = 0; k < K; k++) {
    float x = AT_(LEFT_, a, row, k);
    for (int e = 0; e < OWN_; e++) c.v[e] += x * AT_(RIGHT_, b, k, first + e);
  }
  return c;
}
)";

// The templates stage their operands in two arrays, or in one that later holds the sums' bits.
constexpr const char* kTwoStages =
    "#define LEFT_ left_stage\n#define RIGHT_ right_stage\n#define BITS_";
constexpr const char* kOneStage =
    "#define LEFT_ memory\n#define RIGHT_ memory\n#define BITS_ floatBitsToUint";

/// Stops if the templates no longer have the text that the emulation relies on.
void Replace(std::string& text, const std::string& from, const std::string& to) {
  const size_t at = text.find(from);
  if (at == std::string::npos) Stop("update pose_kernels.cpp: a kernel lacks \"" + from + '"');
  text.replace(at, from.size(), to);
}

void EmulateSubgroups(std::string& text) {
  const std::string size = Setting("POSE_SUBGROUP");
  Replace(text, "i32(gl_SubgroupSize)", size);
  Replace(text, "i32(gl_SubgroupID)", "(THREAD / " + size + ")");
  Replace(text, "i32(gl_SubgroupInvocationID)", "(THREAD % " + size + ")");
  Replace(text, "subgroupShuffleXor(value, u32(mask))", "xor_(value, mask)");
  if (text.find("shuffle_xor(") != text.rfind("shuffle_xor(")) {  // Used, and not only defined.
    Replace(text, "#line 1\n", std::string(kShuffles) + "#line 1\n");
  }
}

void EmulateMatrices(std::string& text) {
  Replace(text, "coopmat<f16, gl_ScopeSubgroup, M, K, gl_MatrixUseA>", "ivec3");
  Replace(text, "coopmat<f16, gl_ScopeSubgroup, K, N, gl_MatrixUseB>", "ivec3");
  Replace(text, "#define SumUnit coopmat<f32, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>",
          kSumUnit);
  Replace(text, "SumUnit(0.0f)", "fill_(0.0f)");
  Replace(text,
          "controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, "
          "gl_SemanticsAcquireRelease)",
          "barrier()");
  const std::string stages = text.find("left_stage") != std::string::npos ? kTwoStages : kOneStage;
  Replace(text, "KERNEL(THREADS) {", stages + kMatrixFunctions + "KERNEL(THREADS) {");
}

/// POSE_FAULT is FROM=>TO. It changes the first FROM of each kernel that has one.
void PlantFault(std::string& text) {
  const std::string fault = Setting("POSE_FAULT");
  if (fault.empty()) return;
  const size_t arrow = fault.find("=>");
  if (arrow == 0 || arrow == std::string::npos) Stop("POSE_FAULT is not of the form FROM=>TO");
  const size_t at = text.find(fault.substr(0, arrow));
  if (at != std::string::npos) text.replace(at, arrow, fault.substr(arrow + 2));
}

}  // namespace

void OnKernelText(std::string& text) {
  PlantFault(text);
  Replace(text, "[[unroll]]",
          "[[dont_unroll]]");  // Unrolled, the emulation takes minutes to compile.
  EmulateSubgroups(text);
  if (text.find("coopmat<") != std::string::npos) EmulateMatrices(text);
}

}  // namespace shim
