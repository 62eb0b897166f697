#include "filter/inference.h"

#include <algorithm>
#include <string>
#include <vector>

#include "filter/neighbours.h"
#include "filter/widen.h"

namespace radeonml::filter {
namespace {

using frontend::Joined;
using frontend::Terms;

/// `size` is the image's height and width.
Term Padded(const Network& network, Term image, Term size) {
  const Geometry& geometry = network.geometry;
  if (geometry.alignment == 1 && geometry.margin == 0 && !geometry.fixed) return image;
  const auto step = static_cast<double>(geometry.alignment);
  const Term wanted = geometry.fixed ? image.Ints({geometry.fixed->height, geometry.fixed->width})
                                     : (size + (step - 1)) / step * step;
  const Term margins = image.Ints({geometry.margin, geometry.margin});
  const std::string mode = network.declared.pads_with_zeros ? "constant" : "edge";
  return Apply("Pad", {image, Joined({margins, wanted - size + margins}), {}, image.Ints({1, 2})},
               {{"mode", mode}});
}

Term NetworkInput(const Network& network, const Ports::Input& input,
                  const std::map<Role, Term>& images, Term size) {
  Terms parts;
  for (const Role role : input.roles) parts.push_back(images.at(role));
  const Term joined = network.ports.is_grey ? Luminance(parts.front()) : Joined(parts, -1);
  const Term padded = Padded(network, Encoded(joined, input.dtype), size);
  return network.ports.is_channels_last ? padded : Transposed(padded, {0, 3, 1, 2});
}

/// A run in which `result` is not finite fails, in the name of the network's last node.
Term Finite(const Network& network, Term result) {
  const graph::Graph& graph = network.model->graph;
  const auto last = std::ranges::find_if(graph.nodes, [&](const graph::Node& node) {
    return std::ranges::count(node.outputs, graph.outputs.front()) > 0;
  });
  if (last == graph.nodes.end()) return result;
  return result.builder().Internal("RequireFinite", {result}, result, last->location);
}

Term NetworkOutput(const Network& network, Term raw, Term size) {
  const Geometry& geometry = network.geometry;
  std::vector<graph::Dim>& shape = raw.value().type.shape.emplace(4);
  shape[geometry.gives_channels_last ? 3 : 1].size = network.ports.is_grey ? 1 : 3;
  const Term image = geometry.gives_channels_last ? raw : Transposed(raw, {0, 2, 3, 1});
  const Term cropped = Apply(
      "Slice",
      {image, image.Ints({0, 0}), size * static_cast<double>(geometry.scale), image.Ints({1, 2})});
  // Where the bounds are not constant, libonnx forgets the sizes of the other axes too.
  cropped.value().type.shape = image.value().type.shape;
  if (IsInteger(cropped.dtype())) return Decoded(cropped);
  return Finite(network, Cast(cropped, DType::kFloat32));
}

}  // namespace

Term Inferred(const Network& network, const std::map<Role, Term>& images) {
  const Term color = images.at(Role::kColor);
  const Term size = ShapeOf(color, 1, 3);
  Terms inputs;
  for (const Ports::Input& input : network.ports.inputs)
    inputs.push_back(NetworkInput(network, input, images, size));
  const Term raw = color.builder().Include(WithOverflowChecks(*network.model), inputs).front();

  BeginStage(color.builder(), "after the network");
  const Term result = NetworkOutput(network, raw, size);
  if (!network.ports.is_grey) return Apply("Relu", result);
  return Apply("Relu",
               result + Enlarged(color - Luminance(color), network.geometry.scale, "linear"));
}

}  // namespace radeonml::filter
