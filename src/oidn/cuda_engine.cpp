#include <cstring>
#include <deque>
#include <utility>

#include "RadeonML_cuda.h"
#include "oidn/cuda_driver.h"
#include "oidn/engine.h"
#include "oidn/error.h"
#include "oidn/job.h"

namespace radeonml::oidn {
namespace {

using RunHandle = cli::Owner<rml_run, rmlReleaseRun>;

class OnCudaStream final : public Engine {
 public:
  OnCudaStream(int ordinal, void* stream) : driver_(std::make_shared<CudaDriver>(ordinal, stream)) {
    const CudaDriver::Scope scope(*driver_);
    context_ = cli::ContextHandle::From(rmlCreateContextFromCudaStream,
                                        static_cast<CUstream_st*>(stream), 0);
  }

  rml_context context() const override { return context_; }

  Memory Allocate(size_t bytes, Storage storage) override {
    if (storage == Storage::kManaged)
      Fail(Code::kInvalidArgument, "the device has no managed memory");
    if (storage == Storage::kUndefined) storage = Storage::kHost;
    if (bytes == 0) return {.storage = storage};
    const std::shared_ptr<void> owner(
        driver_->Allocate(bytes, storage),
        [driver = driver_, storage](void* data) { driver->Free(data, storage); });
    return {owner, static_cast<std::byte*>(owner.get()), storage};
  }

  Memory Borrow(void* pointer) override {
    const Storage storage = pointer != nullptr ? driver_->StorageOf(pointer) : Storage::kDevice;
    if (storage == Storage::kUndefined)
      Fail(Code::kInvalidArgument, "a CUDA device takes only memory that CUDA allocated");
    return {.data = static_cast<std::byte*>(pointer), .storage = storage};
  }

  cli::TensorHandle Place(rml_image& image, std::byte* pixels, size_t bytes) override {
    constexpr uintptr_t kAlignment = 16;
    image.offset = reinterpret_cast<uintptr_t>(pixels) % kAlignment;
    const auto size = static_cast<int64_t>(image.offset + bytes);
    const rml_value_info info{
        .struct_size = sizeof info, .element_type = RML_ELEMENT_UINT8, .rank = 1, .dims = &size};
    auto tensor =
        cli::TensorHandle::From(rmlCreateTensorFromCudaPointer, context(), pixels - image.offset,
                                &info, RML_ACCESS_MODE_DEVICE_ONLY);
    image.tensor = tensor;
    return tensor;
  }

  void Copy(const Memory& memory, void* host, size_t bytes, Direction direction) override {
    const bool reads = direction == Direction::kToHost;
    if (memory.storage == Storage::kDevice) {
      return reads ? driver_->Download(host, memory.data, bytes)
                   : driver_->Upload(memory.data, host, bytes);
    }
    driver_->Synchronize();
    reads ? std::memmove(host, memory.data, bytes) : std::memmove(memory.data, host, bytes);
  }

  void Start(std::shared_ptr<const Job> job) override {
    if (!job->CanBeSubmitted()) return job->Run();
    RunHandle run(job->Submit());
    pending_.push_back({std::move(job), std::move(run)});
    Retire(/*timeout_ns=*/0);
  }

  void Wait() override {
    driver_->Synchronize();
    Retire(RML_FOREVER);
  }

 private:
  struct Pending {
    std::shared_ptr<const Job> job;  ///< It keeps the buffers.
    RunHandle run;
  };

  void Retire(uint64_t timeout_ns) {
    while (!pending_.empty()) {
      rml_bool has_finished = RML_FALSE;
      const rml_status status = rmlWaitForRun(pending_.front().run, timeout_ns, &has_finished);
      if (status == RML_OK && has_finished == RML_FALSE) return;
      pending_.pop_front();
      cli::Check(status);
    }
  }

  std::shared_ptr<const CudaDriver> driver_;
  cli::ContextHandle context_;
  std::deque<Pending> pending_;
};

}  // namespace

std::unique_ptr<Engine> CudaEngine(int ordinal, void* stream) {
  return std::make_unique<OnCudaStream>(ordinal, stream);
}

}  // namespace radeonml::oidn
