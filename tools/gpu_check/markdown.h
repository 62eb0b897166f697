// A report's JSON, as text for people.
#pragma once

#include <string>

#include "cli/output.h"

namespace radeonml::gpu_check {

/// What names a result: "timings cuda:0 resnet50 fp16".
std::string Title(const cli::Json& result);

/// A few screens, with what matters most last, where a terminal leaves it in view.
std::string Summary(const cli::Json& report);

/// The long tables, the kernels, and every problem.
std::string Details(const cli::Json& report);

}  // namespace radeonml::gpu_check
