#pragma once

#include <filesystem>

namespace radeonml {

/// The folder `radeonml` beside this library, which has the files that are shipped with it.
const std::filesystem::path& CompanionFolder();

}  // namespace radeonml
