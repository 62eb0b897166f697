// The profile, the kernel cache and the autotuner.
#include <nlohmann/json.hpp>

#include "RadeonML_miopen.h"
#include "api/support.h"
#include "cli/temporary_folder.h"

namespace radeonml::testing {
namespace {

namespace fs = std::filesystem;

ModelHandle BoundModel(rml_context context) {
  ModelHandle model =
      MakeModel(ModelText(Declare("input", "x", "N 2") + Initializer("w", "2, 2", "2, 1, 3, 4") +
                          Node("MatMul", {"x", "w"}, "mixed") + Node("Relu", {"mixed"}, "y") +
                          Declare("output", "y", "N 2")),
                context);
  Check(rmlSetModelInput(model, nullptr, FloatTensor({32, 2}, Floats(64, 1), context)));
  Check(rmlRequestModelOutput(model, nullptr));
  return model;
}

TEST_CASE("a profile is of a real run, and gives each kernel's nodes, work and time") {
  const ModelHandle model = BoundModel(SharedContext());
  const auto profile = cli::ProfileHandle::From(rmlProfileModel, model);
  CHECK(Contents(TensorHandle::From(rmlGetModelOutput, model, nullptr)) == Floats(64, 5));
  REQUIRE(Get<size_t>(rmlGetProfileNumKernels, profile) == 1);
  auto kernel = Get<rml_kernel_info>(rmlGetProfileKernel, profile, 0);
  CHECK(std::string(kernel.operators).find("MatMul + Relu") != std::string::npos);
  CHECK(std::string(kernel.nodes).find("make_mixed") != std::string::npos);
  CHECK(kernel.flops == 2 * 128);
  CHECK(kernel.bytes >= (64 + 64) * sizeof(float));
  CHECK(kernel.seconds > 0);

  const auto trace = nlohmann::json::parse(Get<const char*>(rmlGetProfileTrace, profile));
  CHECK(trace.at("traceEvents").back().at("name") == std::string(kernel.operators));
  CHECK(trace.at("traceEvents").back().at("dur") == 1e6 * kernel.seconds);
  CheckRefused(rmlGetProfileKernel(profile, 1, &kernel), RML_ERROR_BAD_PARAMETER, {"index is 1"});
}

TEST_CASE("a second context runs the kernels that the first left on disk") {
  const TemporaryFolder temporary;
  const fs::path folder = temporary.Path("kernels");
  Check(rmlSetKernelCache(folder.c_str(), uint64_t{64} << 20U));
  const auto run = [] {
    const rml_context_options options{sizeof options, GpuBackend()};
    const auto context = ContextHandle::From(rmlCreateContext, &options);
    CHECK(Contents(InferResult(BoundModel(context))) == Floats(64, 5));
  };
  run();
  const auto entry = std::find_if(fs::recursive_directory_iterator(folder), {},
                                  [](const auto& file) { return file.is_regular_file(); });
  REQUIRE((entry != fs::recursive_directory_iterator()));
  fs::create_hard_link(*entry, temporary.Path("first"));
  run();
  CHECK(fs::equivalent(*entry, temporary.Path("first")));  // A miss would have replaced it.
  Check(rmlSetKernelCache(nullptr, 0));
}

TEST_CASE("AMD's switch for MIOpen has the autotuner try other kernels, until it is switched off") {
  Check(rmlSetKernelCache(nullptr, 0));
  const auto compilations = [](std::initializer_list<rml_bool> settings) {
    const rml_context_options options{sizeof options, GpuBackend()};
    const auto context = ContextHandle::From(rmlCreateContext, &options);
    for (const rml_bool on : settings) Check(rmlSetMIOpenAutoTuningOn(context, on));
    const ModelHandle model =
        MakeModel(ModelText(Declare("input", "x", "N N") + Node("MatMul", {"x", "x"}, "y") +
                            Declare("output", "y", "N N")),
                  context);
    Check(rmlSetModelInput(model, nullptr, FloatTensor({32, 32}, Floats(1024, 1), context)));
    CHECK(Contents(InferResult(model)) == Floats(1024, 32));
    return Get<rml_counters>(rmlGetContextCounters, context).compilations;
  };
  const uint64_t untuned = compilations({});
  CHECK(compilations({RML_TRUE}) > untuned);
  CHECK(compilations({RML_TRUE, RML_FALSE}) == untuned);
}

}  // namespace
}  // namespace radeonml::testing
