#pragma once

#include <atomic>
#include <optional>
#include <utility>

#include "base/system/system.h"
#include "device/cuda/compiler.h"
#include "device/cuda/context.h"
#include "device/cuda/copier.h"
#include "device/cuda/stream.h"
#include "device/device.h"

namespace radeonml::device::cuda {

/// What a device and its buffers, kernels and recordings share. The last of them releases it.
struct Services {
  Services(const Driver& driver, CUdevice device, Info card, Compiler card_compiler,
           const std::optional<BorrowedStream>& borrowed = {})
      : info(std::move(card)),
        compiler(std::move(card_compiler)),
        programmatic_launch(compiler.KernelsWait() && driver.GraphAddDependencies != nullptr &&
                            system::Variable("RML_CUDA_PROGRAMMATIC_LAUNCH") != "0"),
        context(driver, device, borrowed ? borrowed->context : nullptr),
        stream(context, counters, borrowed),
        copier(context, stream) {}

  Info info;
  Compiler compiler;
  /// Whether graphs start a kernel while the one before it runs. It ends if the driver refuses one.
  std::atomic<bool> programmatic_launch;
  Counters counters;
  Context context;
  Stream stream;
  Copier copier;
};

}  // namespace radeonml::device::cuda
