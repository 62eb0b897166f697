// The way into the driver, and the controls that tests have over it.
#include <cstdio>
#include <list>
#include <mutex>
#include <sstream>

#include "common/files.h"
#include "controls.h"
#include "driver/driver.h"

namespace cuda_sim {
namespace {

struct Tally {
  int calls = 0;
  int failing_call = 0;
  CUresult code = CUDA_SUCCESS;
};

struct Process {
  std::recursive_mutex mutex;
  std::optional<Driver> driver;
  std::map<std::string, Tally, std::less<>> tallies;
  std::list<ThreadState> threads;
};

Process& ThisProcess() {
  // Never destroyed: an application may call the driver while it exits.
  static auto* const kProcess = new Process;
  return *kProcess;
}

void CountCall(std::string_view name) {
  Tally& tally = ThisProcess().tallies[std::string(name)];
  tally.calls++;
  std::istringstream setting(Setting("CUDA_SIM_FAIL"));
  std::string failing;
  int call = 0, code = 0;
  char colon = 0;
  if (std::getline(setting, failing, ':') >> call >> colon >> code && failing == name) {
    Require(tally.calls != call, static_cast<CUresult>(code), "CUDA_SIM_FAIL asks for this");
  }
  Require(tally.calls != tally.failing_call, tally.code, "cudaSimFail asked for this");
}

CUresult Report(std::string_view name, const Failure& failure) {
  std::string& last = ThisThread().last_error;
  const bool is_an_answer =
      failure.code() == CUDA_ERROR_NOT_READY || failure.code() == CUDA_ERROR_NO_DEVICE;
  // A sticky error is told once.
  if (!is_an_answer && last != failure.what()) {
    std::fprintf(stderr, "stand-in CUDA: %s: %s\n", std::string(name).c_str(), failure.what());
  }
  last = failure.what();
  return failure.code();
}

}  // namespace

ThreadState& ThisThread() {
  thread_local ThreadState* state = nullptr;
  if (state == nullptr) {
    const std::scoped_lock lock(ThisProcess().mutex);
    state = &ThisProcess().threads.emplace_back();
  }
  return *state;
}

void Initialise() {
  if (!ThisProcess().driver) ThisProcess().driver.emplace();
}

CUresult GuardBeforeInit(std::string_view name, const std::function<void()>& body) {
  name = name.substr(0, name.find("_v"));
  const std::scoped_lock lock(ThisProcess().mutex);
  try {
    CountCall(name);
    body();
    return CUDA_SUCCESS;
  } catch (const Failure& failure) {
    return Report(name, failure);
  } catch (const std::exception& error) {
    return Report(name, Failure(CUDA_ERROR_UNKNOWN, error.what()));
  }
}

CUresult Guard(std::string_view name, const std::function<void(Driver&)>& body) {
  return GuardBeforeInit(name, [&] {
    std::optional<Driver>& driver = ThisProcess().driver;
    Require(driver.has_value(), CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded");
    body(*driver);
  });
}

}  // namespace cuda_sim

using cuda_sim::ThisProcess;

void cudaSimFail(const char* entry_point, int nth, int code) {
  const std::scoped_lock lock(ThisProcess().mutex);
  cuda_sim::Tally& tally = ThisProcess().tallies[entry_point];
  tally.failing_call = tally.calls + nth;
  tally.code = static_cast<CUresult>(code);
}

int cudaSimCalls(const char* entry_point) {
  const std::scoped_lock lock(ThisProcess().mutex);
  return ThisProcess().tallies[entry_point].calls;
}

int cudaSimLive(const char* kind) {
  const std::scoped_lock lock(ThisProcess().mutex);
  return ThisProcess().driver ? ThisProcess().driver->CountLive(kind) : 0;
}

const char* cudaSimLastError() { return cuda_sim::ThisThread().last_error.c_str(); }
