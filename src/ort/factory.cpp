// The entry points of the plugin: it offers our devices, and opens one for each session.

#include <algorithm>
#include <charconv>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "ort/allocator.h"
#include "ort/provider.h"

namespace radeonml::ort {
namespace {

using Options = std::map<std::string, std::string, std::less<>>;

/// The session's options for this provider, over the defaults.
Options OptionsOf(const OrtSessionOptions* session, const std::string& device) {
  constexpr std::string_view kPrefix = "ep.radeonmlexecutionprovider.";
  OrtKeyValuePairs* entries = nullptr;
  Ort::ThrowOnError(Ort::GetApi().GetSessionOptionsConfigEntries(session, &entries));
  Options options = {{"device", device}, {"precision", "fp32"}, {"threads", "0"}};
  for (const auto& [key, value] : Ort::KeyValuePairs(entries).GetKeyValuePairs()) {
    if (!key.starts_with(kPrefix)) continue;
    const std::string name = key.substr(kPrefix.size());
    if (!options.contains(name)) {
      throw Ort::Exception("there is no option " + name + ", only device, precision and threads",
                           ORT_INVALID_ARGUMENT);
    }
    options[name] = value;
  }
  return options;
}

uint64_t PrecisionFlags(const std::string& name) {
  if (name == "fp16") return RML_CONTEXT_FLOAT16_OPERANDS;
  if (name == "tf32") return RML_CONTEXT_TF32_OPERANDS;
  if (name == "fp32") return 0;
  throw Ort::Exception("the option precision is " + name + ", and must be fp32, tf32 or fp16",
                       ORT_INVALID_ARGUMENT);
}

uint64_t ThreadCount(const std::string& text) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc() && end == text.data() + text.size()) return count;
  throw Ort::Exception("the option threads is " + text + ", and must be a number",
                       ORT_INVALID_ARGUMENT);
}

/// The nearest to one of our devices, among those that ONNX Runtime has found.
const OrtHardwareDevice* HardwareFor(const rml_device_info& device,
                                     std::span<const OrtHardwareDevice* const> found) {
  const auto first_of = [&](OrtHardwareDeviceType type) {
    return std::ranges::find(found, type, Ort::GetApi().HardwareDevice_Type);
  };
  const auto card =
      device.kind == RML_DEVICE_KIND_SOFTWARE ? found.end() : first_of(OrtHardwareDeviceType_GPU);
  const auto nearest = card != found.end() ? card : first_of(OrtHardwareDeviceType_CPU);
  return nearest != found.end() ? *nearest : nullptr;
}

class Factory : public OrtEpFactory {
 public:
  Factory() : OrtEpFactory{.ort_version_supported = kApiVersion} {
    GetName = [](const OrtEpFactory*) noexcept { return kName; };
    GetVendor = [](const OrtEpFactory*) noexcept { return "RadeonML"; };
    GetVendorId = [](const OrtEpFactory*) noexcept { return kVendor; };
    GetVersion = [](const OrtEpFactory*) noexcept { return RML_VERSION; };
    IsStreamAware = [](const OrtEpFactory*) noexcept { return false; };
    GetSupportedDevices = [](OrtEpFactory* self, const OrtHardwareDevice* const* found,
                             size_t found_count, OrtEpDevice** offered, size_t room,
                             size_t* count) noexcept {
      return Guard([&] { *count = Of(self).Offer({found, found_count}, {offered, room}); });
    };
    CreateEp = [](OrtEpFactory* self, const OrtHardwareDevice* const*,
                  const OrtKeyValuePairs* const* metadata, size_t count,
                  const OrtSessionOptions* options, const OrtLogger* logger,
                  OrtEp** provider) noexcept {
      return Guard([&] {
        const std::string first =
            count > 0 ? Ort::ConstKeyValuePairs(metadata[0]).GetValue("device") : "auto";
        const Context context = Of(self).Open(OptionsOf(options, first));
        *provider = std::make_unique<Provider>(Of(self).memory_, context, logger).release();
      });
    };
    ReleaseEp = [](OrtEpFactory*, OrtEp* provider) noexcept {
      delete static_cast<Provider*>(provider);
    };
    CreateAllocator = [](OrtEpFactory* self, const OrtMemoryInfo* info, const OrtKeyValuePairs*,
                         OrtAllocator** allocator) noexcept {
      return Guard([&] {
        *allocator = nullptr;
        if (info == nullptr) return;
        *allocator = std::make_unique<Allocator>(Of(self).memory_, Of(self).memory_info_).release();
      });
    };
    ReleaseAllocator = [](OrtEpFactory*, OrtAllocator* allocator) noexcept {
      delete static_cast<Allocator*>(allocator);
    };
    CreateDataTransfer = [](OrtEpFactory* self, OrtDataTransferImpl** transfer) noexcept {
      return Guard([&] { *transfer = NewDataTransfer(Of(self).memory_); });
    };
    CreateSyncStreamForDevice = [](OrtEpFactory*, const OrtMemoryDevice*, const OrtKeyValuePairs*,
                                   OrtSyncStreamImpl** stream) noexcept -> OrtStatus* {
      *stream = nullptr;
      return nullptr;
    };
  }

 private:
  static Factory& Of(OrtEpFactory* self) { return *static_cast<Factory*>(self); }

  /// The automatic choice comes first, since ONNX Runtime takes that unless it is told otherwise.
  size_t Offer(std::span<const OrtHardwareDevice* const> found, std::span<OrtEpDevice*> offered) {
    const auto list = cli::DeviceListHandle::From(rmlListDevices);
    std::vector<rml_device_info> devices;
    for (size_t i = 0, count = Get<size_t>(rmlGetNumDevices, list); i < count; ++i) {
      const auto device = Get<rml_device_info>(rmlGetDeviceInfo, list, i);
      if (*device.unavailable == '\0' && HardwareFor(device, found) != nullptr)
        devices.push_back(device);
    }
    const auto automatic = cli::ContextHandle::From(rmlCreateContext, nullptr);
    const std::string best = Get<rml_device_info>(rmlGetContextDeviceInfo, automatic).selector;
    std::ranges::stable_partition(
        devices, [&](const rml_device_info& device) { return device.selector == best; });
    devices.resize(std::min(devices.size(), offered.size()));
    for (size_t i = 0; const rml_device_info& device : devices) {
      const Ort::KeyValuePairs metadata(
          {{"device", device.selector}, {"name", device.name}, {"driver", device.driver}});
      Ort::ThrowOnError(Ort::GetEpApi().CreateEpDevice(this, HardwareFor(device, found), metadata,
                                                       nullptr, &offered[i]));
      Ort::ThrowOnError(Ort::GetEpApi().EpDevice_AddAllocatorInfo(offered[i++], memory_info_));
    }
    return devices.size();
  }

  /// Sessions with the same options share a context, and so pass tensors on without a copy.
  Context Open(const Options& given) {
    const std::string& device = given.at("device");
    const rml_context_options options{.struct_size = sizeof options,
                                      .device = device.c_str(),
                                      .flags = PrecisionFlags(given.at("precision")),
                                      .max_threads = ThreadCount(given.at("threads"))};
    const std::scoped_lock lock(mutex_);
    auto& known = contexts_[{device, options.flags, options.max_threads}];
    Context context = known.lock();
    if (!context)
      known = context = std::make_shared<cli::ContextHandle>(
          cli::ContextHandle::From(rmlCreateContext, &options));
    return context;
  }

  /// One kind of memory serves all devices, because a tensor goes to whichever uses it.
  Ort::MemoryInfo memory_info_{
      "RadeonML",      OrtMemoryInfoDeviceType_GPU, kVendor, 0, OrtDeviceMemoryType_DEFAULT,
      /*alignment=*/0, OrtDeviceAllocator};
  std::shared_ptr<Memory> memory_ = std::make_shared<Memory>();
  std::mutex mutex_;
  std::map<std::tuple<std::string, uint64_t, uint64_t>, Context::weak_type> contexts_;
};

}  // namespace
}  // namespace radeonml::ort

using namespace radeonml::ort;

#ifdef _WIN32
#define RML_PROVIDER_ENTRY extern "C" __declspec(dllexport)
#else
#define RML_PROVIDER_ENTRY extern "C" __attribute__((visibility("default")))
#endif

RML_PROVIDER_ENTRY OrtStatus* CreateEpFactories(const char* /*registered_name*/,
                                                const OrtApiBase* base, const OrtLogger* /*logger*/,
                                                OrtEpFactory** factories, size_t room,
                                                size_t* count) {
  const OrtApi* api = base->GetApi(kApiVersion);
  if (api == nullptr)
    return base->GetApi(1)->CreateStatus(ORT_NOT_IMPLEMENTED,
                                         "RadeonML's provider needs ONNX Runtime 1.24 or later");
  Ort::InitApi(api);
  return Guard([&] {
    *count = std::min<size_t>(room, 1);
    if (room > 0) factories[0] = new Factory;
  });
}

RML_PROVIDER_ENTRY OrtStatus* ReleaseEpFactory(OrtEpFactory* factory) {
  delete static_cast<Factory*>(factory);
  return nullptr;
}
