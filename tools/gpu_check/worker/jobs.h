// The worker does what `rml` has no command for. It measures, and gpu-check judges.
#pragma once

#include <cstdint>

#include "cli/handles.h"
#include "cli/output.h"

namespace radeonml::gpu_check {

using cli::Json;

/// Times the job's `frame`, by default and in float32, for `seconds` each way, and compares the
/// outputs.
Json TimeFrame(const Json& job);

/// Runs the job's `frame`, or its `model` at `shape` and `precision`, `runs` times.
Json RepeatRuns(const Json& job);

/// On the job's `device`.
cli::ContextHandle OpenDevice(const Json& job, uint64_t flags);

/// Tells gpu-check that the worker has not hung.
void ShowProgress();

}  // namespace radeonml::gpu_check
