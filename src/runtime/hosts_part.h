#pragma once

#include <optional>

#include "runtime/tracer.h"

namespace radeonml::runtime {

/// The first reason why a run that begins with this stretch cannot be left to the device, if any.
std::optional<ir::NodeFault> HostsPart(const import::CheckedModel& model,
                                       const Signature& signature, const Stretch& first);

}  // namespace radeonml::runtime
