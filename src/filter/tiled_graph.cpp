#include "filter/tiled_graph.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "filter/place.h"

namespace radeonml::filter {
namespace {

bool WritesOverAnInput(const TiledGraph::Job& job) {
  return std::ranges::any_of(job.outputs, [&](const Image& output) {
    return std::ranges::any_of(job.inputs,
                               [&](const Image& input) { return MayShareMemory(input, output); });
  });
}

bool NeedsBuffer(const TiledGraph::Port& port, const TileGrid& grid) {
  return !port.is_own || grid.Count() > 1;
}

int64_t PixelBytes(const std::vector<TiledGraph::Port>& ports, const TileGrid& grid) {
  int64_t bytes = 0;
  for (const TiledGraph::Port& port : ports)
    bytes += NeedsBuffer(port, grid) ? port.format.PixelBytes() : 0;
  return bytes;
}

}  // namespace

TiledGraph::TiledGraph(const std::shared_ptr<session::Context>& context, Blueprint blueprint)
    : context_(context),
      graph_(std::make_shared<graph::CheckedModel>(std::move(blueprint.graph))),
      blueprint_(std::move(blueprint)),
      session_(context, graph_, blueprint_.bears) {}

GridCost TiledGraph::Cost(const TileGrid& grid, const std::vector<Dims>& extras) {
  GridCost cost;
  for (const Extent& tile : grid.Extents()) {
    const session::MemoryNeed need = session_.Memory(SignatureOf(tile, extras));
    cost.fixed_bytes = std::max<uint64_t>(cost.fixed_bytes, need.constant_bytes);
    cost.tile_bytes = std::max<uint64_t>(cost.tile_bytes, need.scratch_bytes);
  }
  const int64_t copies = blueprint_.scale * blueprint_.scale * (blueprint_.blends ? 2 : 1);
  cost.tile_bytes += grid.Largest().Area() * (PixelBytes(blueprint_.inputs, grid) +
                                              PixelBytes(blueprint_.outputs, grid) * copies);
  return cost;
}

bool TiledGraph::Shrink(const TileGrid& grid, const std::vector<Dims>& extras) {
  for (Buffers* buffers : {&inputs_, &outputs_, &written_}) buffers->clear();
  session_.Shrink();
  return std::ranges::all_of(grid.Extents(), [&](const Extent& tile) {
    return session_.Memory(SignatureOf(tile, extras)).unused_bytes == 0;
  });
}

void TiledGraph::Allocate(const TileGrid& grid, const std::vector<Dims>& extras,
                          runtime::CommandList& list) {
  for (Buffers* buffers : {&inputs_, &outputs_, &written_}) buffers->clear();
  const auto allocate = [&](Buffers& buffers, const std::vector<Port>& ports, int64_t scale) {
    for (const Port& port : ports) {
      buffers.emplace_back();
      if (NeedsBuffer(port, grid))
        buffers.back().emplace(*context_, port.format, grid.Largest() * scale);
    }
  };
  allocate(inputs_, blueprint_.inputs, 1);
  allocate(outputs_, blueprint_.outputs, blueprint_.scale);
  if (blueprint_.blends) allocate(written_, blueprint_.outputs, blueprint_.scale);
  if (blueprint_.is_placed && !place_) place_ = context_->device().Allocate(sizeof(PlaceWords));
  // The hungriest goes first, since scratch memory that grows is held twice for a moment.
  const auto scratch = [&](const Extent& tile) {
    return session_.Memory(SignatureOf(tile, extras)).scratch_bytes;
  };
  const compile::Signature hungriest =
      SignatureOf(std::ranges::max(grid.Extents(), {}, scratch), extras);
  session_.Prepare(hungriest, /*in_place=*/false, list);
  schedules_ = session_.Schedules(hungriest);
}

void TiledGraph::Encode(const Job& job, const TileGrid& grid, runtime::CommandList& list) {
  const bool is_whole = grid.Count() == 1 && !job.region && !blueprint_.blends;
  is_whole ? EncodeWhole(job, grid[0], list) : EncodeTiles(job, grid, list);
}

void TiledGraph::EncodeWhole(const Job& job, const Tile& tile, runtime::CommandList& list) {
  const Extent extent = tile.source.extent;
  const Extent large = extent * blueprint_.scale;
  // A frame that only prepares is copied, so that later ones may have any layout.
  const auto in_place = [&](const Image& image, const std::optional<TileBuffer>& buffer) {
    return buffer && list.only_prepares() ? std::nullopt : AsTensor(image);
  };
  Tensors inputs;
  for (const Image& image : job.inputs) {
    std::optional<TileBuffer>& buffer = inputs_[inputs.size()];
    const auto direct = in_place(Borrowed(image, context_->device()), buffer);
    if (direct) direct->buffer->TakeContents();
    inputs.push_back(direct ? *direct : buffer->Load(image, list));
  }
  Tensors outputs;
  std::vector<size_t> copied;
  for (const Image& image : job.outputs) {
    const std::optional<TileBuffer>& buffer = outputs_[outputs.size()];
    // A blocking frame that fails or is cancelled leaves the caller's outputs as they were.
    const auto direct = buffer && list.is_blocking() ? std::nullopt : in_place(image, buffer);
    const auto overlaps = [&](const runtime::DeviceTensor& other) {
      return Overlap(*other.buffer, *direct->buffer);
    };
    if (direct && std::ranges::none_of(inputs, overlaps) &&
        std::ranges::none_of(outputs, overlaps)) {
      outputs.push_back(*direct);
    } else {
      copied.push_back(outputs.size());
      outputs.push_back(buffer->Tensor(large));
    }
  }
  const Tensors extras =
      job.extras(extent, [&](size_t input, const Rectangle& /*whole*/) { return inputs[input]; });
  AddPlace(tile, inputs, list);
  Compute(extent, inputs, extras, outputs, list);
  job.progress(1);
  for (const size_t i : copied) outputs_[i]->Store(large, {{}, large}, job.outputs[i], list);
}

void TiledGraph::EncodeTiles(const Job& job, const TileGrid& grid, runtime::CommandList& list) {
  // Later tiles read what earlier ones would write, and may yet fail, so results wait on the host.
  const bool must_wait = grid.Count() > 1 && WritesOverAnInput(job);
  if (must_wait && !list.is_blocking()) {
    Fail(Status::kBadParameter,
         "the frame runs in {} tiles, so only rmlRunFilter can write the output over an input",
         grid.Count());
  }
  const int64_t scale = blueprint_.scale;
  const Rectangle region = job.region.value_or(Rectangle{{}, job.inputs.front().extent});
  // The region of each output, and where its tiles go at first.
  std::vector<Image> targets;
  std::vector<Image> held;
  std::vector<std::vector<std::byte>> held_bytes;
  for (const Image& output : job.outputs) {
    targets.push_back(output.Cropped(region * scale));
    if (!must_wait) continue;
    Image& image = held.emplace_back(Image::Dense(output.format, region.extent * scale));
    image.host = held_bytes.emplace_back(image.extent.height * image.row_stride).data();
  }
  const std::vector<Piece> pieces = PiecesOf(grid, job.origin, region, scale);
  EncodePieces(job, grid, pieces, must_wait ? held : targets, list);
  for (size_t i = 0; i < held.size(); ++i) {
    for (const Piece& piece : pieces)
      outputs_[i]->Forward(held[i].Cropped(piece.target), targets[i].Cropped(piece.target), list);
  }
}

void TiledGraph::EncodePieces(const Job& job, const TileGrid& grid, std::span<const Piece> pieces,
                              const std::vector<Image>& targets, runtime::CommandList& list) {
  const Load load = [&](size_t input, const Rectangle& part) {
    return inputs_[input]->Load(job.inputs[input].Cropped(part), list);
  };
  const Tensors extras = job.extras(grid.Largest(), load);
  // While the device computes a tile, the host stores the previous one and fetches the next.
  HostCopies copies;
  std::vector<bool> is_prefetched(inputs_.size());
  for (size_t done = 0; const Piece& piece : pieces) {
    const bool is_last = ++done == pieces.size();
    const Extent extent = piece.source.extent;
    const Extent large = extent * blueprint_.scale;
    Tensors inputs;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      TileBuffer& buffer = *inputs_[i];
      inputs.push_back(is_prefetched[i] ? buffer.LoadPrefetched(extent) : load(i, piece.source));
      is_prefetched[i] =
          !is_last && buffer.Prefetch(job.inputs[i].Cropped(pieces[done].source), copies);
    }
    for (size_t i = 0; i < written_.size(); ++i)
      inputs.push_back(
          written_[i]->Load(large, piece.kept, targets[i].Cropped(piece.target), list));
    AddPlace(piece.tile, inputs, list);
    Tensors outputs;
    for (const auto& buffer : outputs_) outputs.push_back(buffer->Tensor(large));
    // Apart from their copies, all tiles of one size replay one recording.
    if (list.is_blocking()) list.Wait();
    copies.RunDuring([&] { Compute(extent, inputs, extras, outputs, list); });
    job.progress(static_cast<double>(done) / static_cast<double>(pieces.size()));
    // A blended tile starts from what the one before it has stored.
    const bool may_store_later = !is_last && !blueprint_.blends;
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const Image target = targets[i].Cropped(piece.target);
      if (!may_store_later || !outputs_[i]->StoreLater(large, piece.kept, target, copies))
        outputs_[i]->Store(large, piece.kept, target, list);
    }
  }
}

void TiledGraph::AddPlace(const Tile& tile, Tensors& inputs, runtime::CommandList& list) const {
  if (!place_) return;
  const PlaceWords words = WordsOf(tile);
  list.Write(place_, device::BytesOf(words));
  inputs.push_back({DType::kFloat32, {std::ssize(words)}, place_});
}

void TiledGraph::Compute(const Extent& tile, Tensors inputs, const Tensors& extras,
                         const Tensors& outputs, runtime::CommandList& list) {
  std::vector<Dims> shapes;
  for (const runtime::DeviceTensor& extra : extras) {
    shapes.push_back(extra.dims);
    inputs.push_back(extra);
  }
  std::vector<runtime::DeviceValue> values(outputs.begin(), outputs.end());
  session_.Encode(SignatureOf(tile, shapes), inputs, values, list);
  if (list.is_blocking()) list.Wait();
}

compile::Signature TiledGraph::SignatureOf(const Extent& tile,
                                           const std::vector<Dims>& extras) const {
  compile::Signature signature{.outputs = graph_->graph.outputs};
  const auto add = [&](const Dims& dims) {
    signature.inputs.push_back({graph_->graph.inputs.at(signature.inputs.size()), dims});
  };
  for (const Port& port : blueprint_.inputs) add(DimsOf(port.format, tile));
  for (const Port& port : blueprint_.outputs) {
    if (blueprint_.blends) add(DimsOf(port.format, tile * blueprint_.scale));
  }
  if (blueprint_.is_placed) add({std::tuple_size_v<PlaceWords>});
  std::ranges::for_each(extras, add);
  return signature;
}

}  // namespace radeonml::filter
