// Entry points: modules and launches.
#include <algorithm>
#include <string>
#include <utility>

#include "common/files.h"
#include "common/image.h"
#include "driver/driver.h"

using namespace cuda_sim;

namespace {

struct Module : Object {
  static constexpr std::string_view kKind = "module";
  std::shared_ptr<Program> program;
};

// A function's handle is its module's, with the kernel's number from 1 in the upper bits.
constexpr unsigned kKernelShift = 40;

Image Read(const char* bytes) {
  std::optional<Image> image = Image::Unpack(bytes);
  if (!image) image = Image::Unpack(ReadFile(Image::PathForPtx(bytes)).value_or("").c_str());
  Require(image.has_value(), CUDA_ERROR_INVALID_IMAGE, "the image is not from the stand-in NVRTC");
  return std::move(*image);
}

/// The architecture that `image` is for, if it runs on this device.
int CheckArchitecture(const Image& image) {
  const int built = std::stoi(image.architecture.substr(image.architecture.find('_') + 1));
  const int device = Architecture();
  const bool is_ptx = image.cubin.empty();
  const bool is_specific = image.architecture.ends_with('a');
  Require(is_specific ? built == device : built <= device && (is_ptx || built / 10 == device / 10),
          CUDA_ERROR_NO_BINARY_FOR_GPU, "the image is for another architecture");
  // The headers are of the real NVRTC's version. A cubin needs only its major version.
  Require(!is_ptx || DriverVersion() >= CUDA_VERSION, CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
          "the PTX is newer than the driver");
  Require(DriverVersion() / 1000 >= CUDA_VERSION / 1000, CUDA_ERROR_INVALID_IMAGE,
          "the cubin is of a newer major version than the driver");
  return built;
}

struct Function {
  Function(Driver& driver, CUfunction function)
      : module(Pointer(AddressOf(function) % (Address{1} << kKernelShift))),
        program(driver.Get<Module>(module).program),
        kernel((AddressOf(function) >> kKernelShift) - 1) {
    Require(kernel < program->kernels().size(), CUDA_ERROR_INVALID_HANDLE, "not a function");
  }

  const void* module;
  std::shared_ptr<Program> program;
  size_t kernel;
};

}  // namespace

std::function<void()> Driver::Prepare(const CUDA_KERNEL_NODE_PARAMS& request) {
  const Function function(*this, request.func);
  return [this, handle = function.module,
          launch = Launch(function.program, function.kernel, request)] {
    Find<Module>(handle, CUDA_ERROR_ILLEGAL_INSTRUCTION);  // It may have been unloaded since.
    clock += launch.Run(memory, stacks);
  };
}

CUresult cuModuleLoadData(CUmodule* handle, const void* bytes) {
  return Guard(__func__, [&](Driver& driver) {
    Context& context = Driver::Current();
    CUmodule& result = Deref(handle);
    const Image image = Read(&Deref(static_cast<const char*>(bytes)));
    const auto module = std::make_shared<Module>();
    module->program = std::make_shared<Program>(image.source, CheckArchitecture(image),
                                                ReadSignatures(image.ptx));
    result = driver.Add<CUmodule>(module, &context);
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return Guard(__func__, [&](Driver& driver) {
    driver.Get<Module>(module);
    driver.Remove(module);
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return Guard(__func__, [&](Driver& driver) {
    const std::vector<Signature>& kernels = driver.Get<Module>(module).program->kernels();
    const auto found = std::ranges::find(kernels, std::string(&Deref(name)), &Signature::name);
    Require(found != kernels.end(), CUDA_ERROR_NOT_FOUND, "the module has no such kernel");
    const Address number = found - kernels.begin() + 1;
    Deref(function) = static_cast<CUfunction>(Pointer(number << kKernelShift | AddressOf(module)));
  });
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
  return Guard(__func__, [&](Driver& driver) {
    const Function function(driver, handle);
    Require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CUDA_ERROR_NOT_SUPPORTED,
            "that attribute is not implemented");
    const size_t own = function.program->kernels()[function.kernel].shared_bytes;
    Require(value >= 0 && own + value <= OptInSharedBytes(), CUDA_ERROR_INVALID_VALUE,
            "the card has not that much shared memory");
    function.program->DynamicLimit(function.kernel) = value;
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  return Guard(__func__, [&](Driver& driver) {
    driver.Enqueue(stream, {driver.Prepare({function, grid_x, grid_y, grid_z, block_x, block_y,
                                            block_z, shared_bytes, parameters, extra})});
  });
}
