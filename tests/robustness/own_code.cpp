#include "robustness/own_code.h"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <fstream>
#include <regex>
#include <string>
#include <string_view>

namespace radeonml::testing {
namespace {

uintptr_t LibraryBase() {
  uintptr_t base = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* found) {
        *static_cast<uintptr_t*>(found) = info->dlpi_addr;
        return std::string_view(info->dlpi_name).find("libRadeonML") != std::string::npos ? 1 : 0;
      },
      &base);
  return base;
}

}  // namespace

OwnCode::OwnCode(const char* symbols) {
  const std::regex ours("_ZZ*NK?8radeonml|rml");
  const std::regex theirs("_ZZ*NK?(4onnx|6google|4absl|3re2|7glslang|3spv)");
  const uintptr_t base = LibraryBase();
  std::ifstream file(symbols);
  uintptr_t offset = 0;
  for (std::string kind, name; file >> std::hex >> offset >> kind >> name;) {
    if (kind != "t" && kind != "T") continue;
    const auto is = [&](const std::regex& pattern) {
      return std::regex_search(name, pattern, std::regex_constants::match_continuous);
    };
    functions_.push_back({base + offset, is(ours)     ? Author::kUs
                                         : is(theirs) ? Author::kOthers
                                                      : Author::kShared});
  }
  functions_.back().author = Author::kOthers;  // It ends the code, and so stands for all after it.
}

OwnCode::Author OwnCode::AuthorAt(uintptr_t address) const {
  const auto next = std::ranges::upper_bound(functions_, address, {}, &Function::start);
  return next == functions_.begin() ? Author::kOthers : std::prev(next)->author;
}

bool OwnCode::HasCalled(const void* caller) const {
  struct Search {
    const OwnCode& code;
    uintptr_t caller;
    Author author = code.AuthorAt(caller - 1);
    bool is_past_caller = false;
  } search{*this, reinterpret_cast<uintptr_t>(caller)};
  const auto visit = [](_Unwind_Context* frame, void* state) {
    Search& own = *static_cast<Search*>(state);
    own.is_past_caller |= _Unwind_GetIP(frame) == own.caller;
    if (own.is_past_caller) own.author = own.code.AuthorAt(_Unwind_GetIP(frame) - 1);
    return own.author == Author::kShared ? _URC_NO_REASON : _URC_NORMAL_STOP;
  };
  if (search.author == Author::kShared) _Unwind_Backtrace(visit, &search);
  return search.author == Author::kUs;
}

}  // namespace radeonml::testing
