#include "filter/tiled_graph.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include "compile/import_options.h"
#include "device/support.h"
#include "filter/color.h"

namespace radeonml::filter {
namespace {

constexpr Extent kFrame = {21, 17};

TiledGraph::Blueprint Doubling() {
  frontend::Builder builder(compile::ImportOptions());
  BeginStage(builder, "doubling");
  const frontend::Terms outputs = ImageInput(builder, Format()) * 2;
  return {.graph = builder.Model(outputs), .inputs = {{}}, .outputs = {{}}};
}

Image ImageOf(std::vector<float>& values) {
  Image image = Image::Dense(Format(), kFrame);
  image.host = reinterpret_cast<std::byte*>(values.data());
  return image;
}

TEST_CASE("the host copies other tiles while one is computed, wherever buffers have mirrors") {
  device::testing::Hidden hidden;
  SUBCASE("all that the device can map") {}
  SUBCASE("staged reads") { hidden.no_unified_memory = true; }
  SUBCASE("staged") { hidden.no_mapped_memory = true; }
  const auto context = std::make_shared<session::Context>(OpenValidated(hidden));
  const std::shared_ptr<device::Buffer> probe = context->device().Allocate(1);

  const TileGrid grid(kFrame, {12, 12}, Geometry());
  REQUIRE(grid.Count() == 4);
  TiledGraph graph(context, Doubling());
  runtime::CommandList list(context->runtime());
  graph.Allocate(grid, {}, list);

  std::vector<float> input(3 * kFrame.Area());
  std::iota(input.begin(), input.end(), 1.0F);
  std::vector<float> wanted = input;
  for (float& value : wanted) value *= 2;
  std::vector<float> output(input.size());
  const auto after_tile = [&](double fraction) {
    // The last tile has been fetched by the time that the third is done.
    if (fraction == 0.75 && probe->mirrors_writes()) std::ranges::fill(input, 0.0F);
    if (fraction == 0.5) CHECK(output.front() == wanted.front());
  };
  const TiledGraph::Job job{.inputs = {ImageOf(input)},
                            .outputs = {ImageOf(output)},
                            .extras = [](const auto&...) { return Tensors(); },
                            .progress = after_tile};
  list.Execute({}, [&] { graph.Encode(job, grid, list); });
  CHECK(output == wanted);
}

}  // namespace
}  // namespace radeonml::filter
