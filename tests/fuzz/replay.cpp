// Runs a fuzz target on each file of some folders, in a build without libFuzzer.
#include <fmt/format.h>

#include <filesystem>
#include <span>
#include <string>

#include "cli/files.h"
#include "fuzz/fuzzer.h"

// NOLINTNEXTLINE(bugprone-exception-escape): that fails the test, as it should.
int main(int argc, char** argv) {
  int count = 0;
  for (const char* folder : std::span(argv + 1, argc - 1)) {
    if (!std::filesystem::exists(folder)) continue;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      fmt::println(stderr, "{}", entry.path().filename().string());
      const std::string bytes = radeonml::cli::ReadFile(entry.path());
      LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
      ++count;
    }
  }
  return count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
