// The stand-in NVRTC. The real one compiles every program; this adds the source to its cubin, and
// remembers its results.
#pragma GCC visibility push(default)
#include <nvrtc.h>
#pragma GCC visibility pop

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <initializer_list>
#include <stdexcept>
#include <vector>

#include "common/files.h"
#include "common/image.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): nvrtc.h names it.
struct _nvrtcProgram {
  std::string source, name;
  cuda_sim::Image image;
  std::string packed;  ///< Empty, as a real cubin is, for a virtual architecture.
};

namespace cuda_sim {
namespace {

void* RealSymbol(const char* name) {
  // By path, since it has this library's name. It would open its built-ins by name, which fails
  // where a sanitizer wraps dlopen.
  static void* const kLibrary = dlopen(CUDA_SIM_NVRTC_BUILTINS, RTLD_LAZY) != nullptr
                                    ? dlopen(CUDA_SIM_NVRTC, RTLD_LAZY)
                                    : nullptr;
  if (kLibrary == nullptr) throw std::runtime_error("cannot open " CUDA_SIM_NVRTC);
  return dlsym(kLibrary, name);
}
#define REAL(name) reinterpret_cast<decltype(&(name))>(cuda_sim::RealSymbol(#name))

template <typename Body>
nvrtcResult Guard(Body body) {
  try {
    return body();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "stand-in NVRTC: %s\n", error.what());
    return NVRTC_ERROR_INTERNAL_ERROR;
  }
}

/// What follows one of `prefixes`, in each option that has one.
std::vector<std::string> Values(const std::vector<const char*>& options,
                                std::initializer_list<std::string_view> prefixes) {
  std::vector<std::string> values;
  for (const std::string_view option : options) {
    for (const std::string_view prefix : prefixes) {
      if (option.starts_with(prefix)) values.emplace_back(option.substr(prefix.size()));
    }
  }
  return values;
}

Image Describe(const std::string& source, const std::vector<const char*>& options) {
  const auto architectures = Values(options, {"--gpu-architecture=", "-arch="});
  Image image{architectures.empty() ? "compute_75" : architectures.back()};
  for (const std::string& macro : Values(options, {"--define-macro=", "-D"})) {
    const size_t equals = macro.find('=');
    image.source += fmt::format("#define {} {}\n", macro.substr(0, equals),
                                equals == std::string::npos ? "1" : macro.substr(equals + 1));
  }
  image.source += source;
  return image;
}

std::string Fetch(nvrtcProgram real, decltype(&nvrtcGetPTXSize) get_size,
                  decltype(&nvrtcGetPTX) get) {
  size_t size = 0;
  if (get_size(real, &size) != NVRTC_SUCCESS || size == 0) return {};
  std::string bytes(size, '\0');
  get(real, bytes.data());
  return bytes;
}

std::string Text(const std::string& bytes) { return bytes.substr(0, bytes.find('\0')); }

nvrtcResult CompileForReal(_nvrtcProgram& program, const std::vector<const char*>& options) {
  nvrtcProgram real = nullptr;
  nvrtcResult result = REAL(nvrtcCreateProgram)(&real, program.source.c_str(), program.name.c_str(),
                                                0, nullptr, nullptr);
  if (result != NVRTC_SUCCESS) return result;
  result = REAL(nvrtcCompileProgram)(real, static_cast<int>(options.size()), options.data());
  program.image = Describe(program.source, options);
  program.image.log = Text(Fetch(real, REAL(nvrtcGetProgramLogSize), REAL(nvrtcGetProgramLog)));
  program.image.ptx = Text(Fetch(real, REAL(nvrtcGetPTXSize), REAL(nvrtcGetPTX)));
  program.image.cubin = Fetch(real, REAL(nvrtcGetCUBINSize), REAL(nvrtcGetCUBIN));
  REAL(nvrtcDestroyProgram)(&real);
  return result;
}

void Keep(const Image& image, const std::string& name) {
  const std::filesystem::path folder = Setting("CUDA_SIM_KEEP");
  if (folder.empty()) return;
  std::filesystem::create_directories(folder);
  WriteFile(folder / (name + ".cu"), image.source);
  WriteFile(folder / (name + ".log"), image.log);
  if (!image.ptx.empty()) WriteFile(folder / (name + ".ptx"), image.ptx);
  if (!image.cubin.empty()) WriteFile(folder / (name + ".cubin"), image.cubin);
}

nvrtcResult Compile(_nvrtcProgram& program, const std::vector<const char*>& options) {
  if (Setting("CUDA_SIM_BUILTINS") == "missing") return NVRTC_ERROR_BUILTIN_OPERATION_FAILURE;
  const std::string name = Digest(fmt::format("{}\n{}\n{}\n{}", CUDA_SIM_NVRTC, program.name,
                                              fmt::join(options, "\n"), program.source));
  const std::filesystem::path path = CachePath(name + ".image");
  nvrtcResult result = NVRTC_SUCCESS;
  if (std::optional<Image> cached = Image::Unpack(ReadFile(path).value_or("").c_str())) {
    program.image = std::move(*cached);
  } else {
    result = CompileForReal(program, options);
    if (result == NVRTC_SUCCESS) WriteFile(path, program.image.Pack());
  }
  const Image& image = program.image;
  Keep(image, name);
  program.packed = image.cubin.empty() ? "" : image.Pack();
  if (result == NVRTC_SUCCESS && image.cubin.empty()) {
    WriteFile(Image::PathForPtx(image.ptx), image.Pack());
  }
  return result;
}

enum class Output : uint8_t { kLog, kPtx, kCubin };

std::string_view Bytes(const _nvrtcProgram& program, Output output) {
  if (output == Output::kCubin) return program.packed;
  const std::string& text = output == Output::kLog ? program.image.log : program.image.ptx;
  return {text.c_str(), text.size() + 1};
}

nvrtcResult GetSize(nvrtcProgram program, Output output, size_t* size) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (size == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  *size = Bytes(*program, output).size();
  return NVRTC_SUCCESS;
}

nvrtcResult Get(nvrtcProgram program, Output output, char* bytes) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (bytes == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  std::ranges::copy(Bytes(*program, output), bytes);
  return NVRTC_SUCCESS;
}

}  // namespace
}  // namespace cuda_sim

using cuda_sim::Get;
using cuda_sim::GetSize;
using cuda_sim::Guard;
using cuda_sim::Output;

nvrtcResult nvrtcVersion(int* major, int* minor) {
  return Guard([&] { return REAL(nvrtcVersion)(major, minor); });
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  return Guard([&] { return REAL(nvrtcGetNumSupportedArchs)(count); });
}

nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
  return Guard([&] { return REAL(nvrtcGetSupportedArchs)(architectures); });
}

const char* nvrtcGetErrorString(nvrtcResult result) {
  const char* text = "NVRTC_ERROR unknown";
  Guard([&] {
    text = REAL(nvrtcGetErrorString)(result);
    return NVRTC_SUCCESS;
  });
  return text;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name,
                               int header_count, const char* const*, const char* const*) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (source == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  return Guard([&] {
    if (header_count != 0) throw std::runtime_error("headers are not implemented");
    *program = new _nvrtcProgram{source, name != nullptr ? name : "default_program"};
    return NVRTC_SUCCESS;
  });
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  if (program == nullptr || *program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  delete *program;
  *program = nullptr;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (count < 0 || (count > 0 && options == nullptr)) return NVRTC_ERROR_INVALID_INPUT;
  return Guard([&] { return cuda_sim::Compile(*program, {options, options + count}); });
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  return GetSize(program, Output::kLog, size);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  return Get(program, Output::kLog, log);
}
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size) {
  return GetSize(program, Output::kPtx, size);
}
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx) { return Get(program, Output::kPtx, ptx); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  return GetSize(program, Output::kCubin, size);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) {
  return Get(program, Output::kCubin, cubin);
}
