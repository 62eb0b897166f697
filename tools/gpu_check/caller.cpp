#include "gpu_check/caller.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace radeonml::gpu_check {
namespace {

/// Gives no object for what is not one.
Json Parse(std::string_view text) { return Json::parse(text, nullptr, /*allow_exceptions=*/false); }

/// With its last line of errors, which is most often the reason. The log has the rest.
Verdict Blame(const Outcome& outcome) {
  if (outcome.ending == Ending::kCut) return {kCut, outcome.cause};
  std::string line = outcome.errors.substr(0, outcome.errors.find_last_not_of('\n') + 1);
  line.erase(0, line.rfind('\n') + 1);
  return {kFailed, line.empty() ? outcome.cause : fmt::format("{}: {:.300}", outcome.cause, line)};
}

}  // namespace

Reply Caller::Call(const Command& command) const {
  // Drivers and their layers print to the standard output too, before the object and after it.
  std::string text;
  Json json;
  const Outcome outcome = Execute(command, limits, [&](const std::string& line) {
    if (line.starts_with('{')) text.clear();
    text += line;
    if (!json.is_object() && (line.starts_with('{') || line == "}")) json = Parse(text);
    return true;
  });
  report.Log(command, outcome);
  if (!json.is_object()) return {Blame(outcome)};
  if (json.contains("error")) return {{kFailed, fmt::format("{:.2000}", json.value("error", ""))}};
  if (outcome.ending != Ending::kExited || outcome.status != 0) return {Blame(outcome)};
  return {{}, std::move(json)};
}

Progress Caller::Run(const Errand& errand) const {
  size_t done = 0;
  while (done < errand.count) {
    bool is_ready = false;
    const Command command = errand.command(done);
    const Outcome outcome = Execute(command, limits, [&](const std::string& line) {
      const Json json = Parse(line);
      if (!json.is_object() || !std::exchange(is_ready, true)) return true;
      if (done == errand.count) return true;
      return errand.take(done++, json);
    });
    report.Log(command, outcome);
    if (outcome.ending == Ending::kDismissed) continue;
    if (done == errand.count && outcome.ending == Ending::kExited) break;
    const Verdict verdict = Blame(outcome);
    if (verdict.status == kCut) return {verdict, done};
    if (!is_ready) return {{kFailed, "while starting, it " + verdict.cause}, done};
    if (done == errand.count) return {{kFailed, "after its work, it " + verdict.cause}, done};
    errand.lose(done++, "it " + verdict.cause);
  }
  return {{}, done};
}

Transcript Caller::Record(const Command& command) const {
  constexpr size_t kLoggedBytes = 65536;
  std::string printed;
  Outcome outcome = Execute(command, limits, [&](const std::string& line) {
    printed += line + '\n';
    return true;
  });
  outcome.errors += printed.substr(printed.size() - std::min(printed.size(), kLoggedBytes));
  report.Log(command, outcome);
  return {std::move(outcome), std::move(printed)};
}

}  // namespace radeonml::gpu_check
