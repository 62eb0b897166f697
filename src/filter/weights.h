// Open Image Denoise's published weights: which of them suit a frame, and which a file holds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "filter/transfer_function.h"

namespace radeonml::filter {

enum class Quality : uint8_t { kFast, kBalanced, kHigh };
enum class Content : uint8_t { kColor, kAlbedo, kNormal, kLightmap, kDirectionalLightmap };
enum class Guides : uint8_t { kNone, kAlbedo, kBoth, kBothClean };

/// What a network has to denoise. The last two matter only for colour.
struct Task {
  Content content = Content::kColor;
  bool is_hdr = true;
  Guides guides = Guides::kBoth;
};

/// Intel's name for the weights: that of their file, without ".tza". It lives for ever.
const char* WeightsFor(const Task& task, Quality quality);
/// The name of the weights that have these bytes, or "".
const char* RecognizedWeights(std::string_view bytes);
/// The one that the weights of this name were trained with.
TransferFunction TransferOfWeights(std::string_view name);

bool HasWeights(const std::filesystem::path& folder, std::string_view name);
/// Throws `kFileNotFound` unless `folder` holds some of the weights.
void RequireWeights(const std::filesystem::path& folder);
/// Throws if the file is missing, or is not Intel's.
std::string ReadWeights(const std::filesystem::path& folder, std::string_view name);

}  // namespace radeonml::filter
