// What the *_coopmat.k templates are built on: VK_KHR_cooperative_matrix, in GLSL alone.
#define M ${unit_m}
#define N ${unit_n}
#define K ${unit_k}
#define LeftUnit coopmat<f16, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
#define RightUnit coopmat<f16, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define SumUnit coopmat<f32, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
#define NO_SUMS SumUnit(0.0f)
#define ROW_MAJOR gl_CooperativeMatrixLayoutRowMajor
#define COLUMN_MAJOR gl_CooperativeMatrixLayoutColumnMajor

// Eight elements of an operand, and the two ways in which a template slot sets them.
#define Vector u32x4
#define ZEROS u32x4(0u)
#define copy_if(vec, condition, address) if (condition) vec = u32x4_p(address).v[0]
#define set_vector(vec, a, b, c, d, e, f, g, h) \
  vec = u32x4(pack_f16(a, b), pack_f16(c, d), pack_f16(e, f), pack_f16(g, h))

// The counter of an unrolled loop. Mesa may leave a loop of one trip rolled, and the accumulators
// that the counter indexes would then live in memory.
#define TRIP(counter, trips) ((trips) == 1 ? 0 : (counter))

void subgroup_barrier() {
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
}
