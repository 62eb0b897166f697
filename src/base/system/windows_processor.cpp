#include <windows.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/system/system.h"

namespace radeonml::system {

// A new thread has it already.
std::function<void()> ProcessAffinity() {
  return [] {};
}

int UsableCores() {
  const auto all = static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
  DWORD_PTR own = 0;
  DWORD_PTR machines = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &own, &machines);
  int cores = own != machines ? std::popcount(own) : all;
  JOBOBJECT_CPU_RATE_CONTROL_INFORMATION rate{};
  if (QueryInformationJobObject(nullptr, JobObjectCpuRateControlInformation, &rate, sizeof rate,
                                nullptr) &&
      (rate.ControlFlags & JOB_OBJECT_CPU_RATE_CONTROL_HARD_CAP) != 0) {
    constexpr int kWhole = 10'000;
    cores = std::min(cores, (all * static_cast<int>(rate.CpuRate) + kWhole - 1) / kWhole);
  }
  return std::max(cores, 1);
}

uint64_t UsableMemoryBytes() { return PhysicalMemoryBytes(); }

std::string ProcessorName() {
  std::array<char, 256> name{};
  DWORD bytes = name.size();
  RegGetValueA(HKEY_LOCAL_MACHINE, R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
               "ProcessorNameString", RRF_RT_REG_SZ, nullptr, name.data(), &bytes);
  return name.data();
}

// On Windows, large pages need a privilege.
void PreferLargePages(void* /*memory*/, size_t /*bytes*/) noexcept {}

}  // namespace radeonml::system
