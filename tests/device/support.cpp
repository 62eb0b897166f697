#include "device/support.h"

#include <cstdlib>

namespace radeonml::device::testing {

std::shared_ptr<Device> OpenValidated(const Restrictions& restrictions) {
  const ScopedVariable validate("RML_VALIDATE", "1");
  return OpenDevice("vulkan", restrictions);
}

Device& SharedDevice() {
  // Never released: the validation layer's own statics may be gone by the time ours are destroyed.
  static const auto* const kDevice = new std::shared_ptr<Device>(OpenValidated());
  return **kDevice;
}

std::shared_ptr<Kernel> CompileOne(Device& device, const KernelSource& source) {
  return device.Compile({&source, 1}).front();
}

void Run(Device& device, const std::vector<Launch>& launches) {
  const std::unique_ptr<Recording> recording = device.Record(launches);
  recording->Submit();
  recording->Wait();
}

ScopedVariable::ScopedVariable(const char* name, const char* value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  setenv(name, value, 1);
}

ScopedVariable::~ScopedVariable() {
  if (before_) {
    setenv(name_, before_->c_str(), 1);
  } else {
    unsetenv(name_);
  }
}

}  // namespace radeonml::device::testing
