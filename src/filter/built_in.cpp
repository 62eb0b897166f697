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

}  // namespace

std::span<const std::byte> UpscaleFile() { return std::as_bytes(std::span(kUpscale)); }
std::span<const std::byte> GatherFile() { return std::as_bytes(std::span(kGather)); }
std::span<const std::byte> SettleFile() { return std::as_bytes(std::span(kSettle)); }

}  // namespace radeonml::filter
