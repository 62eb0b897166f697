#include "device/cuda/discovery.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "base/error.h"
#include "device/architectures.h"
#include "device/cuda/api.h"
#include "device/cuda/cuda_device.h"
#include "device/cuda/nvrtc_search.h"

namespace radeonml::device::cuda {
namespace {

/// Turing, the first with `ldmatrix`.
constexpr int kOldestArchitecture = 75;
constexpr size_t kMostArgumentBytes = 4096;

/// What the driver tells of a card without a context.
class Card {
 public:
  Card(const Driver& cu, int index) : cu_(cu), index_(index) {
    Check(cu.DeviceGet(&device_, index));
  }

  CUdevice device() const { return device_; }

  int Architecture() const {
    return 10 * Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  }

  std::string WhyUnusable() const {
    if (Architecture() < kOldestArchitecture) {
      return fmt::format("it is sm_{}, and sm_{} or later is needed", Architecture(),
                         kOldestArchitecture);
    }
    const bool prohibited =
        Attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED;
    return prohibited ? "its compute mode is Prohibited" : "";
  }

  Info Describe() const {
    std::array<char, 256> name{};
    size_t bytes = 0;
    CUuuid uuid{};
    Check(cu_.DeviceGetName(name.data(), name.size() - 1, device_));
    Check(cu_.DeviceTotalMem(&bytes, device_));
    Check(cu_.DeviceGetUuid(&uuid, device_));
    std::array<char, 8> luid{};
    // It fails on Linux, and for a card that Windows does not drive.
    if (unsigned nodes = 0; cu_.DeviceGetLuid(luid.data(), &nodes, device_) != CUDA_SUCCESS)
      luid = {};
    const bool has_tensor_cores =
        ArchitectureOf({.vendor = vendor::kNvidia, .name = name.data()}).has_fast_matrix_units;
    const MatrixShape unit{.m = 16,
                           .n = 8,
                           .k = Architecture() < 80 ? 8 : 16,
                           .is_mma = true,
                           .has_float16_accumulators = true,
                           .has_other_operands = Architecture() >= 80};
    return {
        .backend = Backend::kCuda,
        .index = index_,
        .kind =
            Attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0 ? Kind::kIntegrated : Kind::kDiscrete,
        .name = name.data(),
        .driver = fmt::format("CUDA {}", VersionText(cu_.version)),
        .memory_bytes = bytes,
        .uuid = std::bit_cast<decltype(Info::uuid)>(uuid),
        .luid = std::bit_cast<decltype(Info::luid)>(luid),
        .capabilities = {.float64 = true,
                         .subgroup_shuffle = true,
                         .subgroup_size = 32,
                         .max_workgroup_size = Attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                         .shared_bytes = Attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
                         .dynamic_shared_bytes =
                             Attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                         .multiprocessors = Attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                         .max_buffer_bytes = bytes,
                         .matrix = has_tensor_cores ? std::optional(unit) : std::nullopt,
                         .argument_bytes = kMostArgumentBytes},
        .has_matrix_units = has_tensor_cores && Architecture() >= kOldestArchitecture,
        .unusable = WhyUnusable()};
  }

 private:
  void Check(CUresult result) const { cu_.Check(result, "describe a card"); }

  int Attribute(CUdevice_attribute attribute) const {
    int value = 0;
    Check(cu_.DeviceGetAttribute(&value, attribute, device_));
    return value;
  }

  const Driver& cu_;
  int index_;
  CUdevice device_ = 0;
};

Candidate CandidateFor(const Driver& cu, int index, const std::filesystem::path& folder,
                       const std::optional<BorrowedStream>& borrowed = {}) {
  const Card card(cu, index);
  Info info = card.Describe();
  info.is_borrowed = borrowed.has_value();
  if (!info.unusable.empty()) return {info};
  const int architecture = card.Architecture();
  try {
    const auto nvrtc = std::make_shared<const Nvrtc>(FindNvrtc(folder, cu.version));
    info.format = {.nvrtc = nvrtc, .architecture = nvrtc->TargetFor(architecture)};
    info.driver +=
        fmt::format(", NVRTC {} for {}", VersionText(nvrtc->version), info.format.architecture);
    return {info, [=, device = card.device()](const OpenOptions&) {
              return std::make_shared<CudaDevice>(
                  std::make_shared<Services>(cu, device, info, borrowed));
            }};
  } catch (const Error& error) {
    info.unusable = error.what();
    return {info};
  }
}

}  // namespace

std::vector<Candidate> Discover(const std::filesystem::path& folder) {
  const Driver cu = Driver::Load(folder);
  int count = 0;
  cu.Check(cu.DeviceGetCount(&count), "count the cards");
  if (count == 0) cu.Check(CUDA_ERROR_NO_DEVICE, "start");
  std::vector<Candidate> candidates(count);
  for (int i = 0; i < count; ++i) candidates[i] = CandidateFor(cu, i, folder);
  return candidates;
}

std::shared_ptr<Device> Borrow(CUstream_st* stream) {
  if (stream == CU_STREAM_PER_THREAD) {
    Fail(Status::kBadParameter, "cudaStreamPerThread is another stream on each thread: create one");
  }
  const Driver cu = Driver::Load({});
  CUcontext context = nullptr;
  const CUresult found = cu.StreamGetCtx(stream, &context);
  if (found == CUDA_ERROR_INVALID_CONTEXT) {
    Fail(Status::kBadParameter,
         "a default stream needs a current context, and this thread has none: call cudaSetDevice "
         "or cuCtxSetCurrent first");
  }
  if (found == CUDA_ERROR_INVALID_HANDLE) Fail(Status::kBadParameter, "that is not a live stream");
  cu.Check(found, "find the stream's context");
  CUdevice device = 0;
  Context(cu, device, context).Call("find the stream's card", &Driver::CtxGetDevice, &device);
  // A CUdevice is the card's number.
  const Candidate card = CandidateFor(cu, device, {}, BorrowedStream{context, stream});
  if (!card.open) {
    Fail(Status::kDeviceNotFound, "the stream is on {}: {}", card.info.name, card.info.unusable);
  }
  return card.open({});
}

std::shared_ptr<Buffer> Wrap(Device& device, uint64_t address, size_t bytes) {
  auto* ours = dynamic_cast<CudaDevice*>(&device);
  if (ours == nullptr) {
    Fail(Status::kBadParameter, "the context is on {}, not on CUDA", SelectorOf(device.info()));
  }
  return ours->Wrap(address, bytes);
}

}  // namespace radeonml::device::cuda
