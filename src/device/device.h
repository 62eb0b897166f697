// What the runtime needs of a device: allocate, copy, load a binary, record commands, submit, wait.
//
// Every call may come from any thread, but one buffer or recording serves one thread at a time.
// Buffers, kernels and recordings keep their device alive, so any order of release is safe.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "executable/binary.h"

namespace radeonml::device {

namespace cuda {
struct Nvrtc;
}

enum class Backend : uint8_t { kHost, kVulkan, kCuda, kCpu };
/// From the most capable to the least. A software device is a GPU's driver that runs on the CPU.
enum class Kind : uint8_t { kDiscrete, kIntegrated, kVirtual, kCpu, kSoftware };

/// The GEMM tile that one matrix instruction computes, from float16 operands into float32
/// accumulators. M, N and K are each 8 or 16.
struct MatrixShape {
  int m = 0;
  int n = 0;
  int k = 0;
  /// Whether kernels reach it through `shaders/tensor_cores.k`, and not as a cooperative matrix.
  bool is_mma = false;
  /// Whether it can keep its accumulators in float16 too, which doubles a GeForce's rate.
  bool has_float16_accumulators = false;
  bool has_other_operands = false;  ///< Whether it multiplies bfloat16, TF32 and int8 too.
};

/// What generated kernels may rely on, besides 8-, 16- and 64-bit storage and 64-bit integers.
struct Capabilities {
  bool float64 = false;
  bool subgroup_shuffle = false;  ///< For 32-bit types.
  int subgroup_size = 1;          ///< Certain only for kernels that need full subgroups.
  int max_workgroup_size = 128;
  int shared_bytes = 16384;  ///< That a workgroup's variables may take.
  /// CUDA alone: the shared memory that a kernel may ask for at its launch, and how many
  /// multiprocessors each have that much.
  int dynamic_shared_bytes = 0;
  int multiprocessors = 0;
  uint64_t max_buffer_bytes = 0;
  std::optional<MatrixShape> matrix;  ///< On Vulkan, known only once the device is open.
  /// Whether a thread has so few registers that the usual tiles would spill.
  bool has_few_registers = false;
  /// Whether it multiplies bytes more slowly than float32, as a processor without VNNI does.
  bool has_slow_bytes = false;
  /// The most that a dispatch carries itself. A kernel that takes more reads a parameter block.
  size_t argument_bytes = 128;
};

/// The widths of float, in bits, for which every SPIR-V module sets each execution mode.
struct FloatControls {
  std::vector<uint32_t> keep_special_values;
  std::vector<uint32_t> keep_denormals;
  std::vector<uint32_t> round_to_nearest;
};

/// What a compiler must know, beyond the capabilities, to build a binary that the device loads.
struct BinaryFormat {
  // Vulkan
  bool float16_arithmetic = false;
  bool integer_dot = false;
  FloatControls float_controls;
  // CUDA, where a card is usable only if there is a compiler for it.
  std::shared_ptr<const cuda::Nvrtc> nvrtc;
  std::string architecture;  ///< "sm_86" for a cubin, or "compute_90" for PTX.
};

struct Info {
  Backend backend = Backend::kHost;
  int index = 0;  ///< Within the back end, from 0: the N of "vulkan:N".
  Kind kind = Kind::kSoftware;
  std::string name;
  std::string driver;
  uint64_t memory_bytes = 0;
  /// How many threads the CPU device uses, for loading too. 0 for any other.
  int threads = 0;
  /// The same in each back end that offers this card. Zeros if it is not known.
  std::array<uint8_t, 16> uuid{};
  std::array<uint8_t, 16> driver_uuid{};  ///< Zeros but for Vulkan.
  std::array<uint8_t, 8> luid{};          ///< Of the adapter, on Windows. Zeros elsewhere.
  Capabilities capabilities;
  BinaryFormat format;
  /// Whether the card has matrix hardware that is worth using. Emulated units do not count.
  bool has_matrix_units = false;
  std::string unusable;      ///< Why the device cannot be opened; empty if it can.
  bool is_borrowed = false;  ///< Whether it runs on the application's queue or stream.
};

/// Device memory. Its address is a multiple of 16, and it can be read up to the next such multiple.
class Buffer {
 public:
  virtual ~Buffer() = default;

  virtual uint64_t address() const = 0;
  virtual size_t size() const = 0;

  /// Copies that follow all runs submitted so far, and are complete on return.
  virtual void Write(size_t offset, std::span<const std::byte> bytes) = 0;
  virtual void Read(size_t offset, std::span<std::byte> bytes) = 0;

  /// A view for the host, the same one for the buffer's whole life: the memory itself where the
  /// host reads it fast, and otherwise a mirror. Either way, call `Fetch` before reading it and
  /// `Publish` after writing it.
  virtual std::span<std::byte> HostView() = 0;
  virtual void Fetch() = 0;
  virtual void Publish() = 0;
  /// The same for a caller that only writes. It may be device memory that is slow to read.
  virtual std::span<std::byte> WriteOnlyView() { return HostView(); }
  /// Whether `HostView`, and whether `WriteOnlyView`, is a mirror. The host may use one of those
  /// while the device uses the buffer.
  virtual bool mirrors_reads() const { return false; }
  virtual bool mirrors_writes() const { return false; }

  /// A buffer may stand in for memory of another API. A run takes that memory's contents before it
  /// reads the buffer, and gives them back once it has written it.
  virtual void TakeContents() {}
  virtual void GiveContents() {}
};

/// Compares addresses, because two buffers may wrap the same memory of the application.
inline bool Overlap(const Buffer& a, const Buffer& b) {
  return &a == &b || std::max(a.address(), b.address()) <
                         std::min(a.address() + a.size(), b.address() + b.size());
}

/// One level and layer of the application's `VkImage`, which is in `layout` whenever we do not use
/// it.
struct Texture {
  uint64_t handle = 0;
  int32_t layout = 0;
  uint32_t level = 0;
  uint32_t layer = 0;

  bool operator==(const Texture&) const = default;
};

/// A copy of a rectangle between a texture and rows of pixels in a buffer.
struct TextureCopy {
  Texture texture;
  std::array<int32_t, 2> corner{};
  std::array<uint32_t, 2> extent{};
  const Buffer* buffer = nullptr;
  size_t offset = 0;
  uint32_t row_pixels = 0;
  bool writes_texture = false;

  bool operator==(const TextureCopy&) const = default;
};

/// What a driver's compiler says of a kernel.
struct KernelStatistics {
  std::map<std::string, double> figures;  ///< Under the driver's own names.
  /// Whether it keeps values in memory for lack of registers. Unset if no figure shows that.
  std::optional<bool> spills;
};

/// An entry point of a binary that a device has loaded.
class Kernel {
 public:
  virtual ~Kernel() = default;
};

/// A dispatch of a kernel, or a copy of a texture.
struct Command {
  std::shared_ptr<const Kernel> kernel;
  /// A device may run a few more, which the kernel must ignore.
  uint32_t workgroups = 0;
  std::vector<std::byte> arguments;
  bool waits = true;  ///< Whether all earlier commands must finish first.
  double work = 0;    ///< Roughly, in arithmetic operations. Submissions are bounded by it.
  /// In place of a kernel, with one workgroup. Only Vulkan has textures.
  std::optional<TextureCopy> copy;

  bool operator==(const Command&) const = default;
};

template <typename T>
std::span<const std::byte> BytesOf(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

inline constexpr std::chrono::nanoseconds kForever = std::chrono::nanoseconds::max();

/// Work that has been given to a device. What it uses may be freed once this object is destroyed.
class Work {
 public:
  virtual ~Work() = default;

  /// Whether it has finished in that time. With 0, it polls.
  virtual bool WaitFor(std::chrono::nanoseconds timeout) = 0;
  /// Whether it is among commands of the application's, which may run it later, or many times.
  virtual bool is_lent() const { return false; }
};

/// Commands as a command buffer or a CUDA graph, to be run any number of times. Each run sees all
/// earlier copies and runs. The recording and the buffers that it uses must outlive its runs.
class Recording {
 public:
  virtual ~Recording() = default;

  /// Queues a run and waits for nothing, not even for an earlier run of this recording.
  virtual std::unique_ptr<Work> Submit() = 0;
  /// Submits and waits, with no allocation. A device that submits in parts stops between them if
  /// the thread is cancelled.
  virtual void Run() = 0;
};

/// What a device has done since it was opened.
struct Counters {
  std::atomic<uint64_t> allocations{0};
  std::atomic<uint64_t> live_bytes{0};
  std::atomic<uint64_t> compilations{0};
  std::atomic<uint64_t> recordings{0};
  std::atomic<uint64_t> host_copies{0};  ///< Reads and writes of buffers by the host.
  std::atomic<uint64_t> waits{0};        ///< How often the host has waited for the device.
};

class Exchange;

/// Copies bytes to the start of a buffer, within `Device::Upload`. Any thread may call it.
using Uploader = std::function<void(Buffer&, std::span<const std::byte>)>;

class Device {
 public:
  virtual ~Device() = default;

  virtual const Info& info() const = 0;
  virtual const Counters& counters() const = 0;

  /// The contents are unspecified. `bytes` may be 0.
  virtual std::shared_ptr<Buffer> Allocate(size_t bytes) = 0;
  /// Host memory that kernels can reach. Its `HostView` shows what they wrote once they finish.
  virtual std::shared_ptr<Buffer> AllocateReadBack(size_t bytes) = 0;
  /// The caller's memory as a buffer of any alignment, if kernels can reach it there. Otherwise
  /// null.
  virtual std::shared_ptr<Buffer> Borrow(std::span<std::byte> /*memory*/) { return nullptr; }
  /// Lets `fill` write `total_bytes` to buffers that no work has used yet, in one batch. The copies
  /// overlap with `fill`, and are complete on return.
  virtual void Upload(size_t /*total_bytes*/, const std::function<void(const Uploader&)>& fill) {
    fill([](Buffer& buffer, std::span<const std::byte> bytes) { buffer.Write(0, bytes); });
  }

  /// Gives a kernel for each entry point.
  virtual std::vector<std::shared_ptr<Kernel>> Load(const executable::Binary& binary) = 0;
  /// The statistics of the driver's compiler for a binary. Empty if the driver gives none.
  virtual KernelStatistics Statistics(const executable::Binary& /*binary*/) { return {}; }

  virtual std::unique_ptr<Recording> Record(std::span<const Command> commands) = 0;
  /// Whether it can queue commands with no recording, and sooner than it could make one.
  virtual bool CanLaunch() const { return false; }
  /// Does so. The kernels and the buffers must outlive the work.
  virtual std::unique_ptr<Work> Launch(std::span<const Command> /*commands*/) { return nullptr; }
  /// Adds the commands to the application's `VkCommandBuffer`, or to the stream that it captures.
  /// The work must outlive their last submission, but not their execution.
  virtual std::unique_ptr<Work> RecordInto(void* command_buffer,
                                           std::span<const Command> commands) = 0;
  /// Runs the commands once, each after the last has finished, and returns the seconds that each
  /// took by the device's own clock.
  virtual std::vector<double> Time(std::span<const Command> commands) = 0;
  /// Whether the application is capturing the device's stream into a graph.
  virtual bool IsCaptured() const { return false; }
  /// Null if it shares nothing with other APIs.
  virtual Exchange* exchange() { return nullptr; }
};

}  // namespace radeonml::device
