// Types to and from ONNX's messages.
#pragma once

#include <onnx/onnx_pb.h>

#include "import/graph.h"

namespace radeonml::import {

/// What the message leaves out is unknown, and so is a negative size. Throws a `Fault`.
Type ReadType(const onnx::TypeProto& proto);
onnx::TypeProto ToProto(const Type& type);

}  // namespace radeonml::import
