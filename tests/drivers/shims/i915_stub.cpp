// An i915 kernel driver that does nothing, so that ANV compiles for a card that is not there.
// I915_STUB is "PCI-ID SUBSLICES EUS-PER-SUBSLICE IS-DISCRETE".
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#pragma GCC visibility push(default)
#include <i915_drm.h>
#include <sys/ioctl.h>
#include <xf86drm.h>
#pragma GCC visibility pop

#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <span>
#include <sstream>
#include <string>
#include <vector>

namespace {

constexpr uint64_t kPageBytes = 4096;
constexpr uint64_t kRegionBytes = uint64_t{8} << 30U;
constexpr uint64_t kAddressSpaceBytes = uint64_t{1} << 48U;
constexpr int kRevision = 8;

struct Card {
  Card() {
    const char* description = std::getenv("I915_STUB");
    std::istringstream words(description != nullptr ? description : "");
    words >> std::hex >> pci.device_id >> std::dec >> subslices >> eus >> is_discrete;
    const int file = memfd_create("i915", MFD_CLOEXEC);
    if (!words || ftruncate(file, int64_t{1} << 42U) != 0 || fstat(file, &node) != 0) std::abort();
    path = "/proc/self/fd/" + std::to_string(file);
    paths[DRM_NODE_RENDER] = paths[DRM_NODE_PRIMARY] = path.data();
  }

  unsigned subslices = 0, eus = 0;
  bool is_discrete = false;
  /// One sparse file is both the device's node and all of its memory.
  struct stat node{};
  std::string path;
  std::array<char*, DRM_NODE_MAX> paths{};
  drmPciBusInfo bus{.dev = 2};
  drmPciDeviceInfo pci{.vendor_id = 0x8086, .revision_id = kRevision};
  drmDevice device{.nodes = paths.data(),
                   .available_nodes = 1 << DRM_NODE_RENDER,
                   .bustype = DRM_BUS_PCI,
                   .businfo = {.pci = &bus},
                   .deviceinfo = {.pci = &pci}};
  std::mutex mutex;
  /// Buffer h is the range of the file from element h - 1 to element h. None is used again.
  std::vector<uint64_t> buffer_ends{kPageBytes};
};

/// It is never destroyed, because a driver may be closed while the process exits.
Card& TheCard() {
  static Card& card = *new Card;
  return card;
}

void Describe(const Card& card, drm_i915_query_topology_info& topology) {
  topology.max_slices = 1;
  topology.max_subslices = card.subslices;
  topology.max_eus_per_subslice = card.eus;
  topology.subslice_offset = topology.subslice_stride = 1;
  topology.eu_offset = 2;
  topology.eu_stride = card.eus / 8;
  topology.data[0] = 1;
  topology.data[1] = (1U << card.subslices) - 1;
  std::memset(topology.data + 2, 0xff, card.subslices * card.eus / 8);
}

void Describe(const Card& card, drm_i915_query_memory_regions& memory) {
  memory.num_regions = card.is_discrete ? 2 : 1;
  for (uint32_t i = 0; i < memory.num_regions; ++i) {
    drm_i915_memory_region_info& region = memory.regions[i];
    region.region.memory_class = i;
    region.probed_size = region.unallocated_size = kRegionBytes;
    region.probed_cpu_visible_size = region.unallocated_cpu_visible_size = kRegionBytes;
  }
}

void Query(const Card& card, drm_i915_query_item& item) {
  constexpr int kAnswerBytes = 1024;
  const bool asks_size = item.length == 0;
  std::vector<uint64_t> words(kAnswerBytes / sizeof(uint64_t));
  void* answer = words.data();
  switch (item.query_id) {
    case DRM_I915_QUERY_TOPOLOGY_INFO:
    case DRM_I915_QUERY_GEOMETRY_SUBSLICES:
      Describe(card, *static_cast<drm_i915_query_topology_info*>(answer));
      break;
    case DRM_I915_QUERY_ENGINE_INFO:
      static_cast<drm_i915_query_engine_info*>(answer)->num_engines = 1;
      break;
    case DRM_I915_QUERY_MEMORY_REGIONS:
      Describe(card, *static_cast<drm_i915_query_memory_regions*>(answer));
      break;
    default: item.length = -EINVAL; return;
  }
  if (!asks_size) std::memcpy(reinterpret_cast<void*>(item.data_ptr), answer, kAnswerBytes);
  item.length = kAnswerBytes;
}

/// Most parameters ask whether the kernel has a feature, and it has.
int Parameter(const Card& card, int name) {
  switch (name) {
    case I915_PARAM_CHIPSET_ID: return card.pci.device_id;
    case I915_PARAM_REVISION: return kRevision;
    case I915_PARAM_CS_TIMESTAMP_FREQUENCY: return 19'200'000;
    case I915_PARAM_MMAP_GTT_VERSION: return 4;
    case I915_PARAM_PERF_REVISION: return 0;
    default: return 1;
  }
}

void Describe(drm_version& version) {
  version.version_major = 1;
  version.date_len = version.desc_len = 1;
  version.name_len = 4;
  if (version.name == nullptr) return;
  std::string_view("i915").copy(version.name, version.name_len);
  version.date[0] = version.desc[0] = '0';
}

/// Answers what ANV asks. Everything else, submissions included, succeeds and does nothing.
void Answer(Card& card, unsigned request, void* data) {
  const std::scoped_lock lock(card.mutex);
  switch (request) {
    case DRM_IOCTL_VERSION: Describe(*static_cast<drm_version*>(data)); break;
    case DRM_IOCTL_GET_CAP: static_cast<drm_get_cap*>(data)->value = 1; break;
    case DRM_IOCTL_SYNCOBJ_CREATE: static_cast<drm_syncobj_create*>(data)->handle = 1; break;
    case DRM_IOCTL_I915_GETPARAM: {
      const auto& get = *static_cast<drm_i915_getparam*>(data);
      *get.value = Parameter(card, get.param);
      break;
    }
    case DRM_IOCTL_I915_QUERY: {
      const auto& query = *static_cast<drm_i915_query*>(data);
      auto* items = reinterpret_cast<drm_i915_query_item*>(query.items_ptr);
      for (drm_i915_query_item& item : std::span(items, query.num_items)) Query(card, item);
      break;
    }
    case DRM_IOCTL_I915_GEM_CREATE:
    case DRM_IOCTL_I915_GEM_CREATE_EXT: {
      auto& buffer = *static_cast<drm_i915_gem_create*>(data);
      buffer.size = (buffer.size + kPageBytes - 1) / kPageBytes * kPageBytes;
      buffer.handle = card.buffer_ends.size();
      card.buffer_ends.push_back(card.buffer_ends.back() + buffer.size);
      break;
    }
    case DRM_IOCTL_I915_GEM_MMAP_OFFSET: {
      auto& map = *static_cast<drm_i915_gem_mmap_offset*>(data);
      map.offset = card.buffer_ends.at(map.handle - 1);
      break;
    }
    case DRM_IOCTL_I915_GEM_CONTEXT_CREATE:
    case DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT:
      static_cast<drm_i915_gem_context_create*>(data)->ctx_id = 1;
      break;
    case DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM: {
      auto& get = *static_cast<drm_i915_gem_context_param*>(data);
      get.value = get.param == I915_CONTEXT_PARAM_GTT_SIZE ? kAddressSpaceBytes : 0;
      break;
    }
    case DRM_IOCTL_I915_GEM_GET_APERTURE:
      static_cast<drm_i915_gem_get_aperture*>(data)->aper_size = kAddressSpaceBytes;
      break;
    default: break;
  }
}

}  // namespace

// These take the place of libdrm's search for devices.
int drmGetDevices2(uint32_t /*flags*/, drmDevicePtr devices[], int max_devices) {
  if (devices != nullptr && max_devices > 0) devices[0] = &TheCard().device;
  return 1;
}
int drmGetDevice2(int /*fd*/, uint32_t /*flags*/, drmDevicePtr* device) {
  *device = &TheCard().device;
  return 0;
}
void drmFreeDevice(drmDevicePtr* /*device*/) {}
void drmFreeDevices(drmDevicePtr /*devices*/[], int /*count*/) {}

/// Takes the requests to our node, and passes on all others.
int ioctl(int fd, unsigned long request, ...) noexcept {
  va_list rest;
  va_start(rest, request);
  void* data = va_arg(rest, void*);
  va_end(rest);
  Card& card = TheCard();
  struct stat target{};
  if (fstat(fd, &target) != 0 || target.st_ino != card.node.st_ino ||
      target.st_dev != card.node.st_dev) {
    return reinterpret_cast<decltype(&ioctl)>(dlsym(RTLD_NEXT, "ioctl"))(fd, request, data);
  }
  if (_IOC_NR(request) == DRM_COMMAND_END - 1) {  // ANV asks whether this is Mesa's own stub.
    errno = EINVAL;
    return -1;
  }
  Answer(card, request, data);
  return 0;
}
