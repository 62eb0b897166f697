#include "driver/program.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "common/files.h"
#include "driver/failure.h"
#include "driver/translate.h"

namespace cuda_sim {
namespace {

namespace fs = std::filesystem;

/// About what the optimiser takes.
constexpr Seconds kPatiencePerKernel{0.05};
constexpr Seconds kLeastPatience{0.1};

constexpr const char* kShim = CUDA_SIM_DIR "/program/shim.h";
constexpr const char* kSupport = CUDA_SIM_DIR "/program/libcuda_sim_support.a";

constexpr const char* kOptions[] = {
    // The language and the arithmetic of a GPU.
    "-std=c++17", "-w", "-fpermissive", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics",
    "-march=x86-64-v3", "-ffp-contract=off", "-fno-math-errno", "-fwrapv", "-fno-strict-aliasing",
    // Every access calls support.cpp, and variables lie apart. No sanitizer's library is involved.
    "-fsanitize=kernel-address,alignment", "-fno-sanitize-recover=alignment",
    "--param=asan-instrumentation-with-call-threshold=0", "--param=asan-globals=1",
    "--param=asan-stack=0",
    // Nothing that takes time and is not needed.
    "-shared", "-fPIC", "-fvisibility=hidden", "-pipe", "-nostdinc", "-nostdlib",
    "-fno-use-linker-plugin", "-fno-asynchronous-unwind-tables", "-fno-stack-protector",
    "-Wl,-u,cuda_sim_link",
    // A host such as Python exports a __bss_start of its own.
    "-Wl,-Bsymbolic"};

/// Stands for everything but a program's text that its library depends on.
const std::string& ToolchainDigest() {
  static const std::string kDigest = [] {
    std::string all = fmt::format("{} {}", CUDA_SIM_COMPILER_VERSION, fmt::join(kOptions, " "));
    for (const char* name : {"link.h", "ptx.h", "shim.h"}) {
      all += ReadFile(fs::path(kShim).replace_filename(name)).value_or("");
    }
    return Digest(all + ReadFile(kSupport).value_or(""));
  }();
  return kDigest;
}

bool Succeeds(std::vector<const char*> command, const fs::path& log) {
  command.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0644);
  pid_t child = 0;
  const int error = posix_spawn(&child, command[0], &actions, nullptr,
                                const_cast<char* const*>(command.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  Require(error == 0, CUDA_ERROR_JIT_COMPILER_NOT_FOUND, "cannot start " CUDA_SIM_COMPILER);
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

void Compile(const std::string& text, bool optimise, const fs::path& library) {
  const fs::path output = TemporaryPath(library);
  const fs::path source = output.string() + ".cpp";
  const fs::path log = output.string() + ".log";
  WriteFile(source, text);
  std::vector<const char*> command = {CUDA_SIM_COMPILER, optimise ? "-O1" : "-O0"};
  command.insert(command.end(), std::begin(kOptions), std::end(kOptions));
  command.insert(command.end(),
                 {"-include", kShim, source.c_str(), kSupport, "-o", output.c_str()});
  const bool compiled = Succeeds(command, log);
  const std::string errors = ReadFile(log).value_or("");
  fs::remove(log);
  fs::remove(source);
  if (!compiled) {
    throw Failure(CUDA_ERROR_NOT_SUPPORTED,
                  "the program uses something that the stand-in lacks:\n" + errors.substr(0, 4000));
  }
  fs::rename(output, library);
}

HostCode Load(const fs::path& path) {
  // A program links to nothing, so what it needs of the C library must be in the global scope.
  [[maybe_unused]] static void* const kMaths = dlopen("libm.so.6", RTLD_LAZY | RTLD_GLOBAL);
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) throw Failure(CUDA_ERROR_SHARED_OBJECT_INIT_FAILED, dlerror());
  return {{library, dlclose},
          reinterpret_cast<Link* (*)()>(dlsym(library, "cuda_sim_link"))(),
          static_cast<const Entry*>(dlsym(library, "cuda_sim_entries"))};
}

}  // namespace

Program::Program(std::string source, int architecture, std::vector<Signature> kernels)
    : source_(std::move(source)), architecture_(architecture), kernels_(std::move(kernels)) {
  for (const Signature& kernel : kernels_) {
    dynamic_limits_.push_back(kMaxSharedBytes - kernel.shared_bytes);
  }
}

Seconds Program::Allowance() const {
  if (is_optimised_) return Seconds::max();
  return kLeastPatience + kPatiencePerKernel * kernels_.size() - time_run_;
}

const HostCode& Program::Code() {
  const bool is_hot = Allowance() <= Seconds::zero();
  if (code_.library && !is_hot) return code_;
  const std::string text = fmt::format("#define __CUDA_ARCH__ {}0\n#line 1\n{}", architecture_,
                                       Translate(source_, kernels_));
  const std::string name = Digest(ToolchainDigest() + text);
  const fs::path optimised = CachePath(name + ".optimised.so");
  const bool optimise = is_hot || fs::exists(optimised);
  const fs::path path = optimise ? optimised : CachePath(name + ".so");
  if (!fs::exists(path)) Compile(text, optimise, path);
  code_ = Load(path);
  is_optimised_ = optimise;
  return code_;
}

}  // namespace cuda_sim
