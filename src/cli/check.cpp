#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "base/system/system.h"
#include "cli/commands.h"
#include "cli/handles.h"
#include "cli/output.h"

namespace radeonml::cli {

int CheckCommand(const CommonOptions& common) {
  const rml_load_options load{.struct_size = sizeof load, .flags = common.load_flags};
  rml_report handle = nullptr;
  const rml_status status = rmlLoadGraphFromFileEx(common.model.c_str(), &load, nullptr, &handle);
  if (handle == nullptr) throw LibraryError(status);
  const ReportHandle report(handle);
  const bool in_colour = system::IsTerminal(stdout) && std::getenv("NO_COLOR") == nullptr;
  const std::string_view text = Get<const char*>(rmlGetReportText, report,
                                                 common.json ? RML_REPORT_FORMAT_JSON
                                                 : in_colour ? RML_REPORT_FORMAT_TERMINAL
                                                             : RML_REPORT_FORMAT_TEXT);
  PrintVerbatim(fmt::format("{}{}", text, text.ends_with('\n') ? "" : "\n"));
  return status == RML_OK ? kExitSuccess : kExitFailure;
}

}  // namespace radeonml::cli
