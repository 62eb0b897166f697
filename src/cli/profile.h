// The time and the rates of each kernel of a plan.
#pragma once

#include <span>
#include <string>

#include "api/tools.h"
#include "cli/output.h"

namespace radeonml::cli {

/// An object for each step that is a kernel. `seconds` has the time of every step.
Json ProfileJson(const tools::Plan& plan, std::span<const double> seconds);

/// What `ProfileJson` gives, and its totals.
std::string ProfileTable(const Json& profile);

}  // namespace radeonml::cli
