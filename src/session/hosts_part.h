#pragma once

#include <optional>
#include <string>

#include "compile/tracer.h"
#include "ir/interpreter.h"

namespace radeonml::session {

// The reasons why a run cannot be left to the device, each in the name of a node.

/// If any of its inputs or outputs has strings.
std::optional<ir::NodeError> HostsStrings(const graph::CheckedModel& model,
                                          const compile::Signature& signature);
/// For a step without a kernel.
ir::NodeError HostsStep(const compile::Step& step);
/// For a segment that reads, or that jumps in a loop too long to follow beforehand.
ir::NodeError HostsTurnAfter(const compile::Segment& segment);

/// A warning, if a plan for a device leaves any arithmetic to the host.
std::optional<std::string> DescribeFallback(const graph::CheckedModel& model,
                                            const compile::Plan& plan);

}  // namespace radeonml::session
