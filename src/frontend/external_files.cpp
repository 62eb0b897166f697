#include "frontend/external_files.h"

#include <onnx/onnx_pb.h>
// It needs the macros of the header above.
#include <onnx/onnx-data.pb.h>

#include <set>
#include <string>

#include "base/system/system.h"
#include "frontend/files.h"
#include "frontend/model_file.h"
#include "graph/load_error.h"

namespace radeonml::frontend {
namespace {

namespace fs = std::filesystem;

using google::protobuf::Arena;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Locations = std::set<std::string>;

void Collect(const Message& message, Locations& locations) {
  if (const auto* tensor = google::protobuf::DynamicCastToGenerated<onnx::TensorProto>(&message)) {
    for (const onnx::StringStringEntryProto& entry : tensor->external_data()) {
      if (entry.key() == "location") locations.insert(entry.value());
    }
    return;
  }
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    if (field->cpp_type() != FieldDescriptor::CPPTYPE_MESSAGE) continue;
    if (!field->is_repeated()) {
      Collect(reflection.GetMessage(message, field), locations);
      continue;
    }
    for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
      Collect(reflection.GetRepeatedMessage(message, field, i), locations);
    }
  }
}

/// A file does not say which of these messages it is.
template <typename... Values>
void CollectOfValue(std::ifstream& file, Locations& locations) {
  const auto collect = [&](Message&& value) {
    file.clear();
    if (value.ParseFromIstream(&file.seekg(0))) Collect(value, locations);
  };
  (collect(Values()), ...);
}

Locations LocationsIn(const fs::path& path) {
  Locations locations;
  std::ifstream file;
  try {
    file = OpenFile(path);
    Arena arena;
    auto* model = Arena::CreateMessage<onnx::ModelProto>(&arena);
    ModelFile(path).Parse(*model);
    Collect(*model, locations);
  } catch (const LoadError&) {
    CollectOfValue<onnx::TensorProto, onnx::SequenceProto, onnx::OptionalProto, onnx::MapProto>(
        file, locations);
  }
  return locations;
}

}  // namespace

std::vector<fs::path> ListExternalData(const fs::path& path) {
  std::vector<fs::path> files;
  for (const std::string& location : LocationsIn(path)) {
    files.push_back(path.parent_path() / system::FromUtf8(location).lexically_normal());
  }
  return files;
}

}  // namespace radeonml::frontend
