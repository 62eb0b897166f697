// Devices, contexts, and the state of the process.
#include "RadeonML_miopen.h"
#include "api/handles.h"
#include "base/log.h"
#include "base/system/system.h"
#include "device/disk_cache.h"
#include "session/device_choice.h"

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
    case device::Kind::kCpu:
    case device::Kind::kSoftware: return RML_DEVICE_KIND_SOFTWARE;
  }
  return RML_DEVICE_KIND_UNKNOWN;
}

rml_device_info DeviceInfo(const std::string& selector, const device::Info& info,
                           rml_device_kind kind, uint32_t device_idx) {
  rml_device_info result{.selector = selector.c_str(),
                         .name = info.name.c_str(),
                         .driver = info.driver.c_str(),
                         .unavailable = info.unusable.c_str(),
                         .memory_bytes = info.memory_bytes,
                         .kind = kind,
                         .device_idx = device_idx,
                         .has_matrix_units = info.has_matrix_units ? RML_TRUE : RML_FALSE};
  std::ranges::copy(info.uuid, result.uuid);
  std::ranges::copy(info.driver_uuid, result.driver_uuid);
  std::ranges::copy(info.luid, result.luid);
  return result;
}

_rml_device_list ListDevices() {
  const device::Inventory inventory = device::ListDevices();
  _rml_device_list list;
  for (size_t i = 0; const device::Info& info : inventory.devices) {
    list.entries.push_back(
        {SelectorOf(info), info, KindOf(info), session::IndexOfDevice(inventory, i++)});
  }
  for (const device::UnavailableBackend& missing : inventory.unavailable) {
    list.entries.push_back({std::string(Name(missing.backend)), {.unusable = missing.reason}});
  }
  return list;
}

}  // namespace

_rml_context::_rml_context(std::shared_ptr<device::Device> device, session::ContextOptions options)
    : context(std::make_shared<session::Context>(std::move(device), std::move(options))),
      selector(SelectorOf(context->device().info())) {}

rml_status rmlCreateDefaultContext(const rml_context_params* params, rml_context* context) {
  return Produce(__func__, context, "context", [&] {
    const uint32_t index = params != nullptr ? params->device_idx : RML_DEVICE_IDX_UNSPECIFIED;
    return new _rml_context(session::OpenChosenDevice(session::SelectorOfIndex(index)), {});
  });
}

rml_status rmlCreateContext(const rml_context_options* options, rml_context* context) {
  return Produce(__func__, context, "context", [&] {
    const rml_context_options given = ReadOptions(options);
    const session::ContextOptions ours = ToContextOptions(given);
    std::string selector = given.device != nullptr ? given.device : "auto";
    if (given.uuid != nullptr || given.luid != nullptr) {
      session::CardId card;
      if (given.uuid != nullptr) card.uuid = {given.uuid, RML_UUID_SIZE};
      if (given.luid != nullptr) card.luid = {given.luid, RML_LUID_SIZE};
      selector = session::SelectorOfCard(card, selector);
    }
    const device::OpenOptions opening{
        .keeps_statistics = (given.debug_flags & RML_DEBUG_KERNEL_STATISTICS) != 0,
        .most_threads = static_cast<int>(std::min<uint64_t>(given.max_threads, INT32_MAX)),
        .has_schedule = ours.schedule != codegen::Schedule::kAuto};
    return new _rml_context(session::OpenChosenDevice(selector, opening), ours);
  });
}

rml_status rmlGetContextDeviceInfo(rml_context context, rml_device_info* info) {
  return Guard(__func__, [&] {
    const device::Info& ours = NotNull(context, "context")->context->device().info();
    Write(DeviceInfo(context->selector, ours, KindOf(ours), 0), info, "info");
  });
}

rml_status rmlGetContextCounters(rml_context context, rml_counters* counters) {
  return Guard(__func__, [&] {
    const device::Counters& ours = NotNull(context, "context")->context->device().counters();
    Write(rml_counters{.allocations = ours.allocations,
                       .live_bytes = ours.live_bytes,
                       .compilations = ours.compilations,
                       .plans = context->context->plans,
                       .host_copies = ours.host_copies,
                       .waits = ours.waits,
                       .recordings = ours.recordings},
          counters, "counters");
  });
}

rml_status rmlSetContextTuning(rml_context context, double seconds) {
  return Guard(__func__, [&] {
    NotNull(context, "context");
    if (!(seconds >= 0)) Refuse("seconds is {}, and must be 0 or more", seconds);
    context->context->compiler().tuner().SetBudget(compile::Tuner::Seconds(seconds));
  });
}

rml_status rmlSetMIOpenAutoTuningOn(rml_context context, rml_bool on) {
  return Guard(__func__, [&] {
    constexpr compile::Tuner::Seconds kBudget(60);
    compile::Tuner& tuner = NotNull(context, "context")->context->compiler().tuner();
    tuner.SetBudget(on == RML_FALSE ? std::nullopt : std::optional(kBudget));
  });
}

void rmlReleaseContext(rml_context context) { Release(context); }

rml_status rmlListDevices(rml_device_list* list) {
  return Produce(__func__, list, "list", [&] { return new _rml_device_list(ListDevices()); });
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

rml_status rmlSetKernelCache(const rml_char* folder, uint64_t max_bytes) {
  return Guard(__func__, [&] {
    if (folder == nullptr) return device::DiskCache::Set(std::nullopt, max_bytes);
    if (*folder == 0) Refuse("folder is empty; a max_bytes of 0 switches the cache off");
    device::DiskCache::Set(system::Absolute(folder), max_bytes);
  });
}

uint32_t rmlGetVersion() { return RML_HEADER_VERSION; }

const char* rmlGetLastError() { return LastError(); }

void rmlSetLoggingEnabled(rml_bool enabled) { SetLoggingEnabled(NumberOf(enabled) != 0); }

void rmlSetLogCallback(rml_log_callback callback, void* user_data) {
  if (callback == nullptr) return SetLogSink({});
  SetLogSink([callback, user_data](LogLevel level, const char* message) {
    const CallersModes modes;
    callback(level == LogLevel::kError ? RML_SEVERITY_ERROR : RML_SEVERITY_WARNING, message,
             user_data);
  });
}
