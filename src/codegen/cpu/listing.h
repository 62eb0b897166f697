#pragma once

#include <string>

#include "executable/cpu_kernel.h"

namespace radeonml::codegen::cpu {

/// A kernel as text. It shows everything, so kernels with the same listing are the same.
std::string Listing(const executable::cpu::Kernel& kernel);

}  // namespace radeonml::codegen::cpu
