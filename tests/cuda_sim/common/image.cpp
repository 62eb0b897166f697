#include "common/image.h"

#include <cstring>

#include "common/files.h"

namespace cuda_sim {
namespace {

constexpr std::string_view kMagic = "stand-in cubin 1";
constexpr std::string Image::* kFields[] = {&Image::architecture, &Image::source, &Image::log,
                                            &Image::ptx, &Image::cubin};

}  // namespace

std::string Image::Pack() const {
  std::string bytes(kMagic);
  for (const auto field : kFields) {
    const size_t size = (this->*field).size();
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(this->*field);
  }
  return bytes;
}

std::optional<Image> Image::Unpack(const char* bytes) {
  if (std::string_view(bytes, strnlen(bytes, kMagic.size())) != kMagic) return std::nullopt;
  bytes += kMagic.size();
  Image image;
  for (const auto field : kFields) {
    size_t size = 0;
    std::memcpy(&size, bytes, sizeof size);
    (image.*field).assign(bytes + sizeof size, size);
    bytes += sizeof size + size;
  }
  return image;
}

std::filesystem::path Image::PathForPtx(std::string_view ptx) {
  return CachePath(Digest(ptx) + ".ptx-image");
}

}  // namespace cuda_sim
