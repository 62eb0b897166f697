// The few calls of NVIDIA's driver that buffers need, and that RadeonML's interface does not offer.
#pragma once

#include <cstddef>

#include "oidn/abi.h"

namespace radeonml::oidn {

/// The CUDA context of a stream. Each call makes it current for its own duration, and throws if the
/// driver fails.
class CudaDriver {
 public:
  /// A null stream is the default one of the card's primary context.
  CudaDriver(int ordinal, void* stream);
  ~CudaDriver();
  CudaDriver(const CudaDriver&) = delete;
  CudaDriver& operator=(const CudaDriver&) = delete;

  /// Makes the context current while it exists.
  class Scope {
   public:
    explicit Scope(const CudaDriver& driver);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    const CudaDriver& driver_;
  };

  /// Host storage is pinned.
  void* Allocate(size_t bytes, Storage storage) const;
  void Free(void* pointer, Storage storage) const noexcept;
  /// Undefined for memory that CUDA does not know.
  Storage StorageOf(const void* pointer) const;
  /// These two are ordered on the stream.
  void Upload(void* to, const void* from, size_t bytes) const;
  void Download(void* to, const void* from, size_t bytes) const;
  void Synchronize() const;

 private:
  /// Returns the driver's status. The arguments have exactly the types of the parameters.
  template <typename... Args>
  int Try(const char* name, Args... args) const noexcept;
  template <typename... Args>
  void Call(const char* name, Args... args) const;

  void* library_ = nullptr;
  void* stream_;
  void* context_ = nullptr;
  int retained_card_ = -1;
};

}  // namespace radeonml::oidn
