#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <thread>

#include "oidn/counted.h"
#include "oidn/engine.h"
#include "oidn/error.h"
#include "oidn/physical_devices.h"

namespace radeonml::oidn {

/// Its mutex serialises the calls on it, on its buffers and on its filters. The functions for
/// errors need no such lock.
class Device : public Counted {
 public:
  explicit Device(PhysicalDevice physical, void* cuda_stream = nullptr);

  Device& device() { return *this; }
  std::mutex& mutex() { return mutex_; }

  int Get(std::string_view name) const;
  void Set(std::string_view name, int value);
  void Commit();
  /// Throws before the commit.
  Engine& engine() const;
  /// As the engine's, but it does nothing before the commit.
  void Wait() const;

  /// Prints to standard error if the device is verbose.
  void Say(std::string_view text) const;
  void WarnOfUnknown(std::string_view parameter) const;

  void SetErrorFunction(ErrorFunction function, void* user);
  /// Fills this thread's slot, and calls the error function, which may throw.
  void Report(const Error& error);
  Code TakeError(const char** message);

 private:
  PhysicalDevice physical_;
  void* cuda_stream_;
  int verbosity_ = 0;
  int threads_ = 0;
  bool sets_affinity_ = true;  ///< It is only stored: our threads are never pinned.
  std::unique_ptr<Engine> engine_;
  std::mutex mutex_;

  std::mutex error_mutex_;
  std::map<std::thread::id, ErrorSlot> errors_;
  ErrorFunction error_function_ = nullptr;
  void* error_user_ = nullptr;
};

}  // namespace radeonml::oidn
