// Finds an NVRTC that works. It comes with a toolkit or a Python package, and not with the driver.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace radeonml::device::cuda {

struct Nvrtc;

/// Sets the process's list of folders and library files, written as PATH is. Without one, the list
/// is RML_NVRTC_PATH.
void SetNvrtcPath(std::optional<std::string> list);

/// Opens the first NVRTC that has its built-ins and whose output a driver of that version loads. It
/// searches `folder`, or if that is empty, the process's list and then where the system looks.
/// Throws `kDeviceNotFound` with the reason for each place.
Nvrtc FindNvrtc(const std::filesystem::path& folder, int driver_version);

}  // namespace radeonml::device::cuda
