// From rml_filter_options to a filter's own options and networks.
#pragma once

#include "RadeonML_filter.h"
#include "filter/recipe.h"
#include "session/context.h"

namespace radeonml::api {

filter::Options ToFilterOptions(const rml_filter_options& options, bool enlarges);
filter::Networks NetworksOf(const rml_filter_options& options, const session::Context& context,
                            bool enlarges);

}  // namespace radeonml::api
