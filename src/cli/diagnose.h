// Finds the node at which a run goes wrong, by asking for the values inside the model.
#pragma once

#include <string>
#include <vector>

#include "cli/session.h"

namespace radeonml::cli {

struct Finding {
  std::string kind;  ///< "nan", "infinity" or "difference"
  std::string node;  ///< Or the input.
  std::string value;
  std::string message;
};

/// Where the first NaN comes from, and the first infinity. The session has its inputs.
std::vector<Finding> FindNonFinite(Session& session);

/// The first node whose value differs between two sessions that have the same inputs, if one does.
/// `is_coarse` allows for float16 operands.
std::vector<Finding> FindDifference(Session& session, Session& reference, bool is_coarse);

}  // namespace radeonml::cli
