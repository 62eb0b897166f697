#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "oidn/engine.h"
#include "oidn/job.h"
#include "oidn/work_queue.h"

namespace radeonml::oidn {
namespace {

/// Every buffer is host memory, whatever its storage is called. The filter copies it at each run.
class OnHost final : public Engine {
 public:
  explicit OnHost(const rml_context_options& options)
      : context_(cli::ContextHandle::From(rmlCreateContext, &options)) {}

  rml_context context() const override { return context_; }

  Memory Allocate(size_t bytes, Storage storage) override {
    if (storage == Storage::kUndefined) storage = Storage::kManaged;
    if (bytes == 0) return {.storage = storage};
    static constexpr std::align_val_t kAlignment{256};
    const std::shared_ptr<void> owner(::operator new(bytes, kAlignment),
                                      [](void* data) { ::operator delete(data, kAlignment); });
    return {owner, static_cast<std::byte*>(owner.get()), storage};
  }

  Memory Borrow(void* pointer) override { return {.data = static_cast<std::byte*>(pointer)}; }

  cli::TensorHandle Place(rml_image& image, std::byte* pixels, size_t /*bytes*/) override {
    image.data = pixels;
    return cli::TensorHandle();
  }

  void Copy(const Memory& memory, void* host, size_t bytes, Direction direction) override {
    queue_.Add([=] {
      direction == Direction::kToHost ? std::memmove(host, memory.data, bytes)
                                      : std::memmove(memory.data, host, bytes);
    });
  }

  void Start(std::shared_ptr<const Job> job) override {
    queue_.Add([job = std::move(job)] { job->Run(); });
  }

  void Wait() override { queue_.Wait(); }

 private:
  cli::ContextHandle context_;
  WorkQueue queue_;
};

}  // namespace

std::unique_ptr<Engine> HostEngine(const std::string& selector, int threads) {
  return std::make_unique<OnHost>(
      rml_context_options{.struct_size = sizeof(rml_context_options),
                          .device = selector.empty() ? nullptr : selector.c_str(),
                          .max_threads = static_cast<uint64_t>(std::max(threads, 0))});
}

}  // namespace radeonml::oidn
