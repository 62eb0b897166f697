// Devices, contexts, and the state of the process.
#include "api/handles.h"
#include "base/log.h"
#include "runtime/device_choice.h"

using namespace radeonml;
using namespace radeonml::api;

// NOLINTNEXTLINE(bugprone-reserved-identifier): named like AMD's handles.
struct _rml_device_list {
  struct Entry {
    std::string selector;
    device::Info info;
    rml_device_kind kind = RML_DEVICE_KIND_UNKNOWN;
    uint32_t device_idx = 0;
  };
  std::vector<Entry> entries;
};

namespace {

rml_device_kind KindOf(const device::Info& info) {
  switch (info.kind) {
    case device::Kind::kDiscrete: return RML_DEVICE_KIND_DISCRETE_GPU;
    case device::Kind::kIntegrated: return RML_DEVICE_KIND_INTEGRATED_GPU;
    case device::Kind::kVirtual: return RML_DEVICE_KIND_VIRTUAL_GPU;
    case device::Kind::kSoftware: return RML_DEVICE_KIND_SOFTWARE;
  }
  return RML_DEVICE_KIND_UNKNOWN;
}

rml_device_info DeviceInfo(const std::string& selector, const device::Info& info,
                           rml_device_kind kind, uint32_t device_idx) {
  return {.selector = selector.c_str(),
          .name = info.name.c_str(),
          .driver = info.driver.c_str(),
          .unavailable = info.unusable.c_str(),
          .memory_bytes = info.memory_bytes,
          .kind = kind,
          .device_idx = device_idx};
}

_rml_device_list ListDevices() {
  const device::Inventory inventory = device::ListDevices();
  _rml_device_list list;
  for (size_t i = 0; const device::Info& info : inventory.devices) {
    list.entries.push_back(
        {SelectorOf(info), info, KindOf(info), runtime::IndexOfDevice(inventory, i++)});
  }
  for (const device::UnavailableBackend& missing : inventory.unavailable) {
    list.entries.push_back({std::string(Name(missing.backend)), {.unusable = missing.reason}});
  }
  return list;
}

}  // namespace

_rml_context::_rml_context(std::string_view device, runtime::ContextOptions options)
    : context(std::make_shared<runtime::Context>(runtime::OpenChosenDevice(device),
                                                 std::move(options))),
      selector(SelectorOf(context->device().info())) {}

rml_status rmlCreateDefaultContext(const rml_context_params* params, rml_context* context) {
  return Guard(__func__, [&] {
    rml_context& result = NewHandle(context, "context");
    const uint32_t index = params != nullptr ? params->device_idx : RML_DEVICE_IDX_UNSPECIFIED;
    result = new _rml_context(runtime::SelectorOfIndex(index), {});
  });
}

rml_status rmlCreateContext(const rml_context_options* options, rml_context* context) {
  return Guard(__func__, [&] {
    rml_context& result = NewHandle(context, "context");
    const rml_context_options given = ReadOptions(options);
    if ((given.flags & ~uint64_t{RML_CONTEXT_FLOAT16_OPERANDS}) != 0) {
      Fail(Status::kNotImplemented, "the context flags {:#x} are not all known to this library",
           given.flags);
    }
    result =
        new _rml_context(given.device != nullptr ? given.device : "auto",
                         {.float16_operands = (given.flags & RML_CONTEXT_FLOAT16_OPERANDS) != 0});
  });
}

rml_status rmlGetContextDeviceInfo(rml_context context, rml_device_info* info) {
  return Guard(__func__, [&] {
    const device::Info& ours = NotNull(context, "context")->context->device().info();
    Write(DeviceInfo(context->selector, ours, KindOf(ours), 0), info, "info");
  });
}

void rmlReleaseContext(rml_context context) { delete context; }

rml_status rmlListDevices(rml_device_list* list) {
  return Guard(__func__, [&] {
    rml_device_list& result = NewHandle(list, "list");
    result = new _rml_device_list(ListDevices());
  });
}

rml_status rmlGetNumDevices(rml_device_list list, size_t* num_devices) {
  return Guard(__func__, [&] {
    *NotNull(num_devices, "num_devices") = NotNull(list, "list")->entries.size();
  });
}

rml_status rmlGetDeviceInfo(rml_device_list list, size_t index, rml_device_info* info) {
  return Guard(__func__, [&] {
    const _rml_device_list::Entry& entry = At(NotNull(list, "list")->entries, index);
    Write(DeviceInfo(entry.selector, entry.info, entry.kind, entry.device_idx), info, "info");
  });
}

void rmlReleaseDeviceList(rml_device_list list) { delete list; }

const char* rmlGetLastError() { return LastError(); }

void rmlSetLoggingEnabled(rml_bool enabled) { SetLoggingEnabled(NumberOf(enabled) != 0); }

void rmlSetLogCallback(rml_log_callback callback, void* user_data) {
  if (callback == nullptr) return SetLogSink({});
  SetLogSink([callback, user_data](LogLevel level, const char* message) {
    callback(level == LogLevel::kError ? RML_SEVERITY_ERROR : RML_SEVERITY_WARNING, message,
             user_data);
  });
}
