#include "cli/output.h"

#include <array>

#include <cerrno>
#include <cstdio>
#include "base/escape.h"
#include "base/system/system.h"
#include "cli/handles.h"

namespace radeonml::cli {

void PrintVerbatim(std::string_view text, Stream stream) {
  std::FILE* file = stream == Stream::kOut ? stdout : stderr;
  if (system::WriteText(file, text) || stream == Stream::kError) return;
  throw StdoutError(errno, std::generic_category(), "cannot write to standard output");
}

void PrintText(std::string text, Stream stream) {
  PrintVerbatim(EscapeLines(std::move(text)), stream);
}

void PrintAsLine(std::string_view text, Stream stream) {
  PrintVerbatim(Escape(text) + '\n', stream);
}

void PrintError(const std::exception& error) {
  // Only the library's messages have several lines. In others, a line break comes from a name.
  if (dynamic_cast<const LibraryError*>(&error) == nullptr) return PrintNote("{}", error.what());
  PrintText(fmt::format("rml: {}\n", error.what()), Stream::kError);
}

std::string FormatJson(const Json& json, int indent) {
  return EscapeJson(json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace));
}

void PrintJson(const Json& json) { PrintVerbatim(FormatJson(json) + '\n'); }
void PrintJsonLine(const Json& json) { PrintVerbatim(FormatJson(json, /*indent=*/-1) + '\n'); }

bool IsGpu(const rml_device_info& device) {
  return device.kind != RML_DEVICE_KIND_SOFTWARE && device.kind != RML_DEVICE_KIND_UNKNOWN;
}

bool IsCpu(const rml_device_info& device) { return std::string_view(device.selector) == "cpu"; }

std::string DescribeDevice(rml_context context) {
  const auto device = Get<rml_device_info>(rmlGetContextDeviceInfo, context);
  return fmt::format("{} ({}){}", device.name, device.selector,
                     IsGpu(device)   ? ""
                     : IsCpu(device) ? fmt::format(", the processor, with {}", device.driver)
                                     : ", a software device, not a GPU");
}

Json DeviceJson(rml_context context) {
  const auto device = Get<rml_device_info>(rmlGetContextDeviceInfo, context);
  return {{"device", device.name}, {"selector", device.selector}, {"is_gpu", IsGpu(device)}};
}

std::string DescribeBytes(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  static constexpr std::array kUnits = {"KiB", "MiB", "GiB"};
  double amount = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  return fmt::format("{:.1f} {}", amount, kUnits[unit]);
}

}  // namespace radeonml::cli
