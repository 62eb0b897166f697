#include "base/companions.h"

#include <exception>

#include "base/system/system.h"

namespace radeonml {
namespace {

std::filesystem::path FindFolder() noexcept {
  try {
    return system::Absolute(system::OwnFile()).parent_path() / "radeonml";
  } catch (const std::exception&) {
    return {};  // The working folder is gone.
  }
}

/// It is found as the library loads, since the host may change its working folder afterwards.
const std::filesystem::path kFolder = FindFolder();

}  // namespace

const std::filesystem::path& CompanionFolder() { return kFolder; }

}  // namespace radeonml
