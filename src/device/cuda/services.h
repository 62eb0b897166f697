#pragma once

#include <optional>
#include <utility>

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
        starts_kernels_early(compiler.KernelsWait() && driver.GraphAddDependencies != nullptr),
        context(driver, device, borrowed ? borrowed->context : nullptr),
        stream(context, counters, borrowed),
        copier(context, stream) {}

  Info info;
  Compiler compiler;
  bool starts_kernels_early;
  Counters counters;
  Context context;
  Stream stream;
  Copier copier;
};

}  // namespace radeonml::device::cuda
