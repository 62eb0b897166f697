// Runs the same work many times, to show a race as a change in the output's bits.
#include <fmt/format.h>

#include <array>
#include <functional>
#include <random>
#include <string>
#include <string_view>

#include "base/error.h"
#include "cli/made_up.h"
#include "cli/session.h"
#include "gpu_check/worker/filter.h"

namespace radeonml::gpu_check {
namespace {

/// Two inputs alternate. With one, a kernel that read its operand too early could find the right
/// values there, left over from the run before.
Json Repeat(const Json& job, const std::function<cli::HostValue(size_t input)>& run) {
  const size_t runs = job.at("runs");
  std::array<size_t, 2> hashes{};
  size_t differing = 0;
  for (size_t i = 0; i < runs; ++i) {
    const cli::HostValue output = run(i % 2);
    const auto bytes = output.tensor().bytes();
    const size_t hash =
        std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    if (i < 2) hashes.at(i) = hash;
    if (hash != hashes.at(i % 2)) ++differing;
    ShowProgress();
  }
  if (hashes[0] == hashes[1]) Fail(Status::kInternal, "two different inputs gave the same output");
  return {{"runs", runs},
          {"differing", differing},
          {"hash", fmt::format("{:016x}{:016x}", hashes[0], hashes[1])}};
}

Json RepeatFrame(const Json& job) {
  const Filter filter(job, 0);
  const std::array inputs = {filter.MakeUpInputs(0), filter.MakeUpInputs(1)};
  const cli::TensorHandle output = filter.BlankOutput();
  return Repeat(job, [&](size_t input) {
    filter.Run(inputs.at(input), output);
    return cli::Download(output);
  });
}

Json RepeatModel(const Json& job) {
  const cli::ContextHandle context =
      OpenDevice(job, job.at("precision") == "fp16" ? RML_CONTEXT_FLOAT16_OPERANDS : 0);
  cli::Session session(context, job.at("model").get<std::string>());
  const std::array shapes = {cli::NamedShape{"", job.at("shape")}};
  const cli::ShapedInput shaped = cli::SetShapes(session, shapes).at(0);
  std::mt19937_64 random;
  const std::array inputs = {cli::Upload(context, cli::MakeUp(shaped, random)),
                             cli::Upload(context, cli::MakeUp(shaped, random))};
  return Repeat(job, [&](size_t input) {
    cli::Check(rmlSetModelInput(session.model(), shaped.name.c_str(), inputs.at(input)));
    session.Infer();
    return session.Output(session.output_names().at(0));
  });
}

}  // namespace

Json RepeatRuns(const Json& job) {
  return job.contains("frame") ? RepeatFrame(job) : RepeatModel(job);
}

}  // namespace radeonml::gpu_check
