// Times whole frames by the host's clock, which is what a renderer waits for.
#include <algorithm>
#include <vector>

#include "cli/values.h"
#include "gpu_check/worker/filter.h"
#include "gpu_check/worker/pixels.h"

namespace radeonml::gpu_check {
namespace {

constexpr size_t kMostInFlight = 32;

struct Timing {
  Json figures;
  HostTensor output;
};

/// With no time, the first frame is the only one.
Timing TimeBlocking(const Filter& filter, const Filter::Inputs& inputs, double seconds) {
  const cli::TensorHandle output = filter.BlankOutput();
  const auto time_one = [&] {
    const cli::Stopwatch stopwatch;
    filter.Run(inputs, output);
    return stopwatch.Milliseconds();
  };
  const double first_ms = time_one();
  ShowProgress();
  std::vector<double> times;
  for (const cli::Stopwatch all; all.Milliseconds() < 1e3 * seconds;) times.push_back(time_one());
  if (times.empty()) times.push_back(first_ms);
  ShowProgress();
  std::ranges::sort(times);
  const rml_filter_info info = filter.Info();
  return {{{"first_ms", first_ms},
           {"runs", times.size()},
           {"min_ms", times.front()},
           {"median_ms", times[times.size() / 2]},
           {"tiles", info.num_tiles},
           {"device_bytes", info.device_bytes},
           {"uses_matrix_units", info.uses_matrix_units != RML_FALSE}},
          cli::Download(output).tensor()};
}

/// The mean of `count` frames that are all queued before the first wait.
Timing TimeSubmitted(const Filter& filter, const Filter::Inputs& inputs, size_t count) {
  const cli::TensorHandle output = filter.BlankOutput();
  const auto time_batch = [&] {
    const cli::Stopwatch stopwatch;
    std::vector<RunHandle> runs(count);
    for (RunHandle& run : runs) run = filter.Submit(inputs, output);
    for (const RunHandle& run : runs) cli::Check(rmlWaitForRun(run, RML_FOREVER, nullptr));
    return stopwatch.Milliseconds() / static_cast<double>(count);
  };
  // The first batch also records the commands, and allocates for the runs in flight.
  if (count > 1) time_batch();
  const double ms = time_batch();
  ShowProgress();
  return {{{"submitted_ms", ms}}, cli::Download(output).tensor()};
}

Timing TimeByDefault(const Json& job) {
  const Filter filter(job, 0);
  const Filter::Inputs inputs = filter.MakeUpInputs(0);
  Timing blocking = TimeBlocking(filter, inputs, job.at("seconds"));
  const size_t count = std::min(blocking.figures.at("runs").get<size_t>(), kMostInFlight);
  const Timing submitted = TimeSubmitted(filter, inputs, count);
  blocking.figures.update(submitted.figures);
  blocking.figures["submitted_is_equal"] =
      std::ranges::equal(blocking.output.bytes(), submitted.output.bytes());
  return blocking;
}

}  // namespace

Json TimeFrame(const Json& job) {
  Timing usual = TimeByDefault(job);
  const Filter filter(job, RML_CONTEXT_FLOAT32_OPERANDS);
  const Timing exact = TimeBlocking(filter, filter.MakeUpInputs(0), job.at("seconds"));
  const bool is_finite = IsFinite(usual.output) && IsFinite(exact.output);
  usual.figures.update({{"fp32_ms", exact.figures.at("median_ms")}, {"is_finite", is_finite}});
  if (is_finite) usual.figures["psnr"] = Psnr(usual.output, exact.output);
  return usual.figures;
}

}  // namespace radeonml::gpu_check
