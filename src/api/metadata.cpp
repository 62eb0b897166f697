#include "api/handles.h"

using namespace radeonml;
using namespace radeonml::api;

namespace {

void Describe(const LoadedGraph& graph, rml_metadata* metadata) {
  const graph::Metadata& ours = graph.loaded.model->metadata;
  Write(rml_metadata{.producer_name = ours.producer_name.c_str(),
                     .producer_version = ours.producer_version.c_str(),
                     .domain = ours.domain.c_str(),
                     .description = ours.description.c_str(),
                     .graph_name = ours.graph_name.c_str(),
                     .graph_description = ours.graph_description.c_str(),
                     .model_version = ours.model_version,
                     .ir_version = ours.ir_version,
                     .opset = ours.opset,
                     .num_properties = graph.property_keys.size(),
                     .keys = graph.property_keys.data(),
                     .values = graph.property_values.data()},
        metadata, "metadata");
}

}  // namespace

rml_status rmlGetModelMetadata(rml_model model, rml_metadata* metadata) {
  return Guard(__func__, [&] { Describe(NotNull(model, "model")->graph, metadata); });
}

rml_status rmlGetGraphMetadata(rml_graph graph, rml_metadata* metadata) {
  return Guard(__func__, [&] { Describe(*NotNull(graph, "graph")->Current(), metadata); });
}
