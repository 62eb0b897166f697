// Lets another thread stop long work, without an argument for it in every function on the way.
#pragma once

#include <atomic>
#include <cstdint>

namespace radeonml {

class Canceller {
 public:
  /// Stops the work of each `Scope` that lives now. Any thread.
  void Cancel() noexcept { ++cancellations_; }

  /// While it lives, `ThrowIfCancelled` on this thread answers to the canceller.
  class Scope {
   public:
    explicit Scope(const Canceller& canceller) noexcept;
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    bool IsCancelled() const { return canceller_.cancellations_ != before_; }

   private:
    const Canceller& canceller_;
    uint64_t before_;
    const Scope* outer_;
  };

 private:
  std::atomic<uint64_t> cancellations_{0};
};

/// Throws `kCancelled`. Call it in each loop whose length a model decides.
void ThrowIfCancelled();

}  // namespace radeonml
