#include "import/report.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "import/describe.h"
#include "import/text.h"

namespace radeonml::import {
namespace {

using Json = nlohmann::ordered_json;

std::string_view Name(Severity severity) {
  return severity == Severity::kError ? "error" : "warning";
}

Json NodeToJson(const Location& location) {
  Json node = {{"index", location.index},
               {"name", location.name},
               {"output", location.first_output},
               {"operator", location.op},
               {"domain", DomainName(location.domain)},
               {"opset", location.opset}};
  if (location.parent) {
    node["scope"] = location.scope;
    node["parent"] = NodeToJson(*location.parent);
  }
  return node;
}

}  // namespace

int Report::Count(Severity severity) const {
  return static_cast<int>(std::ranges::count(entries, severity, &Entry::severity));
}

Status Report::FailureStatus() const {
  const auto first = std::ranges::find_if(entries, [](const Entry& entry) {
    return entry.severity == Severity::kError && entry.status != Status::kNotImplemented;
  });
  return first == entries.end() ? Status::kNotImplemented : first->status;
}

std::string Report::ToText() const {
  const int errors = Count(Severity::kError);
  const int warnings = Count(Severity::kWarning);
  std::string text =
      fmt::format("{}: {}{}\n", Escape(source), errors > 0 ? Counted(errors, "error") : "no errors",
                  warnings > 0 ? ", " + Counted(warnings, "warning") : "");
  for (const Entry& entry : entries) {
    text +=
        fmt::format("\n{}: {}{}\n", Name(entry.severity),
                    entry.location ? Describe(*entry.location) + ": " : "", Escape(entry.message));
    for (const std::string& line : entry.details) text += fmt::format("  {}\n", Escape(line));
  }
  return text;
}

std::string Report::ToJson() const {
  Json list = Json::array();
  for (const Entry& entry : entries) {
    list.push_back({{"severity", Name(entry.severity)},
                    {"code", entry.code},
                    {"node", entry.location ? NodeToJson(*entry.location) : Json()},
                    {"message", entry.message},
                    {"details", entry.details}});
  }
  const Json report = {{"source", source},
                       {"errors", Count(Severity::kError)},
                       {"warnings", Count(Severity::kWarning)},
                       {"entries", list}};
  return report.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace radeonml::import
