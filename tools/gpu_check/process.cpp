#include "gpu_check/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>

namespace radeonml::gpu_check {
namespace {

constexpr size_t kKeptErrorBytes = 16384;
constexpr std::chrono::milliseconds kTick(10);

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw fmt::system_error(errno, "cannot make a pipe");
    fcntl(reader(), F_SETFL, O_NONBLOCK);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends_) close(end);
  }

  int reader() const { return ends_[0]; }
  int writer() const { return ends_[1]; }

  /// One read takes all that a pipe can hold.
  void AppendWaiting(std::string& text) const {
    std::array<char, 1U << 16U> buffer;
    const ssize_t count = ::read(reader(), buffer.data(), buffer.size());
    if (count > 0) text.append(buffer.data(), count);
  }

 private:
  std::array<int, 2> ends_{};
};

std::vector<std::string> EnvironmentWith(const Variables& variables) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name(*entry, std::strcspn(*entry, "="));
    if (!variables.contains(name)) entries.emplace_back(*entry);
  }
  return entries;
}

std::vector<char*> Pointers(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

/// A program in a process group of its own.
class Child {
 public:
  Child(Command command, const Pipe& out, const Pipe& errors) {
    std::vector<std::string> environment = EnvironmentWith(command.variables);
    const std::vector<char*> argv = Pointers(command.arguments);
    const std::vector<char*> envp = Pointers(environment);
    id_ = fork();
    if (id_ < 0) throw fmt::system_error(errno, "cannot start {}", argv[0]);
    setpgid(id_, 0);  // In both processes, since either may get here first.
    if (id_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // Its group does not get the terminal's Ctrl-C.
    dup2(out.writer(), STDOUT_FILENO);
    dup2(errors.writer(), STDERR_FILENO);
    execvpe(argv[0], argv.data(), envp.data());
    _exit(127);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// A process that is stuck in a GPU's kernel driver outlives SIGKILL, and is left behind.
  ~Child() {
    kill(-id_, SIGKILL);
    const Moment limit = Clock::now() + Seconds(2);
    while (waitpid(id_, nullptr, WNOHANG) == 0 && Clock::now() < limit) {
      std::this_thread::sleep_for(kTick);
    }
  }

  /// Leaves it unreaped, so that its number stays ours to kill.
  std::optional<Outcome> Ended() const {
    siginfo_t info{};
    waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid == 0) return std::nullopt;
    const int code = info.si_status;
    if (info.si_code == CLD_EXITED) {
      return Outcome{Ending::kExited, code, fmt::format("ended with status {}", code)};
    }
    return Outcome{.ending = Ending::kCrashed,
                   .cause = fmt::format("crashed ({})", strsignal(code))};
  }

 private:
  pid_t id_ = 0;
};

std::optional<std::string> TakeLine(std::string& text) {
  const size_t end = text.find('\n');
  if (end == std::string::npos) return std::nullopt;
  std::string line = text.substr(0, end);
  text.erase(0, end + 1);
  return line;
}

/// Empty until such a line is whole.
std::string SelfTestWarning(const std::string& errors) {
  const size_t end = errors.find('\n', errors.find(kSelfTestWarning));
  if (end == std::string::npos) return "";
  const std::string before = errors.substr(0, end);
  return before.substr(before.rfind('\n') + 1);
}

std::optional<Outcome> Overrun(const Limits& limits, Moment last_line) {
  const Moment now = Clock::now();
  if (now >= limits.deadline) return Outcome{.ending = Ending::kCut, .cause = "out of time"};
  if (now < last_line + limits.patience) return std::nullopt;
  return Outcome{.ending = Ending::kHung,
                 .cause = fmt::format("hung (silent for {} s)", limits.patience.count())};
}

}  // namespace

Outcome Execute(const Command& command, const Limits& limits,
                const std::function<bool(const std::string& line)>& read) {
  Moment last_line = Clock::now();
  std::optional<Outcome> outcome = Overrun(limits, last_line);
  if (outcome) return *outcome;

  const Pipe out;
  const Pipe errors;
  const Child child(command, out, errors);
  std::string out_text;
  std::string error_text;
  std::string warning;
  while (!outcome) {
    std::array<pollfd, 2> pipes = {{{out.reader(), POLLIN}, {errors.reader(), POLLIN}}};
    poll(pipes.data(), pipes.size(), kTick.count());
    outcome = child.Ended();  // Before the reads, which then miss nothing.
    out.AppendWaiting(out_text);
    errors.AppendWaiting(error_text);
    if (warning.empty()) warning = SelfTestWarning(error_text);
    if (error_text.size() > kKeptErrorBytes) {
      error_text.erase(0, error_text.size() - kKeptErrorBytes);
    }
    while (const std::optional<std::string> line = TakeLine(out_text)) {
      last_line = Clock::now();
      if (read(*line)) continue;
      outcome = Outcome{.ending = Ending::kDismissed, .cause = "dismissed"};
      break;
    }
    if (!outcome) outcome = Overrun(limits, last_line);
  }
  outcome->errors = std::move(error_text);
  outcome->self_test_warning = std::move(warning);
  return *outcome;
}

}  // namespace radeonml::gpu_check
