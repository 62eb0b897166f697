#include "driver/translate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <vector>

#include "driver/failure.h"

namespace cuda_sim {
namespace {

bool IsInWord(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Reads words, strings and single characters, and skips blanks and comments.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  /// Empty at the end.
  std::string_view Next() {
    SkipBlanks();
    size_t size = 1;
    if (rest_.starts_with('"')) {
      while (size < rest_.size() && rest_[size] != '"') size += rest_[size] == '\\' ? 2 : 1;
      size++;
    } else if (!rest_.empty() && IsInWord(rest_[0])) {
      size = std::ranges::find_if_not(rest_, IsInWord) - rest_.begin();
    }
    return Take(size);
  }

  /// The text up to the bracket that closes the one just read.
  std::string_view Enclosed() {
    const char* begin = rest_.data();
    for (int depth = 1; depth > 0;) {
      const std::string_view token = Next();
      Require(!token.empty(), CUDA_ERROR_NOT_SUPPORTED, "an asm statement does not end");
      depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    }
    return {begin, rest_.data() - 1};
  }

  const char* position() const { return rest_.data(); }

 private:
  std::string_view Take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void SkipBlanks() {
    for (;;) {
      Take(rest_.find_first_not_of(" \t\r\n\\"));
      if (!rest_.starts_with("//") && !rest_.starts_with("/*")) return;
      const std::string_view end = rest_[1] == '/' ? "\n" : "*/";
      Take(rest_.find(end, 2));
      Take(end.size());
    }
  }

  std::string_view rest_;
};

struct Operand {
  std::string_view constraint, expression;
};

struct Statement {
  std::string ptx;
  std::vector<Operand> operands;
};

std::string_view Unquoted(std::string_view string) { return string.substr(1, string.size() - 2); }

Statement Parse(std::string_view text) {
  Statement statement;
  Tokens tokens(text);
  std::string_view token = tokens.Next();
  for (; token.starts_with('"'); token = tokens.Next()) statement.ptx += Unquoted(token);
  // Only an operand has brackets after its string: a clobber has none.
  for (std::string_view last; !token.empty(); last = token, token = tokens.Next()) {
    if (token == "(") statement.operands.push_back({Unquoted(last), tokens.Enclosed()});
  }
  return statement;
}

std::string_view RegisterType(std::string_view constraint) {
  switch (constraint.back()) {
    case 'h': return "unsigned short";
    case 'l': return "unsigned long long";
    case 'f': return "float";
    case 'd': return "double";
    default: return "unsigned";
  }
}

/// "op.x {%0, %1}, [%2], 16;" becomes "op_x(r0, r1, At{r2}, 16);".
std::string Calls(std::string_view ptx) {
  std::string calls;
  Tokens tokens(ptx);
  for (std::string_view token = tokens.Next(); !token.empty(); token = tokens.Next()) {
    std::string name(token);
    for (token = tokens.Next(); token == "."; token = tokens.Next()) {
      name.append("_").append(tokens.Next());
    }
    calls += fmt::format("::cuda_sim::ptx::{}(", name);
    for (; !token.empty() && token != ";"; token = tokens.Next()) {
      if (token == "%") {
        calls += "cuda_sim_r";
      } else if (token == "[") {
        calls += "::cuda_sim::ptx::At{";
      } else if (token == "]") {
        calls += "}";
      } else if (token != "{" && token != "}") {
        calls += token;
      }
    }
    calls += "); ";
  }
  return calls;
}

/// Operands go through registers. An input is constant, and an output starts as poison.
std::string Replacement(const Statement& statement) {
  std::string before, after;
  for (size_t i = 0; i < statement.operands.size(); i++) {
    const auto [constraint, expression] = statement.operands[i];
    const bool is_output = constraint[0] == '=' || constraint[0] == '+';
    before += fmt::format("{0}{1} cuda_sim_r{2} = ({1})({3}); ", is_output ? "" : "const ",
                          RegisterType(constraint), i, constraint[0] == '=' ? "-1" : expression);
    if (is_output) after += fmt::format("({}) = cuda_sim_r{}; ", expression, i);
  }
  return fmt::format("do {{ {}{}{}}} while (false)", before, Calls(statement.ptx), after);
}

/// "__shared__ T name[]" becomes a pointer to the launch's dynamic shared memory.
std::string DynamicShared(Tokens& tokens) {
  tokens.Next();
  const std::string_view type = tokens.Next();
  const std::string_view name = tokens.Next();
  Require(tokens.Next() == "[" && tokens.Next() == "]", CUDA_ERROR_NOT_SUPPORTED,
          "dynamic shared memory is not declared as `extern __shared__ T name[]`");
  return fmt::format("{0}* const {1} = ({0}*)::cuda_sim::program_link.dynamic_shared", type, name);
}

/// A kernel is `extern "C"`, so its name is unique, whichever namespace holds it.
std::string Entries(std::span<const Signature> kernels, std::span<const std::string_view> scopes) {
  std::string text = "\nnamespace cuda_sim_kernels {\n";
  for (const std::string_view scope : scopes) text += fmt::format("using namespace {};\n", scope);
  std::vector<std::string> entries;
  for (const Signature& kernel : kernels) {
    entries.push_back("run_" + kernel.name);
    text += fmt::format("static void {}(void* const* p) {{ cuda_sim::RunThread({}, p); }}\n",
                        entries.back(), kernel.name);
  }
  return text + fmt::format(R"(extern "C" __attribute__((visibility("default"))) )"
                            "const cuda_sim::Entry cuda_sim_entries[] = {{{}}};\n}}\n",
                            fmt::join(entries, ", "));
}

}  // namespace

std::string Translate(std::string_view source, std::span<const Signature> kernels) {
  std::string text;
  std::vector<std::string_view> scopes;
  const char* copied = source.data();
  Tokens tokens(source);
  for (std::string_view token = tokens.Next(); !token.empty(); token = tokens.Next()) {
    if (token == "namespace") {
      const std::string_view name = tokens.Next();
      if (IsInWord(name[0])) scopes.push_back(name);
    } else if (token == "extern" && Tokens(tokens).Next() == "__shared__") {
      text.append(copied, tokens.position() - token.size()).append(DynamicShared(tokens));
      copied = tokens.position();
    } else if (token == "asm") {
      const char* start = tokens.position() - token.size();
      if (tokens.Next() == "volatile") tokens.Next();
      const std::string_view inside = tokens.Enclosed();
      std::string replacement = Replacement(Parse(inside));
      std::ranges::replace(replacement, '\n', ' ');
      text.append(copied, start).append(replacement);
      for (auto lines = std::ranges::count(inside, '\n'); lines > 0; lines--) text += "\\\n";
      copied = tokens.position();
    }
  }
  return text.append(copied, tokens.position()) + Entries(kernels, scopes);
}

}  // namespace cuda_sim
