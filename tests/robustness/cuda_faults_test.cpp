// Fails each call of the stand-in CUDA driver in turn, over a load and a run.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "cuda_sim/controls.h"
#include "device/cuda/api.h"
#include "robustness/support.h"

namespace radeonml::testing {
namespace {

#define NAME(name, suffix, version) "cu" #name,
constexpr std::array kFunctions = {RML_DRIVER_FUNCTIONS(NAME)};

/// A driver that fails to release an object keeps it, whatever its caller does.
bool Releases(std::string_view name) {
  return std::ranges::any_of(std::array{"Destroy", "Free", "Release", "Unload", "Pop"},
                             [&](const char* word) { return name.find(word) != name.npos; });
}

template <typename Function>
Function Control(const char* name) {
  static void* const kDriver = dlopen("libcuda.so.1", RTLD_NOW);
  REQUIRE(kDriver != nullptr);
  return reinterpret_cast<Function>(dlsym(kDriver, name));
}

void FailEachInTurn(CUresult error, rml_status expected) {
  const auto fail = Control<decltype(&cudaSimFail)>("cudaSimFail");
  const auto calls = Control<decltype(&cudaSimCalls)>("cudaSimCalls");
  const auto live = Control<decltype(&cudaSimLive)>("cudaSimLive");
  const auto session = [] {
    const ContextHandle context = NewContext();
    LoadAndRun(context);
    SubmitWithState(context);
  };
  int refusals = 0;
  for (const char* name : kFunctions) {
    // Entering the context is part of every call, those that release too.
    const bool enters = std::string_view(name).find("Push") != std::string_view::npos ||
                        std::string_view(name).find("CaptureMode") != std::string_view::npos;
    if (Releases(name)) continue;
    const int before = calls(name);
    session();
    for (int nth = enters ? 1 : calls(name) - before; nth > 0; --nth) {
      INFO(std::string(name), " ", nth);
      fail(name, nth, error);
      const rml_status status = StatusOf(session);
      fail(name, 0, 0);
      INFO(std::string(rmlGetLastError()));
      // A wait in a destructor has no one to tell.
      CHECK((status == expected || status == RML_OK));
      CHECK(live("") == 0);
      refusals += status == expected ? 1 : 0;
    }
  }
  MESSAGE(refusals, " refusals");
  CHECK(refusals > 40);
}

TEST_CASE("a call that runs out of memory gives that status, and leaks nothing") {
  FailEachInTurn(CUDA_ERROR_OUT_OF_MEMORY, RML_ERROR_OUT_OF_MEMORY);
}

TEST_CASE("a device that is lost at any call gives that status, and leaks nothing") {
  FailEachInTurn(CUDA_ERROR_ECC_UNCORRECTABLE, RML_ERROR_DEVICE_NOT_FOUND);
}

}  // namespace
}  // namespace radeonml::testing
