#include "cli/images/sums.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "cli/images/layer_choice.h"

namespace radeonml::cli {
namespace {

using Members = std::vector<size_t>;
using Samples = std::vector<float>;

/// The colours of a few rows, which are enough to tell.
Samples SamplesOf(const Picture& picture) {
  constexpr int64_t kRows = 32;
  Samples samples;
  for (int64_t y = 0; y < picture.height; y += std::max<int64_t>(picture.height / kRows, 1)) {
    for (const Rgba& pixel : picture.Load(y))
      samples.insert(samples.end(), pixel.begin(), pixel.end() - 1);
  }
  return samples;
}

bool AddsUp(const Sum& sum, std::span<const Samples> samples) {
  // The mean of the relative errors, so that one bright lamp does not decide alone.
  constexpr double kTolerance = 0.01;
  double errors = 0;
  double count = 0;
  for (size_t i = 0; i < samples[sum.whole].size(); ++i) {
    const double whole = samples[sum.whole][i];
    double total = 0;
    for (const size_t part : sum.parts) total += samples[part][i];
    const double size = std::max(std::abs(whole), std::abs(total));
    if (size == 0 || !std::isfinite(whole + total)) continue;
    errors += std::abs(whole - total) / size;
    ++count;
  }
  return errors < kTolerance * count;
}

std::vector<Members> Candidates(std::span<const Summand> summands,
                                std::span<const std::string> patterns) {
  std::map<std::string, Members> by_beginning;
  std::vector<Members> sets(patterns.size());
  for (size_t i = 0; i < summands.size(); ++i) {
    const std::string& name = summands[i].layer->stem;
    const size_t word = name.rfind('.') + 1;
    by_beginning[name.substr(0, name.find_first_of("_0123456789", word))].push_back(i);
    for (size_t p = 0; p < patterns.size(); ++p) {
      if (Matches(*summands[i].layer, patterns[p])) sets[p].push_back(i);
    }
  }
  for (auto& [beginning, members] : by_beginning) sets.insert(sets.begin(), std::move(members));
  Members& all = sets.emplace_back(summands.size());
  std::iota(all.begin(), all.end(), 0);
  return sets;
}

}  // namespace

std::vector<Sum> FindSums(std::span<const Summand> summands,
                          std::span<const std::string> patterns) {
  std::vector<Sum> sums;
  if (summands.size() < 3) return sums;
  std::vector<Samples> samples;
  for (const Summand& summand : summands) samples.push_back(SamplesOf(*summand.picture));
  std::set<size_t> parts;
  std::set<size_t> wholes;
  for (const Members& members : Candidates(summands, patterns)) {
    for (size_t whole = 0; whole < summands.size(); ++whole) {
      Sum sum{whole, members};
      std::erase_if(sum.parts, [&](size_t i) {
        return i == whole || parts.contains(i) || wholes.contains(i);
      });
      if (parts.contains(whole) || sum.parts.size() < 2 || !AddsUp(sum, samples)) continue;
      wholes.insert(whole);
      parts.insert(sum.parts.begin(), sum.parts.end());
      sums.push_back(std::move(sum));
    }
  }
  return sums;
}

}  // namespace radeonml::cli
