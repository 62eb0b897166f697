#pragma once

#include "executable/cpu_program.h"

namespace radeonml::codegen::cpu {

/// Gives each value a register, and chooses the largest block whose registers fit the L1 cache.
void AllocateRegisters(executable::cpu::Program& program);

}  // namespace radeonml::codegen::cpu
