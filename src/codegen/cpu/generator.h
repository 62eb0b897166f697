#pragma once

#include "codegen/generator.h"

namespace radeonml::codegen::cpu {

/// `codegen::Generate` for the CPU device, but for the kernel's `work`.
Kernel Generate(const passes::FusedGroup& group, const passes::Layouts& layouts,
                const Target& target);

}  // namespace radeonml::codegen::cpu
