// Tells the library's own code from that of the libraries that are linked into it.
#pragma once

#include <cstdint>
#include <vector>

namespace radeonml::testing {

class OwnCode {
 public:
  /// `symbols` is the file that `nm --numeric-sort` made of the library, which must be loaded.
  explicit OwnCode(const char* symbols);

  /// Whether `HasCalled` can be true. It is far quicker, since it unwinds no stack.
  bool MayHaveCalled(const void* caller) const {
    return AuthorAt(reinterpret_cast<uintptr_t>(caller) - 1) != Author::kOthers;
  }
  /// Whether the library's own code made the call that returns to `caller`, itself or through
  /// templates of the standard library, which it shares with the others. It allocates nothing.
  bool HasCalled(const void* caller) const;

 private:
  enum class Author : uint8_t { kUs, kOthers, kShared };
  struct Function {
    uintptr_t start = 0;
    Author author = Author::kShared;
  };

  Author AuthorAt(uintptr_t address) const;

  std::vector<Function> functions_;
};

}  // namespace radeonml::testing
