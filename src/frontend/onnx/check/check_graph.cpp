#include <unordered_map>

#include "frontend/onnx/check/checker.h"
#include "frontend/onnx/proto/type_proto.h"
#include "graph/text.h"
#include "graph/types.h"

namespace radeonml::frontend {
namespace {

Metadata MetadataOf(const onnx::ModelProto& model, const Opsets& opsets) {
  Metadata metadata{.producer_name = model.producer_name(),
                    .producer_version = model.producer_version(),
                    .domain = model.domain(),
                    .description = model.doc_string(),
                    .graph_name = model.graph().name(),
                    .graph_description = model.graph().doc_string(),
                    .model_version = model.model_version(),
                    .ir_version = model.ir_version(),
                    .opset = opsets.contains("") ? opsets.at("") : 0};
  for (const auto& entry : model.metadata_props()) metadata.properties[entry.key()] = entry.value();
  return metadata;
}

}  // namespace

CheckedModel Checker::Run(const Source& source) && {
  // Before IR version 3 a model named no opset, and meant the first.
  model_opsets_ = ReadOpsets(model_, model_.ir_version() < 3 ? Opsets{{"", 1}} : Opsets{});
  const Frame frame{.source = source, .opsets = model_opsets_};
  Scope scope{.frame = &frame};
  NoteRepeatedImports(model_.opset_import(), "the model", repairs_);
  AddFunctions(scope);
  CheckNodeCount(scope);
  if (past_limit_) return {};
  CheckedModel checked{.graph = CheckGraph(model_.graph(), scope, std::nullopt)};
  for (const auto& [name, id] : scope.names) {
    if (IsKnown(values_[id].type)) checked.names.emplace(name, id);
  }
  checked.values = std::move(values_).Release();
  checked.metadata = MetadataOf(model_, model_opsets_);
  return checked;
}

void Checker::AddFunctions(const Scope& scope) {
  for (const onnx::FunctionProto& function : model_.functions()) {
    const std::string subject = "function " + Quote(function.name());
    try {
      if (functions_.Add(function)) {
        NoteRepeatedImports(function.opset_import(), subject, repairs_);
      } else {
        repairs_.Note(codes::kRepeatedDefinition, nullptr, subject + " is defined twice",
                      "the two are identical, and are taken to be one");
      }
    } catch (const LoadError& error) {
      Record(error, scope);
    }
  }
}

Graph Checker::CheckGraph(const onnx::GraphProto& proto, Scope& scope, Fed fed) {
  OpenGraph open{.outer = open_, .depth = open_ ? open_->depth + 1 : 0};
  const Override opened(open_, &open);
  AddInitializers(proto, scope);
  AddInputs(proto, scope, fed);
  CheckNodes(proto.node(), scope);
  for (const onnx::ValueInfoProto& output : proto.output()) {
    try {
      open.graph.outputs.push_back(CheckOutput(output, scope));
    } catch (const LoadError& error) {
      Record(error.Within("output " + Quote(output.name())), scope);
      open.graph.outputs.push_back(AddUnknown(output.name()));
    }
  }
  RepairResizeChannels(open.graph, values_, repairs_);
  RepairAtan2(open.graph, values_);
  if (!options_.has_lowering || options_.has_lowering("", "ReduceLogSumExp"))
    RepairLogSumExp(open.graph);
  open.graph.captures.assign(open.captures.begin(), open.captures.end());
  return std::move(open.graph);
}

void Checker::AddInitializers(const onnx::GraphProto& proto, Scope& scope) {
  const Source& source = scope.frame->source;
  for (const onnx::TensorProto& dense : proto.initializer()) {
    AddInitializer(dense.name(), scope, [&] { return ReadTensor(dense, source); }, &dense);
  }
  for (const onnx::SparseTensorProto& sparse : proto.sparse_initializer()) {
    AddInitializer(
        sparse.values().name(), scope, [&] { return ReadSparseTensor(sparse, source); }, nullptr);
  }
}

void Checker::AddInitializer(const std::string& name, Scope& scope,
                             const std::function<HostTensor()>& read,
                             const onnx::TensorProto* dense) {
  const auto [named, is_new] = scope.names.try_emplace(name);
  ValueId& id = named->second;
  if (!is_new) {
    if (IsCopy(id, read)) return;
    Record({codes::kDuplicateName,
            fmt::format("two different initializers are named {}", Quote(name))},
           scope);
    id = AddUnknown(name);
    return;
  }
  try {
    id = values_.AddConstant(name, read(), {.depth = open_->depth});
  } catch (const LoadError& error) {
    id = AddUnknown(name);
    if (dense && error.Is(codes::kExternalData)) {  // The model itself has the type and the shape.
      Type& type = values_[id].type = TensorType(*DTypeFromOnnx(dense->data_type()));
      type.shape.emplace();
      for (const int64_t size : dense->dims()) type.shape->push_back({size});
    }
    unreadable_initializers_.emplace(id, error.Within("initializer " + Quote(name)));
  }
}

bool Checker::IsCopy(ValueId first, const std::function<HostTensor()>& read) {
  const Value& value = values_[first];
  // Without a constant, the first has an error of its own, which hides whether the two differ.
  if (!value.constant) return true;
  try {
    return RepairRepeatedConstant(value.name, *value.constant, read(), nullptr, repairs_);
  } catch (const LoadError&) {
    return false;
  }
}

void Checker::AddInputs(const onnx::GraphProto& proto, Scope& scope, Fed fed) {
  size_t count = proto.input_size();
  // Early versions of ONNX list a subgraph's initializers after the inputs that it is fed.
  const auto is_initializer = [&](size_t index) {
    return scope.names.contains(proto.input(static_cast<int>(index)).name());
  };
  while (fed && count > fed->size() && is_initializer(count - 1)) --count;
  if (fed && count != fed->size()) {
    Record({codes::kArity,
            fmt::format("has {}, but is given {}", Counted(count, "input"), fed->size())},
           scope);
    fed.reset();
  }
  std::unordered_map<std::string_view, const onnx::ValueInfoProto*> seen;
  for (size_t i = 0; i < count; ++i) {
    const onnx::ValueInfoProto& input = proto.input(static_cast<int>(i));
    try {
      const auto [first, is_new] = seen.emplace(input.name(), &input);
      if (is_new) {
        open_->graph.inputs.push_back(AddInput(input, scope, fed ? (*fed)[i] : Type{}));
      } else if (!fed && values_[scope.names.at(input.name())].constant &&
                 first->second->type().SerializeAsString() == input.type().SerializeAsString()) {
        repairs_.Note(
            codes::kRepeatedDefinition, nullptr,
            fmt::format("initializer {} is listed twice as an input", Quote(input.name())),
            "it is taken to be one input");
      } else {
        Reject(codes::kDuplicateName, "it is listed twice");
      }
    } catch (const LoadError& error) {
      Record(error.Within("input " + Quote(input.name())), scope);
      scope.names[input.name()] = AddUnknown(input.name());
    }
  }
}

ValueId Checker::AddInput(const onnx::ValueInfoProto& proto, Scope& scope, const Type& fed) {
  const Type declared = DeclaredType(proto);
  if (ElementsConflict(fed, declared)) {
    Reject(codes::kTypeMismatch, "it is declared as {}, but is given {}", Describe(declared),
           Describe(fed));
  }
  const Origin origin{.depth = open_->depth, .is_input = true, .from_data = true};
  const auto initializer = scope.names.find(proto.name());
  if (initializer == scope.names.end()) {
    if (!scope.parent && !IsKnown(declared)) Reject(codes::kBadType, "it has no element type");
    return scope.names[proto.name()] = values_.Add({proto.name(), Merge(fed, declared)}, origin);
  }
  const ValueId id = initializer->second;
  Use(id);
  Type& type = values_[id].type;
  if (ElementsConflict(type, declared) || ShapesConflict(type, declared)) {
    Reject(codes::kTypeMismatch, "it is declared as {}, but its initializer is {}",
           Describe(declared), Describe(type));
  }
  // Before IR version 4 every initializer had to be listed, so listing one meant nothing.
  if (IsKnown(type) && (model_.ir_version() >= 4 || IsKnown(fed))) {
    type = Merge(WithoutShapes(type), declared);
    values_.origin(id) = origin;
  }
  return id;
}

ValueId Checker::CheckOutput(const onnx::ValueInfoProto& proto, const Scope& scope) {
  const ValueId id = scope.Find(proto.name()).value_or(kNoValue);
  if (id == kNoValue) Reject(codes::kUndefinedName, "no node, input or initializer defines it");
  Use(id);
  Value& value = values_[id];
  const Type declared = DeclaredType(proto);
  if (!IsKnown(value.type)) return id;
  if (ElementsConflict(value.type, declared)) {
    Reject(codes::kTypeMismatch, "it is declared as {}, but the graph makes {}", Describe(declared),
           Describe(value.type));
  }
  if (scope.parent) return id;
  const Type merged = RepairedOutput(value, declared, repairs_);
  const bool is_input = values_.origin(id).is_input;
  if (!is_input) value.type = merged;
  // The type of any other value is checked at the node that makes it.
  if ((is_input || value.constant) && !Supports(id)) {
    Reject(codes::kUnimplementedType, "{} is not implemented", Describe(value.type));
  }
  return id;
}

Type Checker::DeclaredType(const onnx::ValueInfoProto& proto) {
  return RepairedDeclaration(proto.name(), ReadType(proto.type()), repairs_);
}

void Checker::CheckNodes(const NodeProtos& nodes, Scope& scope) {
  if (past_limit_) return;
  const Override nested(nesting_, nesting_ + 1);
  const Order order =
      SortNodes(nodes, [&](std::string_view name) { return scope.names.contains(name); });
  for (const auto& [index, others] : order.cycles) ReportCycle(nodes, index, others, scope);
  for (const int index : order.nodes) {
    if (!past_limit_ && !order.cycles.contains(index)) CheckNode(nodes[index], index, scope);
  }
}

void Checker::ReportCycle(const NodeProtos& nodes, int index, std::span<const int> others,
                          Scope& scope) {
  std::vector<std::string> path;
  for (const int other : others) {
    path.push_back("through " + DescribeBriefly(*Locate(nodes[other], other, scope)));
  }
  Site site{.proto = nodes[index], .scope = scope};
  site.node.location = Locate(site.proto, index, scope);
  Record({codes::kCycle, "is part of a cycle: it depends on its own output", std::move(path)},
         site);
  NameOutputs(site, {});
}

void Checker::Use(ValueId id) {
  for (OpenGraph* graph = open_; graph->depth > values_.origin(id).depth; graph = graph->outer) {
    if (!graph->captures.insert(id).second) break;
  }
  if (const auto unreadable = unreadable_initializers_.extract(id)) {
    ++error_count_;
    report_.Add(unreadable.mapped().ToEntry());
  }
}

ValueId Checker::AddUnknown(std::string name, std::shared_ptr<const Location> producer) {
  return values_.Add({.name = std::move(name)},
                     {.producer = std::move(producer), .depth = open_->depth});
}

void Checker::Record(const LoadError& error, const Scope& scope) {
  ++error_count_;
  if (past_limit_) return;
  if (expansion_) {
    if (!expansion_->first_error) expansion_->first_error = error;
  } else {
    report_.Add((scope.parent ? error.Within(scope.label) : error).ToEntry(scope.parent));
  }
}

}  // namespace radeonml::frontend
