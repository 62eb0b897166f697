#include "compile/cuda_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string_view>

#include "shaders/library.h"
#include "shaders/shaders.h"

namespace radeonml::compile {
namespace {

/// About one GEMM kernel, or a dozen maps, which cost as much as starting NVRTC does.
constexpr size_t kTextPerProgram = size_t{8} << 10;
/// Each holds tens of megabytes while it compiles.
constexpr size_t kMostPrograms = 16;

std::set<std::string_view> MacrosDefinedBy(std::string_view text) {
  constexpr std::string_view kDefine = "#define ";
  std::set<std::string_view> names;
  for (size_t at = 0; (at = text.find(kDefine, at)) != std::string_view::npos;) {
    at += kDefine.size();
    names.insert(text.substr(at, text.find_first_of(" (\n", at) - at));
  }
  return names;
}

std::string_view ParameterOf(const KernelSource& source, const device::Info& card) {
  if (source.argument_bytes == 0) return "";
  return NeedsParameterBlock(source, card) ? "ARGUMENTS_IN_BUFFER" : "ARGUMENTS_BY_VALUE";
}

/// The kernel's text, so fenced that none of its names or macros reaches the next one.
std::string Isolated(const KernelSource& source, const std::string& name,
                     const device::Info& card) {
  const std::string text = fmt::format(
      "#define KERNEL_NAME {0}\n#define KERNEL_PARAMETER {1}\n#define KERNEL_ARGUMENT {2}\n"
      "#define KERNEL_HAS_PARAMETER_BLOCK {4}\nnamespace {0}_scope {{\n#line 1 \"{0}\"\n{3}\n}}\n",
      name, ParameterOf(source, card), source.argument_bytes == 0 ? "" : "P", source.text,
      NeedsParameterBlock(source, card));
  std::string undefinitions;
  for (const std::string_view macro : MacrosDefinedBy(text)) {
    undefinitions += fmt::format("#undef {}\n", macro);
  }
  return text + undefinitions;
}

}  // namespace

std::string KernelName(size_t position) { return fmt::format("kernel_{}", position); }

std::string ProgramText(std::span<const KernelSource> sources, const device::Info& card) {
  std::string kernels;
  for (size_t i = 0; i < sources.size(); ++i) kernels += Isolated(sources[i], KernelName(i), card);
  const bool uses_matrix_units = std::ranges::any_of(sources, &KernelSource::uses_matrix_units);
  return fmt::format("{}{}{}{}{}", shaders::Text("prelude_cuda.k"),
                     uses_matrix_units ? shaders::Text("tensor_cores.k") : "",
                     uses_matrix_units ? shaders::Text("tensor_core_types.k") : "",
                     shaders::LibraryFor(kernels), kernels);
}

std::vector<std::vector<KernelSource>> DealIntoPrograms(std::span<const KernelSource> sources,
                                                        size_t threads) {
  if (sources.empty()) return {};
  size_t bytes = 0;
  for (const KernelSource& source : sources) bytes += source.text.size();
  const size_t count = std::min({bytes / kTextPerProgram, sources.size(), threads, kMostPrograms});
  // Neighbours cost about the same, so dealing evens out the work.
  std::vector<std::vector<KernelSource>> programs(std::max<size_t>(count, 1));
  for (size_t i = 0; i < sources.size(); ++i) programs[i % programs.size()].push_back(sources[i]);
  return programs;
}

}  // namespace radeonml::compile
