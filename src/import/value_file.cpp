#include "import/value_file.h"

#include <fstream>

#include "import/fault.h"
#include "import/files.h"
#include "import/tensor_proto.h"
#include "import/text.h"

namespace radeonml::import {

NamedTensor ReadTensorFile(const std::filesystem::path& path) {
  try {
    std::ifstream file = OpenFile(path);
    const auto proto = std::make_shared<onnx::TensorProto>();
    if (!proto->ParseFromIstream(&file) || !proto->has_data_type()) {
      Reject(codes::kNotOnnx, "it is not an ONNX tensor message, or is cut off");
    }
    return {proto->name(), ReadTensor(*proto, {.owner = proto, .file = path})};
  } catch (const Fault& fault) {
    Fail(fault.status() == Status::kFileNotFound ? fault.status() : Status::kBadParameter, "{}: {}",
         Escape(path.string()), fault.what());
  }
}

void WriteTensorFile(const std::filesystem::path& path, const NamedTensor& value) {
  onnx::TensorProto proto = ToProto(value.tensor);
  proto.set_name(value.name);
  if (!std::in_range<int32_t>(proto.ByteSizeLong())) {
    Fail(Status::kUnsupportedData, "{}: a tensor message cannot hold 2 GiB or more",
         Escape(path.string()));
  }
  std::ofstream file(path, std::ios::binary);
  if (!file || !proto.SerializeToOstream(&file) || !file.flush()) {
    Fail(Status::kFileNotFound, "{}: the file cannot be written", Escape(path.string()));
  }
}

}  // namespace radeonml::import
