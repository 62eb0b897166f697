#include <re2/re2.h>

#include <algorithm>

#include "frontend/onnx/check/checker.h"
#include "frontend/onnx/proto/attribute_proto.h"
#include "frontend/onnx/schema/inference.h"
#include "frontend/onnx/schema/schema.h"
#include "graph/conditions.h"
#include "graph/contrib/definition.h"
#include "graph/ml/forest.h"
#include "graph/text.h"

namespace radeonml::frontend {
namespace {

constexpr size_t kLongestLine = 256;

struct StackFrame {
  std::string file;
  std::string line;
  std::string code;
};

std::vector<StackFrame> Frames(const std::string& trace, const RE2& pattern) {
  std::vector<StackFrame> frames;
  re2::StringPiece rest(trace);
  for (StackFrame frame;
       RE2::FindAndConsume(&rest, pattern, &frame.file, &frame.line, &frame.code);) {
    std::ranges::replace(frame.file, '\\', '/');
    frames.push_back(frame);
  }
  return frames;
}

/// Lists the innermost frame first.
std::vector<StackFrame> FramesOf(const onnx::NodeProto& node) {
  const auto trace = std::ranges::find_if(node.metadata_props(), [](const auto& entry) {
    return entry.key() == "pkg.torch.onnx.stack_trace";
  });
  if (trace != node.metadata_props().end()) {
    static const RE2 kOfPython(R"re(File "([^"\n]+)", line (\d+)[^\n]*(?:\n    ([^\r\n]*))?)re");
    std::vector<StackFrame> frames = Frames(trace->value(), kOfPython);
    std::ranges::reverse(frames);
    return frames;
  }
  if (node.doc_string().empty()) return {};
  static const RE2 kOfTracer(R"((?m)^([^\n]+\.py)\((\d+)\): ())");
  return Frames(node.doc_string(), kOfTracer);
}

/// The line of the user's own program that made a node, from the stack trace that PyTorch's
/// exporters store: "net.py:12: x = self.up(x) + skip". Empty if there is none.
std::string SourceLine(const onnx::NodeProto& node) {
  const std::vector<StackFrame> frames = FramesOf(node);
  if (frames.empty()) return {};
  const auto own = std::ranges::find_if(frames, [](const StackFrame& frame) {
    return frame.file.find("/torch/") == std::string::npos;
  });
  const StackFrame& frame = own != frames.end() ? *own : frames.front();
  return fmt::format("{}:{}{}{}", frame.file, frame.line, frame.code.empty() ? "" : ": ",
                     frame.code)
      .substr(0, kLongestLine);
}

int64_t ImportedOpset(const Scope& scope, const std::string& domain) {
  const auto found = scope.frame->opsets.find(domain);
  return found == scope.frame->opsets.end() ? 0 : found->second;
}

}  // namespace

std::shared_ptr<const Location> Checker::Locate(const onnx::NodeProto& proto, int index,
                                                const Scope& scope) {
  if (expansion_) return expansion_->location;
  const auto named = std::ranges::find_if_not(proto.output(), &std::string::empty);
  const std::string domain = CanonicalDomain(proto.domain());
  const auto [source_line, is_new] = source_lines_.try_emplace(&proto);
  if (is_new) source_line->second = SourceLine(proto);
  return std::make_shared<Location>(
      Location{.index = index,
               .name = proto.name(),
               .first_output = named == proto.output().end() ? "" : *named,
               .op = proto.op_type(),
               .domain = domain,
               .opset = ImportedOpset(scope, domain),
               .source_line = source_line->second,
               .parent = scope.parent,
               .scope = scope.label});
}

void Checker::CheckNode(const onnx::NodeProto& proto, int index, Scope& scope) {
  Site site{.proto = proto,
            .scope = scope,
            .node = {.op = proto.op_type(),
                     .domain = CanonicalDomain(proto.domain()),
                     .location = Locate(proto, index, scope)}};
  if (!HasRoom(site, 1)) return;
  ++node_count_;
  ResolveInputs(site);
  std::vector<ValueId> outputs;
  try {
    BindAttributes(site);
    const auto custom = options_.operators.find({site.node.domain, site.node.op});
    if (custom != options_.operators.end() && !expansion_) {
      outputs = CheckCustom(site, custom->second);
    } else {
      const onnx::FunctionProto* function = functions_.Find(proto);
      outputs = function ? CheckCall(site, *function) : CheckOperator(site);
    }
  } catch (const LoadError& error) {
    Record(error, site);
    if (site.schema && !error.Is(codes::kArity)) outputs = AddCertainOutputs(site);
  }
  CheckOtherSubgraphs(site);
  NameOutputs(site, outputs);
  if (!site.node.outputs.empty()) open_->graph.nodes.push_back(std::move(site.node));
}

void Checker::ResolveInputs(Site& site) {
  std::vector<size_t> undefined;
  for (const std::string& name : site.proto.input()) {
    std::optional<ValueId> id = name.empty() ? kNoValue : site.scope.Find(name);
    if (!id) {
      undefined.push_back(site.node.inputs.size());
      id = site.scope.names[name] = AddUnknown(name);
    }
    if (*id != kNoValue) Use(*id);
    site.node.inputs.push_back(*id);
  }
  for (const size_t input : undefined) {
    const LoadError error(codes::kUndefinedName.OfInput(input),
                          fmt::format("reads {}, which no node, input or initializer defines",
                                      Quote(site.proto.input(static_cast<int>(input)))));
    Record(error.CausedBy("a missing input"), site);
  }
}

void Checker::BindAttributes(Site& site) {
  const std::optional<BoundAttributes>& arguments = site.scope.frame->arguments;
  for (const onnx::AttributeProto& proto : site.proto.attribute()) {
    if (proto.name().starts_with("__")) continue;  // ONNX reserves these for tools.
    BoundAttribute bound{&proto, &site.scope};
    if (!proto.ref_attr_name().empty()) {
      if (!arguments) {
        Reject(codes::kAttributeValue, "attribute {} refers to {}, but is not inside a function",
               Quote(proto.name()), Quote(proto.ref_attr_name()));
      }
      const auto argument = arguments->find(proto.ref_attr_name());
      if (argument == arguments->end()) continue;
      bound = argument->second;
    }
    if (!site.attributes.emplace(proto.name(), bound).second) {
      Reject(codes::kDuplicateName, "attribute {} is given twice", Quote(proto.name()));
    }
  }
}

std::vector<ValueId> Checker::CheckOperator(Site& site) {
  Node& node = site.node;
  const std::optional<int64_t> opset =
      KnownOpset(node.domain, RepairedOpset(node, site.scope.frame->opsets, repairs_));
  if (!opset) return {};
  site.opset = *opset;
  FindOperator(site);
  const std::vector<LoadError> errors = AttributeErrors(*site.schema, site.attributes);
  for (const LoadError& error : errors) Record(error, site);
  const bool has_attributes = errors.empty() && ReadAttributes(site);
  // If this opset made an attribute into an input, the missing input is not a second error.
  const auto has_moved = [&](const auto& named) {
    return InputReplacing(*site.schema, named.first).has_value();
  };
  if (std::ranges::any_of(site.attributes, has_moved)) return AddCertainOutputs(site);
  const size_t output_count = CheckArity(*site.schema, node, site.proto);
  if (!has_attributes) {
    CheckInputTypes(*site.schema, {node, values_});  // Shapes may depend on the attribute.
    return AddCertainOutputs(site);
  }
  if (node.domain.empty() && node.op == "Constant") {
    return {values_.AddConstant(site.proto.output(0), ConstantValue(node.attributes),
                                {.producer = node.location, .depth = open_->depth})};
  }
  AddDefaults(*site.schema, node.attributes);
  RepairNode(node, site.attributes, open_->graph.nodes, values_, repairs_);
  if (!contrib::Find(node.domain, node.op)) {
    const std::vector<LoadError> bad_values = AttributeValueErrors({node, values_});
    for (const LoadError& error : bad_values) Record(error, site);
    if (!bad_values.empty()) {
      CheckInputTypes(*site.schema, {node, values_});
      return AddCertainOutputs(site);
    }
  }
  if (ml::IsForest(node)) node.attributes = ml::WithForest({node, values_});

  const int64_t errors_before = error_count_;
  const std::optional<std::vector<Type>> types = Infer(site, output_count);
  CheckOtherSubgraphs(site);
  if (options_.has_lowering && !options_.has_lowering(node.domain, node.op)) {
    if (!HasStandardBody(*site.schema)) {
      Record({codes::kUnimplementedOperator, "the operator is not implemented"}, site);
      return types ? AddOutputs(site, *types) : std::vector<ValueId>{};
    }
    if (types && error_count_ == errors_before) return Expand(site, *types);
  }
  node.outputs =
      AddOutputs(site, types ? *types : CertainTypes(*site.schema, {node, values_}, output_count));
  for (const std::vector<ValueId>* ids : {&node.inputs, &node.outputs}) {
    const auto unsupported = std::ranges::find_if(*ids, [&](ValueId id) { return !Supports(id); });
    if (unsupported == ids->end()) continue;
    const Value& value = values_[*unsupported];
    Record({codes::kUnimplementedType, fmt::format("{} is {}, a type that is not implemented",
                                                   Quote(value.name), Describe(value.type))},
           site);
    break;
  }
  return node.outputs;
}

void Checker::FindOperator(Site& site) {
  Node& node = site.node;
  site.schema = &FindSchema(node.domain, node.op, site.opset);
  node.domain = site.schema->domain();
  node.version = site.schema->since_version();
  if (node.domain != contrib::kNonstandardDomain && node.version <= site.opset) return;
  repairs_.Note(codes::kNonstandardOperator, node.location,
                fmt::format("ONNX has no operator {} in opset {}", Quote(node.op), site.opset),
                "it is taken to be the operator that ONNX Runtime has of that name");
}

std::optional<int64_t> Checker::KnownOpset(const std::string& domain, int64_t opset) {
  const std::optional<int64_t> newest = NewestOpset(domain);
  if (!newest || opset <= *newest) return opset;
  const bool is_taken = options_.takes_newer_opsets;
  if (newer_domains_.insert(domain).second) {
    const LoadError error(
        codes::kNewerOpset,
        fmt::format("opset {} of domain {} is newer than {}, the newest that is known", opset,
                    Quote(DomainName(domain)), *newest),
        {is_taken ? "each operator is read as its newest known version"
                  : "to read each operator as its newest known version, load it with "
                    "RML_LOAD_NEWER_OPSETS (--newer-opsets, or newer_opsets=True in Python)"});
    Entry entry = error.ToEntry();
    if (is_taken) entry.severity = Severity::kWarning;
    report_.Add(std::move(entry));
  }
  return is_taken ? newest : std::nullopt;
}

bool Checker::ReadAttributes(Site& site) {
  bool sound = true;
  for (const auto& [name, bound] : site.attributes) {
    if (HoldsGraphs(*bound.proto)) continue;
    try {
      site.node.attributes.emplace(name, ReadAttribute(*bound.proto, bound.scope->frame->source));
    } catch (const LoadError& error) {
      Record(error.Within("attribute " + Quote(name)).OfAttribute(name), site);
      sound = false;
    }
  }
  return sound;
}

std::optional<std::vector<Type>> Checker::Infer(Site& site, size_t output_count) {
  const auto infer_subgraph = [&](const std::string& attribute, std::span<const Type> inputs) {
    CheckSubgraphs(site, attribute, inputs);
    std::vector<Type> types;
    for (const ValueId id : std::get<Subgraph>(site.node.attributes.at(attribute))->outputs) {
      types.push_back(values_[id].type);
    }
    return types;
  };
  const auto infer = [&](const NodeView& view) -> std::optional<std::vector<Type>> {
    if (const contrib::Definition* definition = contrib::Find(site.node.domain, site.node.op)) {
      contrib::CheckConditions(*definition, view, output_count);
    } else {
      CheckConditions(view, output_count);
    }
    for (size_t i = 0; i < view.input_count(); ++i) {
      if (view.Has(i) && !IsKnown(view.TypeOf(i))) return std::nullopt;
    }
    return InferTypes(*site.schema, view, site.attributes, output_count, infer_subgraph);
  };
  const NodeView view(site.node, values_);
  CheckInputTypes(*site.schema, view);
  try {
    return infer(view);
  } catch (const LoadError& error) {
    if (error.Is(codes::kTypeMismatch)) CheckBodyTypes(site.node, values_);
    if (!shapes_are_tentative_ || !error.Is(codes::kShapeMismatch)) throw;
    return infer(view.Shapeless());
  }
}

void Checker::CheckSubgraphs(Site& site, const std::string& attribute, Fed fed) {
  if (site.node.attributes.contains(attribute)) return;
  const std::vector<ValueId>& inputs = site.node.inputs;
  const bool chosen_by_shapes = site.node.op == "If" && !inputs.empty() && inputs[0] != kNoValue &&
                                !values_.origin(inputs[0]).from_data;
  const Override tentative(shapes_are_tentative_, shapes_are_tentative_ || chosen_by_shapes);
  const BoundAttribute& bound = site.attributes.at(attribute);
  std::vector<Subgraph> graphs;
  for (const onnx::GraphProto* proto : GraphsOf(*bound.proto)) {
    Scope scope{.frame = bound.scope->frame,
                .outer = bound.scope,
                .parent = site.node.location,
                .label = attribute};
    graphs.push_back(std::make_shared<Graph>(CheckGraph(*proto, scope, fed)));
  }
  const bool single = bound.proto->type() == onnx::AttributeProto::GRAPH;
  site.node.attributes.emplace(attribute, single ? Attribute(graphs.front()) : Attribute(graphs));
}

void Checker::CheckOtherSubgraphs(Site& site) {
  for (const auto& [name, bound] : site.attributes) {
    if (HoldsGraphs(*bound.proto)) CheckSubgraphs(site, name, std::nullopt);
  }
}

void Checker::Record(const LoadError& error, const Site& site) {
  if (expansion_ || past_limit_) {
    Record(error.Within(site.node.op), site.scope);
    return;
  }
  ++error_count_;
  const std::vector<ValueId>& inputs = site.node.inputs;
  report_.Add(error.ToEntry(site.node.location,
                            values_.Records(inputs, InputLabels(site.schema, inputs.size()))));
}

}  // namespace radeonml::frontend
