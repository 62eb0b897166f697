#include "base/sha256.h"

#include <fmt/ranges.h>
#include <sodium/crypto_hash_sha256.h>

#include <array>

namespace radeonml {

std::string Sha256(std::string_view bytes) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(bytes.data()),
                     bytes.size());
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

}  // namespace radeonml
