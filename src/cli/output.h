// Everything that `rml` prints goes through here, so that no name reaches a terminal unescaped, a
// log gets each line at once, and no failed write goes unnoticed.
#pragma once

#include <chrono>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include <fmt/format.h>
#include <string_view>
#include <system_error>
#include <utility>
#include "RadeonML_ext.h"

namespace radeonml::cli {

/// Thrown when a write to standard output fails.
class StdoutError : public std::system_error {
 public:
  using system_error::system_error;
};

enum class Stream : bool { kOut, kError };

/// Prints text that is already escaped, and may hold our own escape sequences.
void PrintVerbatim(std::string_view text, Stream stream = Stream::kOut);
/// Escapes everything but line breaks and tabs, so no line break may come from a name.
void PrintText(std::string text, Stream stream = Stream::kOut);
/// Prints "rml: " and the message to standard error.
void PrintError(const std::exception& error);
/// Escapes line breaks too, so that the text stays on one line.
void PrintAsLine(std::string_view text, Stream stream);

template <typename... Args>
void PrintLine(fmt::format_string<Args...> format, Args&&... args) {
  PrintAsLine(fmt::format(format, std::forward<Args>(args)...), Stream::kOut);
}

/// Prints "rml: " and one line to standard error.
template <typename... Args>
void PrintNote(fmt::format_string<Args...> format, Args&&... args) {
  PrintAsLine("rml: " + fmt::format(format, std::forward<Args>(args)...), Stream::kError);
}

using Json = nlohmann::ordered_json;

/// Names from a model need not be UTF-8; a bad byte becomes U+FFFD.
std::string FormatJson(const Json& json, int indent = 2);
void PrintJson(const Json& json);
void PrintJsonLine(const Json& json);

/// "llvmpipe (vulkan:0), a software device, not a GPU"
std::string DescribeDevice(rml_context context);
/// The members that name the device in a subcommand's JSON.
Json DeviceJson(rml_context context);
bool IsGpu(const rml_device_info& device);
bool IsCpu(const rml_device_info& device);

/// "512 B", "1.5 MiB"
std::string DescribeBytes(uint64_t bytes);

class Stopwatch {
 public:
  double Milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace radeonml::cli
