#include "driver/signature.h"

#include <sstream>

namespace cuda_sim {
namespace {

/// The size of a declaration such as ".align 8 .b8 name[32]" or ".u64 .ptr name".
size_t DeclaredBytes(std::istream& words) {
  size_t bytes = 0;
  for (std::string word; words >> word;) {
    if (const size_t digits = word.find_first_not_of(".bfsu"); word[0] == '.' && digits == 2) {
      bytes = std::stoul(word.substr(digits)) / 8;
    }
    if (const size_t open = word.find('['); open != std::string::npos) {
      bytes *= std::stoul(word.substr(open + 1));
    }
  }
  return bytes;
}

size_t Product(std::istream& words) {
  size_t product = 1;
  for (std::string word; words >> word;) product *= std::stoul(word);
  return product;
}

}  // namespace

std::vector<Signature> ReadSignatures(std::string_view ptx) {
  enum class Place : uint8_t { kOutside, kHead, kBody } place = Place::kOutside;
  std::vector<Signature> kernels;
  std::istringstream lines{std::string(ptx)};
  for (std::string line; std::getline(lines, line);) {
    if (line == "{" && place == Place::kHead) place = Place::kBody;
    if (line.starts_with(".func")) place = Place::kOutside;
    if (!line.starts_with(".") && !line.starts_with("\t.")) continue;
    std::istringstream words(line);
    std::string word;
    words >> word;
    if (word == ".visible") words >> word;
    if (word == ".entry") {
      words >> word;
      kernels.push_back({word.substr(0, word.find('('))});
      place = Place::kHead;
    } else if (place == Place::kHead && word == ".param") {
      kernels.back().parameter_sizes.push_back(DeclaredBytes(words));
    } else if (place == Place::kHead && word == ".maxntid") {
      kernels.back().max_threads = Product(words);
    } else if (place == Place::kBody && word == ".shared") {
      kernels.back().shared_bytes += DeclaredBytes(words);
    }
  }
  return kernels;
}

}  // namespace cuda_sim
