#include "filter/networks.h"

#include <utility>

#include "filter/widen.h"

namespace radeonml::filter {

Networks::Networks(std::optional<Network> own, Source published)
    : own_(own ? std::make_shared<Network>(*std::move(own)) : nullptr),
      source_(std::move(published)) {}

NetworkPointer Networks::Published(const Task& task) {
  const char* name = WeightsFor(task, source_.quality);
  NetworkPointer& network = published_[name];
  if (!network) {
    Network loaded = PublishedNetwork(ReadWeights(source_.folder, name), name, source_.dtype);
    loaded.declared.bears.float16_accumulators = source_.quality != Quality::kHigh;
    network = std::make_shared<Network>(std::move(loaded));
  }
  return network;
}

NetworkPointer Networks::Nearest(const Task& task) {
  for (const bool is_hdr : {task.is_hdr, false}) {
    for (const Guides guides : {task.guides, Guides::kAlbedo, Guides::kNone}) {
      const Task other = {task.content, is_hdr, guides};
      if (HasWeights(source_.folder, WeightsFor(other, source_.quality))) return For(other);
    }
  }
  return For(task);
}

bool Networks::Widen() {
  bool has_changed = false;
  if (std::exchange(source_.dtype, DType::kFloat32) != DType::kFloat32) {
    has_changed = !published_.empty();
    published_.clear();
  }
  if (!own_) return has_changed;
  Network wide = *own_;
  if (!WidenToFloat32(wide)) return has_changed;
  own_ = std::make_shared<Network>(std::move(wide));
  return true;
}

}  // namespace radeonml::filter
