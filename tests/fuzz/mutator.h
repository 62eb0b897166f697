// Changes fields of a message, where changing bytes would mostly break the lengths around them.
#pragma once

#include <google/protobuf/message.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" [[gnu::visibility("default")]] size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                                                         size_t capacity,
                                                                         unsigned seed);

namespace radeonml::fuzz {

/// The first `size` bytes of `room` are read as `message`. Returns their new number.
size_t Mutate(google::protobuf::Message& message, const std::vector<std::string>& operators,
              std::span<uint8_t> room, size_t size, unsigned seed);

}  // namespace radeonml::fuzz
