// Host values, to and from the C interface.
#pragma once

#include <string>

#include "cli/handles.h"
#include "import/value_file.h"

namespace radeonml::cli {

using import::HostValue;

import::Type ToType(const rml_value_info& info);
TensorHandle Upload(rml_context context, const HostValue& value);
HostValue Download(rml_tensor value);

/// "float32[2, 3]", "a sequence of 4", "a map of 2 from string to int64"
std::string DescribeValue(const HostValue& value);

}  // namespace radeonml::cli
