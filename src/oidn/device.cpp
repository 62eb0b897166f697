#include "oidn/device.h"

#include <cstdio>
#include <utility>

namespace radeonml::oidn {

Device::Device(PhysicalDevice physical, void* cuda_stream)
    : physical_(std::move(physical)), cuda_stream_(cuda_stream) {
  Set("verbose", 0);
  Set("numThreads", 0);
}

int Device::Get(std::string_view name) const {
  const bool is_cpu = physical_.type == DeviceType::kCpu;
  const std::map<std::string_view, int> values = {
      {"type", static_cast<int>(physical_.type)},
      {"version", kMajorVersion * 10000 + kMinorVersion * 100 + kPatchVersion},
      {"versionMajor", kMajorVersion},
      {"versionMinor", kMinorVersion},
      {"versionPatch", kPatchVersion},
      {"systemMemorySupported", is_cpu},
      {"managedMemorySupported", is_cpu},
      {"externalMemoryTypes", 0},
      {"externalSemaphoreTypes", 0},
      {"verbose", verbosity_},
      {"numThreads", threads_},
      {"setAffinity", sets_affinity_}};
  const auto found = values.find(name);
  if (found == values.end()) Fail(Code::kInvalidArgument, "a device has no parameter {:?}", name);
  return found->second;
}

void Device::Set(std::string_view name, int value) {
  if (name == "verbose") {
    verbosity_ = NumberIn("OIDN_VERBOSE").value_or(value);
  } else if (name == "numThreads") {
    threads_ = NumberIn("OIDN_NUM_THREADS").value_or(value);
  } else if (name == "setAffinity") {
    sets_affinity_ = value != 0;
  } else {
    WarnOfUnknown(name);
  }
}

void Device::Commit() {
  if (engine_) Fail(Code::kInvalidOperation, "the device is committed already");
  engine_ = physical_.type == DeviceType::kCuda ? CudaEngine(physical_.ordinal, cuda_stream_)
                                                : HostEngine(physical_.selector, threads_);
  const auto info = cli::Get<rml_device_info>(rmlGetContextDeviceInfo, engine_->context());
  Say(fmt::format("this is not Intel's library; it runs on {} ({})", info.name, info.selector));
}

Engine& Device::engine() const {
  if (!engine_) Fail(Code::kInvalidOperation, "the device is not committed");
  return *engine_;
}

void Device::Wait() const {
  if (engine_) engine_->Wait();
}

void Device::Say(std::string_view text) const {
  if (verbosity_ > 0) std::fputs(fmt::format("RadeonML's OIDN: {}\n", text).c_str(), stderr);
}

void Device::WarnOfUnknown(std::string_view parameter) const {
  Say(fmt::format("the parameter {:?} is unknown, or of another type, and is ignored", parameter));
}

void Device::SetErrorFunction(ErrorFunction function, void* user) {
  const std::scoped_lock lock(error_mutex_);
  error_function_ = function;
  error_user_ = user;
}

void Device::Report(const Error& error) {
  std::unique_lock lock(error_mutex_);
  errors_[std::this_thread::get_id()].Record(error);
  const auto [function, user] = std::pair(error_function_, error_user_);
  lock.unlock();
  if (function != nullptr) function(user, error.code(), error.what());
}

Code Device::TakeError(const char** message) {
  const std::scoped_lock lock(error_mutex_);
  return errors_[std::this_thread::get_id()].Take(message);
}

}  // namespace radeonml::oidn
