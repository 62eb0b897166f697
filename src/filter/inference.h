// A network as a part of a filter's graph.
#pragma once

#include <map>

#include "filter/color.h"
#include "filter/network.h"

namespace radeonml::filter {

/// Adds the network, with the padding and the layout that it needs. The images are float32 RGB, one
/// for each role that it takes, and encoded for it. So is the result, which is never negative.
Term Inferred(const Network& network, const std::map<Role, Term>& images);

}  // namespace radeonml::filter
