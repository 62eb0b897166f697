#include "runtime/signature.h"

#include "base/hash.h"

namespace radeonml::runtime {
namespace {

uint64_t Hash(uint64_t hash, const Nested<Dims>& shape) {
  hash = HashCombine(hash, static_cast<uint64_t>(shape.kind()));
  if (shape.is_tensor()) {
    for (const int64_t dim : shape.tensor()) hash = HashCombine(hash, dim);
    return HashCombine(hash, shape.tensor().size());
  }
  for (const Nested<Dims>& item : shape.items()) hash = Hash(hash, item);
  return HashCombine(hash, shape.items().size());
}

}  // namespace

uint64_t Hash(const Signature& signature) {
  uint64_t hash = signature.inputs.size();
  for (const auto& [value, shape] : signature.inputs) hash = Hash(HashCombine(hash, value), shape);
  for (const import::ValueId output : signature.outputs) hash = HashCombine(hash, output);
  return hash;
}

}  // namespace radeonml::runtime
