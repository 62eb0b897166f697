#include "filter/built_in.h"

#include <span>

#include "base/error.h"
#include "compile/import_options.h"
#include "frontend/load.h"

namespace radeonml::filter {
namespace {

constexpr unsigned char kUpscale[] = {
#include "filter/upscale2x.inc"
};
constexpr unsigned char kGather[] = {
#include "filter/gather.inc"
};
constexpr unsigned char kSettle[] = {
#include "filter/settle.inc"
};

/// A string literal ends in a zero that is not the file's.
std::shared_ptr<const graph::CheckedModel> Loaded(std::span<const unsigned char> literal) {
  const frontend::Result result =
      frontend::LoadBuffer(std::as_bytes(literal.first(literal.size() - 1)),
                           frontend::Format::kOnnx, compile::ImportOptions());
  if (!result.model) throw Error(result.report.FailureStatus(), result.report.ToText());
  return result.model;
}

}  // namespace

std::shared_ptr<const graph::CheckedModel> UpscaleNetwork() { return Loaded(kUpscale); }
std::shared_ptr<const graph::CheckedModel> GatherNetwork() { return Loaded(kGather); }
std::shared_ptr<const graph::CheckedModel> SettleNetwork() { return Loaded(kSettle); }

}  // namespace radeonml::filter
