// The models that are compiled into the library. Each call reads one afresh.
#pragma once

#include <memory>

#include "graph/graph.h"

namespace radeonml::filter {

std::shared_ptr<const graph::CheckedModel> UpscaleNetwork();
std::shared_ptr<const graph::CheckedModel> GatherNetwork();
std::shared_ptr<const graph::CheckedModel> SettleNetwork();

}  // namespace radeonml::filter
