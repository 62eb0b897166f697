// gpu-check-worker frame|repeat JOB, where the job and the answer are JSON.
#include <cstdio>
#include <exception>
#include <string>
#include <string_view>

#include "gpu_check/worker/jobs.h"

namespace radeonml::gpu_check {

cli::ContextHandle OpenDevice(const Json& job, uint64_t flags) {
  const std::string device = job.at("device");
  const rml_context_options options{sizeof options, device.c_str(), flags};
  return cli::ContextHandle::From(rmlCreateContext, &options);
}

void ShowProgress() {
  (void)std::puts("working");
  (void)std::fflush(stdout);
}

}  // namespace radeonml::gpu_check

int main(int argc, char** argv) {
  using namespace radeonml::gpu_check;
  if (argc != 3) {
    (void)std::fputs("Start this through the archive's `run`.\n", stderr);
    return 2;
  }
  try {
    const Json job = Json::parse(argv[2]);
    const bool repeats = std::string_view(argv[1]) == "repeat";
    radeonml::cli::PrintJsonLine(repeats ? RepeatRuns(job) : TimeFrame(job));
    return 0;
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
