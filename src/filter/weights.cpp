#include "filter/weights.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>
#include <system_error>

#include "base/error.h"
#include "base/escape.h"
#include "base/sha256.h"
#include "base/system/system.h"

namespace radeonml::filter {
namespace {

struct Published {
  const char* name;
  size_t bytes;
  std::string_view sha256;
};

constexpr Published kPublished[] = {
#include "filter/oidn_weights.inc"
};

std::filesystem::path FileOf(const std::filesystem::path& folder, std::string_view name) {
  return system::Openable(folder / fmt::format("{}.tza", name));
}

[[noreturn]] void FailAsMissing(const std::filesystem::path& path) {
  Fail(Status::kFileNotFound,
       "the default denoiser needs Open Image Denoise's weights, and {} is missing. Ship the SDK's "
       "folder lib/radeonml/ whole, beside the library, or build with RML_DENOISER_WEIGHTS",
       Escape(system::ToUtf8(path)));
}

std::string NameFor(const Task& task, Quality quality) {
  const char* large = quality == Quality::kHigh ? "_large" : "";
  switch (task.content) {
    case Content::kAlbedo: return fmt::format("rt_alb{}", large);
    case Content::kNormal: return fmt::format("rt_nrm{}", large);
    case Content::kLightmap: return "rtlightmap_hdr";
    case Content::kDirectionalLightmap: return "rtlightmap_dir";
    case Content::kColor: break;
  }
  constexpr std::array kGuides = {"", "_alb", "_alb_nrm", "_calb_cnrm"};
  if (!task.is_hdr || task.guides != Guides::kBothClean) large = "";
  return fmt::format("rt_{}{}{}", task.is_hdr ? "hdr" : "ldr",
                     kGuides.at(static_cast<size_t>(task.guides)),
                     quality == Quality::kFast ? "_small" : large);
}

}  // namespace

const char* WeightsFor(const Task& task, Quality quality) {
  return std::ranges::find(kPublished, NameFor(task, quality), &Published::name)->name;
}

const char* RecognizedWeights(std::string_view bytes) {
  if (std::ranges::count(kPublished, bytes.size(), &Published::bytes) == 0) return "";
  const Published* found = std::ranges::find(kPublished, Sha256(bytes), &Published::sha256);
  return found != std::end(kPublished) ? found->name : "";
}

TransferFunction TransferOfWeights(std::string_view name) {
  if (name.starts_with("rt_hdr")) return TransferFunction::kPerceptual;
  if (name == "rtlightmap_hdr") return TransferFunction::kLog;
  if (name.starts_with("rt_nrm") || name == "rtlightmap_dir") return TransferFunction::kSigned;
  return TransferFunction::kSrgb;
}

bool HasWeights(const std::filesystem::path& folder, std::string_view name) {
  std::error_code unreachable;
  return std::filesystem::is_regular_file(FileOf(folder, name), unreachable);
}

void RequireWeights(const std::filesystem::path& folder) {
  const auto is_there = [&](const Published& weights) { return HasWeights(folder, weights.name); };
  if (std::ranges::none_of(kPublished, is_there)) FailAsMissing(FileOf(folder, "*"));
}

std::string ReadWeights(const std::filesystem::path& folder, std::string_view name) {
  const std::filesystem::path path = FileOf(folder, name);
  const std::ifstream file(path, std::ios::binary);
  if (!file) FailAsMissing(path);
  std::ostringstream contents;
  contents << file.rdbuf();
  std::string bytes = std::move(contents).str();
  if (RecognizedWeights(bytes) != name) {
    Fail(Status::kBadModel, "{} is damaged or replaced: it does not have Intel's SHA-256",
         Escape(system::ToUtf8(path)));
  }
  return bytes;
}

}  // namespace radeonml::filter
