// The instructions of the tensor cores, and the translation of `asm`.
#include <bit>
#include <numeric>

#include "session.h"

namespace cuda_sim {
namespace {

constexpr const char* kSource = R"cuda(
__shared__ Quad tile[64];
unsigned at(const void* p) { return unsigned(__cvta_generic_to_shared(p)); }
void copy(const Quad* to, const int* from, int bytes) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;"
               : : "r"(at(to)), "l"(from), "r"(bytes) : "memory");
}
void commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }
template <int kPending> void wait() { asm volatile("cp.async.wait_group %0;" :: "n"(kPending)); }
Quad load(unsigned address) {
  Quad m;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(m.x), "=r"(m.y), "=r"(m.z), "=r"(m.w) : "r"(address));
  return m;
}

// data holds A (16x16) and B (16x8), row-major, and gets 1000 + A * B. n is the depth of one mma.
KERNEL(product) {
  const int lane = threadIdx.x;
  for (int i = lane; i < 192; i += 32) {
    asm("cvt.rn.f16x2.f32 %0, %2, %1;"
        : "=r"(((int*)tile)[i]) : "f"(float(data[2 * i])), "f"(float(data[2 * i + 1])));
  }
  __syncwarp();
  const Quad a = load(at(&tile[lane % 16 * 2 + lane / 16]));
  int b[2];
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
               : "=r"(b[0]), "=r"(b[1]) : "r"(at(&tile[32 + lane % 16])));
  float c[4] = {1000, 1000, 1000, 1000};
  if (n == 16) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b[0]), "r"(b[1]));
  } else for (int half = 0; half < 2; half++)
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
        : "r"(half ? a.z : a.x), "r"(half ? a.w : a.y), "r"(b[half]));
  for (int i = 0; i < 4; i++) data[i / 2 * 64 + lane * 2 + i % 2] = int(c[i]);
}

KERNEL(fragments) {
  tile[threadIdx.x] = ((Quad*)data)[threadIdx.x];
  __syncwarp();
  ((Quad*)data)[threadIdx.x] = load(at(&tile[threadIdx.x]));
}
KERNEL(strided) { data[0] = load(at(tile) + threadIdx.x * n).x; }
KERNEL(lane_exits) { if (threadIdx.x != n) data[0] = load(at(tile)).x; }

KERNEL(pipeline) {
  tile[0].x = tile[1].x = tile[2].x = 7;
  copy(&tile[0], data, 16);
  commit();
  copy(&tile[1], data + 4, 4);
  commit();
  copy(&tile[2], nullptr, 0);
  int* out = data + 8;
  auto look = [&] { for (int i = 0; i < 3; i++) *out++ = ((volatile Quad*)tile)[i].x; };
  look();
  wait<1>();
  look();
  wait<0>();
  look();
  commit();
  wait<0>();
  look();
  *out = tile[1].y;
}
KERNEL(copy_from) { copy(tile, data + n, 16); }

KERNEL(to_half) {
  unsigned short half;
  float back;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(__uint_as_float(data[threadIdx.x])));
  asm("cvt.f32.f16 %0, %1;" : "=f"(back) : "h"(half));
  data[threadIdx.x] = half;
  data[blockDim.x + threadIdx.x] = __float_as_uint(back);
}
)cuda";

TEST_CASE_FIXTURE(Session, "the fragments of mma and ldmatrix give a matrix product") {
  std::vector<int> operands(384), expected(128, 1000);
  for (int i = 0; i < 384; i++) operands[i] = i * i % 31 - 15;
  for (int i = 0; i < 128; i++) {
    for (int k = 0; k < 16; k++) {
      expected[i] += operands[i / 8 * 16 + k] * operands[256 + k * 8 + i % 8];
    }
  }
  for (const int depth : {8, 16}) {
    const CUdeviceptr data = Upload(operands);
    Ok(Run(Kernel(kSource, "product"), 1, 32, data, depth));
    CHECK(Download(data, 128) == expected);
  }
}

TEST_CASE_FIXTURE(Session, "ldmatrix gives lane i word i of each matrix") {
  std::vector<int> words(128), expected(128);
  std::iota(words.begin(), words.end(), 0);
  for (int i = 0; i < 128; i++) expected[i] = i % 4 * 32 + i / 4;
  const CUdeviceptr data = Upload(words);
  Ok(Run(Kernel(kSource, "fragments"), 1, 32, data));
  CHECK(Download(data, 128) == expected);
}

TEST_CASE_FIXTURE(Session, "ldmatrix checks its rows and its lanes") {
  const auto run = [&](const char* name, int n) {
    return Run(Kernel(kSource, name), 1, 32, Allocate(1), n);
  };
  SUBCASE("misaligned") { CHECK(run("strided", 8) == CUDA_ERROR_MISALIGNED_ADDRESS); }
  SUBCASE("out of range") { CHECK(run("strided", 48) == CUDA_ERROR_ILLEGAL_ADDRESS); }
  SUBCASE("a lane has exited") { CHECK(run("lane_exits", 5) == CUDA_ERROR_ILLEGAL_INSTRUCTION); }
  SUBCASE("a bank conflict, on request") {
    CHECK(run("strided", 32) == CUDA_SUCCESS);
    const ScopedSetting setting("CUDA_SIM_BANK_CONFLICTS", "error");
    CHECK(run("strided", 16) == CUDA_SUCCESS);
    CHECK(run("strided", 0) == CUDA_SUCCESS);
    CHECK(run("strided", 32) == CUDA_ERROR_LAUNCH_FAILED);
    CHECK(LastErrorSays("bank conflict"));
  }
}

TEST_CASE_FIXTURE(Session, "cp.async leaves poison until the wait that covers it") {
  std::vector<int> words(21);
  std::iota(words.begin(), words.end(), 10);
  const CUdeviceptr data = Upload(words);
  Ok(Run(Kernel(kSource, "pipeline"), 1, 1, data));
  CHECK(Download(data + 32, 13) == std::vector{-1, -1, -1, 10, -1, -1, 10, 14, -1, 10, 14, 0, 0});
}

TEST_CASE_FIXTURE(Session, "cp.async checks its source") {
  const auto run = [&](int n) { return Run(Kernel(kSource, "copy_from"), 1, 1, Allocate(11), n); };
  CHECK(run(4) == CUDA_SUCCESS);
  SUBCASE("misaligned") { CHECK(run(2) == CUDA_ERROR_MISALIGNED_ADDRESS); }
  SUBCASE("out of range") { CHECK(run(8) == CUDA_ERROR_ILLEGAL_ADDRESS); }
}

TEST_CASE_FIXTURE(Session, "cvt rounds to even, and gives the canonical NaN") {
  const auto bits = [](float x) { return std::bit_cast<int>(x); };
  const CUdeviceptr data = Upload({bits(2049), bits(2051), bits(65520), -1, 0, 0, 0, 0});
  Ok(Run(Kernel(kSource, "to_half"), 1, 4, data));
  CHECK(Download(data, 8) == std::vector{0x6800, 0x6802, 0x7C00, 0x7FFF, bits(2048), bits(2052),
                                         0x7F800000, 0x7FFFFFFF});
}

TEST_CASE_FIXTURE(Session, "an instruction that the stand-in lacks is named") {
  const char* source = R"(KERNEL(k) { asm("brev.b32 %0, %1;" : "=r"(*data) : "r"(n)); })";
  CHECK(Run(Kernel(source, "k"), 1, 1, Allocate(1)) == CUDA_ERROR_NOT_SUPPORTED);
  CHECK(LastErrorSays("brev_b32"));
}

}  // namespace
}  // namespace cuda_sim
