// Running a program that may crash or hang. All that touches a GPU runs in this way.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gpu_check/budget.h"

namespace radeonml::gpu_check {

using Variables = std::map<std::string, std::string>;

struct Command {
  std::vector<std::string> arguments;
  Variables variables;  ///< Set on top of our own environment.
};

struct Limits {
  Moment deadline;
  Seconds patience;  ///< A program that prints no line for this long has hung.
};

enum class Ending : uint8_t {
  kExited,
  kCrashed,
  kHung,
  kCut,        ///< By the deadline.
  kDismissed,  ///< By its reader.
};

/// The words of the library's warning that a kernel has failed its self-test.
constexpr std::string_view kSelfTestWarning = "failed their check";

struct Outcome {
  Ending ending = Ending::kExited;
  int status = 0;                 ///< Of an exit; 127 if the program could not be started.
  std::string cause;              ///< The ending in words: "crashed (Segmentation fault)".
  std::string errors;             ///< The end of its standard error.
  std::string self_test_warning;  ///< The first such line, however early it came.
};

/// Gives `read` each line of the standard output as it comes, until that returns false. The program
/// and its children are killed before this returns, which is at most a moment after the deadline.
Outcome Execute(const Command& command, const Limits& limits,
                const std::function<bool(const std::string& line)>& read);

}  // namespace radeonml::gpu_check
