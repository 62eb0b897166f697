#include "device/disk_cache.h"

#include <doctest/doctest.h>

#include <fstream>
#include <future>
#include <utility>
#include <vector>

#include "cli/temporary_folder.h"

namespace radeonml::device {
namespace {

namespace fs = std::filesystem;

struct Cached {
  /// Whether the value was there. It is right either way.
  bool Hits(const std::string& key, size_t bytes = 100) const {
    bool hits = true;
    const std::string value = key + std::string(bytes, '\0');
    const auto compile = [&] {
      hits = false;
      return std::string(value);
    };
    CHECK(DiskCache(folder, most_bytes).Get(key, compile) == value);
    return hits;
  }

  std::vector<fs::path> Files() const {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
    return files;
  }

  testing::TemporaryFolder temporary;
  fs::path folder = temporary.Path("cache");
  uint64_t most_bytes = 1 << 20;
};

TEST_CASE_FIXTURE(Cached, "an entry is found by its key, also once the folder has moved") {
  CHECK_FALSE(Hits("a"));
  CHECK_FALSE(Hits("b"));
  const fs::path before = std::exchange(folder, temporary.Path("else where"));
  fs::rename(before, folder);
  CHECK(Hits("a"));
  CHECK(Hits("b"));
}

TEST_CASE("a key has the device, its driver and the compiler") {
  const std::string key = CacheKey({.name = "card", .driver = "1"}, "compiler", "text");
  CHECK(key != CacheKey({.name = "other", .driver = "1"}, "compiler", "text"));
  CHECK(key != CacheKey({.name = "card", .driver = "2"}, "compiler", "text"));
  CHECK(key != CacheKey({.name = "card", .driver = "1"}, "other", "text"));
}

TEST_CASE_FIXTURE(Cached,
                  "an entry that is damaged at any byte, or cut off, is a miss and is mended") {
  Hits("key", 4);
  const fs::path file = Files().front();
  for (uintmax_t at = 0; at < fs::file_size(file); ++at) {
    std::fstream(file, std::ios::in | std::ios::out | std::ios::binary).seekp(at).put('~');
    REQUIRE_FALSE(Hits("key", 4));
    fs::resize_file(file, at);
    REQUIRE_FALSE(Hits("key", 4));
  }
  CHECK(Hits("key", 4));
}

TEST_CASE_FIXTURE(Cached, "a cache that is off, or cannot be written, always misses") {
  SUBCASE("off") { most_bytes = 0; }
  SUBCASE("too small") { most_bytes = 100; }
  SUBCASE("a file is in its place") { std::ofstream(folder) << "not a folder"; }
  CHECK_FALSE(Hits("a"));
  CHECK_FALSE(Hits("a"));
  CHECK_FALSE(fs::is_directory(folder));
}

TEST_CASE_FIXTURE(Cached, "it keeps to its bound, to what is in use, and off other files") {
  most_bytes = 80'000;
  fs::create_directories(folder / "0");
  std::ofstream(folder / "0/notes.txt") << "mine";
  Hits("in use", 1000);
  for (int i = 0; i < 200; ++i) {
    Hits(std::to_string(i), 1000);
    REQUIRE(Hits("in use", 1000));
  }
  uint64_t total = 0;
  for (const fs::path& file : Files()) total += fs::file_size(file);
  CHECK(total <= most_bytes);
  CHECK(total > most_bytes / 2);
  CHECK(fs::exists(folder / "0/notes.txt"));
}

TEST_CASE_FIXTURE(Cached, "writers that share a crowded folder each get the right value") {
  most_bytes = 40'000;
  std::vector<std::future<void>> writers(4);
  for (std::future<void>& writer : writers) {
    writer = std::async(std::launch::async, [&] {
      for (int i = 0; i < 300; ++i) Hits(std::to_string(i % 60), 1000);
    });
  }
  for (std::future<void>& writer : writers) writer.get();
}

}  // namespace
}  // namespace radeonml::device
