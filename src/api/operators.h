#pragma once

#include <memory>

#include "RadeonML_operators.h"
#include "graph/custom_operator.h"

namespace radeonml::api {

/// Its callbacks are not NULL.
std::shared_ptr<const graph::CustomOperator> ToCustomOperator(const rml_operator& given);

}  // namespace radeonml::api
