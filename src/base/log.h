#pragma once

#include <string_view>

namespace radeonml {

/// Writes a message to stderr, unless logging is off. Any thread may call these.
void Log(std::string_view message) noexcept;
void SetLoggingEnabled(bool enabled) noexcept;

}  // namespace radeonml
