#include "filter/built_in.h"

namespace radeonml::filter {
namespace {

constexpr unsigned char kUpscale[] = {
#include "filter/upscale2x.inc"
};
constexpr unsigned char kGather[] = {
#include "filter/gather.inc"
};
constexpr unsigned char kSettle[] = {
#include "filter/settle.inc"
};

/// A string literal ends in a zero that is not the file's.
std::span<const std::byte> FileIn(std::span<const unsigned char> literal) {
  return std::as_bytes(literal.first(literal.size() - 1));
}

}  // namespace

std::span<const std::byte> UpscaleFile() { return FileIn(kUpscale); }
std::span<const std::byte> GatherFile() { return FileIn(kGather); }
std::span<const std::byte> SettleFile() { return FileIn(kSettle); }

}  // namespace radeonml::filter
