#include <fmt/format.h>

#include <string_view>

#include "cli/commands.h"
#include "cli/handles.h"
#include "cli/output.h"

namespace radeonml::cli {
namespace {

std::string_view KindName(rml_device_kind kind) {
  switch (kind) {
    case RML_DEVICE_KIND_DISCRETE_GPU: return "discrete";
    case RML_DEVICE_KIND_INTEGRATED_GPU: return "integrated";
    case RML_DEVICE_KIND_VIRTUAL_GPU: return "virtual";
    case RML_DEVICE_KIND_SOFTWARE: return "software";
    default: return "unknown";
  }
}

void Print(const rml_device_info& device) {
  if (*device.name == '\0') {
    PrintLine("{:<10}unavailable: {}", device.selector, device.unavailable);
    return;
  }
  PrintLine("{:<10}{}", device.selector, device.name);
  std::string traits = IsCpu(device) ? "the processor itself"
                                     : fmt::format("{} {}", KindName(device.kind),
                                                   IsGpu(device) ? "GPU" : "device, not a GPU");
  if (device.memory_bytes > 0) traits += "; " + DescribeBytes(device.memory_bytes);
  if (device.has_matrix_units) traits += "; matrix units";
  if (*device.driver != '\0') traits += fmt::format("; {}", device.driver);
  PrintLine("{:<10}{}", "", traits);
  if (*device.unavailable != '\0') PrintLine("{:<10}unavailable: {}", "", device.unavailable);
}

Json ToJson(const rml_device_info& device) {
  return {{"selector", device.selector},     {"name", device.name},
          {"driver", device.driver},         {"kind", KindName(device.kind)},
          {"is_gpu", IsGpu(device)},         {"memory_bytes", device.memory_bytes},
          {"device_idx", device.device_idx}, {"available", *device.unavailable == '\0'},
          {"reason", device.unavailable},    {"matrix_units", device.has_matrix_units == RML_TRUE}};
}

}  // namespace

int DevicesCommand(const CommonOptions& common) {
  const auto list = DeviceListHandle::From(rmlListDevices);
  const auto count = Get<size_t>(rmlGetNumDevices, list);
  Json json;
  for (size_t i = 0; i < count; ++i) {
    const auto device = Get<rml_device_info>(rmlGetDeviceInfo, list, i);
    json["devices"].push_back(ToJson(device));
    if (!common.json) Print(device);
  }
  if (common.json) PrintJson(json);
  return kExitSuccess;
}

}  // namespace radeonml::cli
