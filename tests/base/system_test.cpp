// Holds for both twins: tests/windows runs it under Wine.
#include "base/system/system.h"

#include <doctest/doctest.h>

#include <clocale>
#include <cstdlib>
#include <fstream>
#include <random>
#include <system_error>
#include <thread>

#include "base/error.h"
#include "base/system/thread_locale.h"

namespace radeonml::system {
namespace {

namespace fs = std::filesystem;

/// No code page has all of these, and the last takes two units of UTF-16.
constexpr const char* kName = "é Ж 模型 🙂";
constexpr const char8_t* kSameName = u8"é Ж 模型 🙂";

#ifdef _WIN32
constexpr const char* kCacheVariable = "LOCALAPPDATA";
constexpr const char* kMathsLibrary = "ucrtbase.dll";
constexpr const char* kUtf8Locale = ".UTF8";
void Set(const char* name, const fs::path& value) {
  _wputenv_s(fs::path(name).c_str(), value.c_str());
}
#else
constexpr const char* kCacheVariable = "XDG_CACHE_HOME";
constexpr const char* kMathsLibrary = "libm.so.6";
constexpr const char* kUtf8Locale = "C.UTF-8";
void Set(const char* name, const fs::path& value) { setenv(name, value.c_str(), 1); }
#endif

struct ScratchFile {
  ScratchFile() { path += std::to_string(std::random_device()()); }
  ~ScratchFile() {
    std::error_code ignored;
    fs::remove(path, ignored);
  }

  fs::path path = fs::temp_directory_path() / kSameName;
};

TEST_CASE("a path keeps every character on its way to and from text") {
  CHECK(ToUtf8(kSameName) == kName);
  CHECK(FromUtf8(kName) == fs::path(kSameName));
  CHECK(ToUtf8({}).empty());
  CHECK(FromUtf8({}).empty());
}

TEST_CASE("a real path is whole and has no dots, though its end need not exist") {
  const fs::path folder = RealPath(fs::temp_directory_path() / ".") / "";
  CHECK(RealPath(folder / "absent" / ".." / kSameName / "b") == folder / kSameName / "b");
  CHECK(Absolute("a") == fs::current_path() / "a");
}

#ifdef _WIN32
TEST_CASE("a path on a share keeps its server") {
  CHECK(Absolute(LR"(\\server\share\a\..\b)").native() == LR"(\\server\share\b)");
  CHECK(Absolute(LR"(\\?\UNC\server\share\b)").native() == LR"(\\server\share\b)");
}

TEST_CASE("only a long path is opened by the prefix that lifts the limit") {
  const std::wstring name(250, 'a');
  CHECK(Openable("a/b").native() == L"a/b");
  CHECK(Openable(L"C:/b/" + name).native() == LR"(\\?\C:\b\)" + name);
  CHECK(Openable(LR"(\\server\share\)" + name).native() == LR"(\\?\UNC\server\share\)" + name);
  CHECK(Openable(Openable(L"C:/b/" + name)).native() == LR"(\\?\C:\b\)" + name);
}
#endif

TEST_CASE("text that is not UTF-8 still makes a path") {
  CHECK(FromUtf8("a\xff.bin").extension() == ".bin");
}

TEST_CASE("a program's paths convert as UTF-8") {
  UseUtf8Paths();
  CHECK(fs::path(kSameName).string() == kName);
}

TEST_CASE("a variable of any length is read whole, and one that is not set is empty") {
  for (const size_t length : {1, 259, 260, 261, 5000}) {
    const std::string value(length, 'x');
    Set("RML_TEST_VARIABLE", value);
    CHECK(Variable("RML_TEST_VARIABLE") == value);
  }
  Set("RML_TEST_VARIABLE", kSameName);
  CHECK(Variable("RML_TEST_VARIABLE") == kName);
  CHECK(Variable("RML_NO_SUCH_VARIABLE").empty());
}

TEST_CASE("the cache folder is the user's choice") {
  Set(kCacheVariable, kSameName);
  CHECK(CacheFolder() == fs::path(kSameName));
}

TEST_CASE("memory is counted in bytes") { CHECK(PhysicalMemoryBytes() > uint64_t{1} << 28U); }

TEST_CASE("a private file is made once, and is read whole unless it is too large") {
  const ScratchFile file;
  CHECK_FALSE(ExposureOf(file.path));
  CHECK_FALSE(ReadPrivateFile(file.path, 100));
  const std::string contents("a\0\r\n", 4);
  REQUIRE(CreatePrivateFile(file.path, contents));
  CHECK_FALSE(CreatePrivateFile(file.path, "other"));
  CHECK(ExposureOf(file.path) == Exposure::kNone);
  CHECK(ReadPrivateFile(file.path, 4) == contents);
  CHECK_FALSE(ReadPrivateFile(file.path, 3));
}

TEST_CASE("a private folder is made once, and is not read as a file") {
  const ScratchFile folder;
  REQUIRE(CreatePrivateFolder(folder.path));
  CHECK_FALSE(CreatePrivateFolder(folder.path));
  CHECK(ExposureOf(folder.path) == Exposure::kNone);
  CHECK_FALSE(ReadPrivateFile(folder.path, 1 << 20));
}

TEST_CASE("a library is found by its name, and its functions by theirs") {
  std::string reason;
  void* library = OpenLibrary(kMathsLibrary, reason);
  REQUIRE_MESSAGE(library != nullptr, reason);
  auto* root = reinterpret_cast<double (*)(double)>(FindSymbol(library, "sqrt"));
  REQUIRE(root != nullptr);
  CHECK(root(9) == 3);
  CHECK(FindSymbol(library, "no_such_function") == nullptr);
}

TEST_CASE("the reason for a missing library names it") {
  for (const fs::path& file : {fs::path(kSameName), fs::path("nowhere") / kSameName}) {
    std::string reason;
    CHECK(OpenLibrary(file, reason) == nullptr);
    CHECK(reason.find(kName) != std::string::npos);
  }
}

TEST_CASE("a handle that is not open is refused") {
  try {
    CopyHandle(kNoHandle);
    FAIL("it was copied");
  } catch (const Error& error) {
    CHECK(error.status() == Status::kBadParameter);
  }
}

TEST_CASE("a thread takes the classic locale alone, and gets its own back") {
  const auto has_long_characters = [] { return MB_CUR_MAX > 1; };
  const std::string before = std::setlocale(LC_CTYPE, nullptr);
  REQUIRE(std::setlocale(LC_CTYPE, kUtf8Locale) != nullptr);
  const ThreadLocale own;
  ThreadLocale::ApplyClassic();
  CHECK_FALSE(has_long_characters());
  std::thread([&] { CHECK(has_long_characters()); }).join();
  own.Apply();
  CHECK(has_long_characters());
  CHECK(std::setlocale(LC_CTYPE, before.c_str()) != nullptr);
}

TEST_CASE("a file is not a terminal") {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  REQUIRE(file != nullptr);
  CHECK_FALSE(IsTerminal(file.get()));
}

TEST_CASE("a glob matches the whole text, slashes included") {
  CHECK(MatchesGlob("node/test_dft_axis", "*dft*"));
  CHECK(MatchesGlob("test_abs", "test_a?s"));
  CHECK_FALSE(MatchesGlob("test_abs_2", "test_abs"));
  CHECK_FALSE(MatchesGlob("node/test_abs", "test_*"));
}

}  // namespace
}  // namespace radeonml::system
