#include "ops/registry.h"

#include <unordered_map>

namespace radeonml::ops {

#define RML_FAMILY(name) Family name##Operators();
#include "ops/families.inc"
#undef RML_FAMILY

const Operator* FindOperator(std::string_view domain, std::string_view op) {
  static const auto kOperators = [] {
    std::unordered_map<std::string_view, Operator> all;
    for (const Family& family : {
#define RML_FAMILY(name) name##Operators(),
#include "ops/families.inc"
#undef RML_FAMILY
         }) {
      all.insert(family.begin(), family.end());
    }
    return all;
  }();
  const auto found =
      kOperators.find(domain.empty() ? std::string(op) : fmt::format("{}:{}", domain, op));
  return found != kOperators.end() ? &found->second : nullptr;
}

}  // namespace radeonml::ops
