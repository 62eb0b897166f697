#include "compile/spirv.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <glslang/SPIRV/disassemble.h>

#include <cstring>
#include <glslang/SPIRV/spirv.hpp>
#include <set>
#include <sstream>

#include "base/error.h"
#include "base/parallel.h"
#include "device/disk_cache.h"
#include "shaders/library.h"
#include "shaders/shaders.h"

namespace radeonml::compile {
namespace {

using Words = std::vector<uint32_t>;

constexpr size_t kHeaderWords = 5;

std::string WholeText(const KernelSource& source, const device::Info& device) {
  const device::Capabilities& capabilities = device.capabilities;
  std::string text = "#version 460\n";
  if (device.format.float16_arithmetic) text += "#define HAS_FLOAT16_ARITHMETIC\n";
  if (capabilities.float64) text += "#define HAS_FLOAT64\n";
  if (device.format.integer_dot) text += "#define HAS_INTEGER_DOT\n";
  if (capabilities.subgroup_shuffle) text += "#define HAS_SUBGROUP_SHUFFLE\n";
  if (source.uses_matrix_units) text += "#define USES_MATRIX_UNITS\n";
  if (NeedsParameterBlock(source, device)) text += "#define ARGUMENTS_IN_BUFFER\n";
  return fmt::format("{}{}{}#line 1\n{}", text, shaders::Text("prelude_glsl.k"),
                     shaders::LibraryFor(source.text), source.text);
}

Words RunGlslang(const KernelSource& source, const std::string& text) {
  [[maybe_unused]] static const bool kInitialised = glslang::InitializeProcess();

  const char* characters = text.c_str();
  glslang::TShader shader(EShLangCompute);
  shader.setStrings(&characters, 1);
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);

  glslang::TProgram program;
  program.addShader(&shader);
  const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  if (!shader.parse(GetDefaultResources(), 460, false, rules) || !program.link(rules)) {
    Fail(Status::kInternal, "internal error: a kernel does not compile\n{}{}\n{}",
         shader.getInfoLog(), program.getInfoLog(), source.text);
  }
  Words module;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), module);
  return module;
}

std::string ImageOf(const Words& module) {
  return {reinterpret_cast<const char*>(module.data()), std::span(module).size_bytes()};
}

Words CachedGlslang(const KernelSource& source, const device::Info& device) {
  const std::string text = WholeText(source, device);
  const glslang::Version version = glslang::GetVersion();
  const std::string compiler =
      fmt::format("glslang {}.{}.{}", version.major, version.minor, version.patch);
  const std::string bytes = device::DiskCache::Current().Get(
      CacheKey(device, compiler, text), [&] { return ImageOf(RunGlslang(source, text)); });
  Words module(bytes.size() / sizeof(uint32_t));
  std::memcpy(module.data(), bytes.data(), std::span(module).size_bytes());
  return module;
}

/// The first word of an instruction.
constexpr uint32_t Opening(spv::Op op, uint32_t words) {
  return words << spv::WordCountShift | static_cast<uint32_t>(op);
}

size_t InstructionLength(uint32_t opening) { return opening >> spv::WordCountShift; }

size_t FindEntryPoint(const Words& module) {
  size_t at = kHeaderWords;
  while (static_cast<spv::Op>(module.at(at) & spv::OpCodeMask) != spv::OpEntryPoint) {
    at += InstructionLength(module[at]);
  }
  return at;
}

/// GLSL's `spirv_execution_mode` keeps one width for each mode, so we edit the module instead.
void SetFloatMode(Words& module, spv::Capability capability, spv::ExecutionMode mode,
                  std::span<const uint32_t> widths) {
  if (widths.empty()) return;
  const size_t entry_point = FindEntryPoint(module);
  const uint32_t function = module[entry_point + 2];
  const size_t modes = entry_point + InstructionLength(module[entry_point]);
  for (const uint32_t bits : widths) {
    module.insert(module.begin() + modes,
                  {Opening(spv::OpExecutionMode, 4), function, static_cast<uint32_t>(mode), bits});
  }
  module.insert(module.begin() + kHeaderWords,
                {Opening(spv::OpCapability, 2), static_cast<uint32_t>(capability)});
}

/// Where an address is loaded from a buffer, glslang 15 gives the load the alignment of what the
/// address points to, and Vulkan forbids less than the address's own.
void AlignLoadsOfAddresses(Words& module) {
  constexpr uint32_t kAlignedLoad = Opening(spv::OpLoad, 6);
  std::set<uint32_t> pointer_types;
  for (size_t at = kHeaderWords; at < module.size(); at += InstructionLength(module[at])) {
    if (module[at] == Opening(spv::OpTypePointer, 4)) pointer_types.insert(module[at + 1]);
    if (module[at] == kAlignedLoad && pointer_types.contains(module[at + 1]))
      module[at + 5] = sizeof(uint64_t);
  }
}

}  // namespace

Words CompileToSpirv(const KernelSource& source, const device::Info& device) {
  Expect(!source.uses_matrix_units || device.capabilities.matrix,
         "matrix units for a kernel that uses them");
  Words module = CachedGlslang(source, device);
  AlignLoadsOfAddresses(module);
  const device::FloatControls& controls = device.format.float_controls;
  SetFloatMode(module, spv::CapabilitySignedZeroInfNanPreserve,
               spv::ExecutionModeSignedZeroInfNanPreserve, controls.keep_special_values);
  SetFloatMode(module, spv::CapabilityDenormPreserve, spv::ExecutionModeDenormPreserve,
               controls.keep_denormals);
  SetFloatMode(module, spv::CapabilityRoundingModeRTE, spv::ExecutionModeRoundingModeRTE,
               controls.round_to_nearest);
  return module;
}

std::vector<executable::Kernel> SpirvToolchain::Compile(std::span<const KernelSource> sources) {
  std::vector<executable::Kernel> kernels(sources.size());
  ParallelFor(sources.size(), [&](size_t i) {
    auto binary = std::make_shared<executable::Binary>();
    binary->image = ImageOf(CompileToSpirv(sources[i], device_.info()));
    binary->entry_points = {EntryPointOf(sources[i], "main", device_.info())};
    kernels[i].binary = std::move(binary);
  });
  return kernels;
}

device::KernelStatistics SpirvToolchain::Statistics(const KernelSource& source) {
  return device_.Statistics(*Compile({&source, 1}).front().binary);
}

std::string SpirvToolchain::Disassemble(const KernelSource& source) {
  std::ostringstream text;
  spv::Disassemble(text, CompileToSpirv(source, device_.info()));
  return std::move(text).str();
}

}  // namespace radeonml::compile
