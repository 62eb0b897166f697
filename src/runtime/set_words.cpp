#include "runtime/set_words.h"

#include <algorithm>
#include <cstring>

#include "device/accounting.h"
#include "executable/executable.h"
#include "runtime/read_back.h"

namespace radeonml::runtime {

void ApplyOnHost(const std::byte* arguments) {
  using enum SetWords::Action;
  SetWords given;
  std::memcpy(&given, arguments, sizeof given);
  const auto& [target_address, source_address, action, count, words] = given;
  auto* target = reinterpret_cast<uint32_t*>(target_address);
  auto* source = reinterpret_cast<uint32_t*>(source_address);
  // A read-back buffer starts with the number of its current slot, and then the count of its posts.
  const auto current_slot = [](uint32_t* ring) -> ReadBack::Slot& {
    return reinterpret_cast<ReadBack::Slot*>(ring)[1 + ring[0]];
  };
  switch (action) {
    case kWrite: std::copy_n(words.begin(), count, target); break;
    case kIncrement: ++*target; break;
    case kFetch: std::copy_n(current_slot(source).parameters.begin(), count, target); break;
    case kPost:
      for (uint32_t i = 0; i < count; ++i) {
        current_slot(target).latest[i] = source[i];
        if (source[i] != executable::kNoFault) current_slot(target).unreported[i] = source[i];
      }
      target[0] = (target[0] + 1) % words[0];
      ++target[1];
      break;
    case kAdvance:
      if (target[1] != words[0]) target[0] = words[2];
      target[1] = words[1];
      *source = target[0];
      break;
    case kSpoil:
      if (*source != executable::kNoFault) *target = words[0];
      break;
    case kInherit: *target = std::min(*target, *source); break;
    case kCopy: std::memmove(target, source, count * device::kBufferAlignment); break;
  }
}

}  // namespace radeonml::runtime
