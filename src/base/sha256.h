#pragma once

#include <string>
#include <string_view>

namespace radeonml {

/// In lower-case hexadecimal, as files' checksums are published.
std::string Sha256(std::string_view bytes);

}  // namespace radeonml
