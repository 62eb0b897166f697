#include "device/cuda/kernel.h"

#include "base/error.h"

namespace radeonml::device::cuda {

Module::Module(std::shared_ptr<Services> services, const std::string& image)
    : services_(std::move(services)),
      handle_(services_->context.Create("load kernels", &Driver::ModuleUnload,
                                        &Driver::ModuleLoadData, image.c_str())) {}

CudaKernel::CudaKernel(std::shared_ptr<const Module> module,
                       const executable::EntryPoint& entry_point)
    : module_(std::move(module)),
      threads_(entry_point.threads),
      shared_bytes_(entry_point.dynamic_shared_bytes),
      argument_bytes_(entry_point.argument_bytes) {
  Expect(entry_point.threads > 0, "a kernel to state its threads");
  services().context.Call("load a kernel", &Driver::ModuleGetFunction, &function_, module_->get(),
                          entry_point.name.c_str());
  if (shared_bytes_ > 0) {
    services().context.Call("give a kernel its shared memory", &Driver::FuncSetAttribute, function_,
                            CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                            entry_point.dynamic_shared_bytes);
  }
  ++module_->services().counters.compilations;
}

}  // namespace radeonml::device::cuda
