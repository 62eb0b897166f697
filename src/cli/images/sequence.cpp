#include "cli/images/sequence.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <set>
#include <string>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/system/system.h"
#include "base/system/writing.h"
#include "cli/images/image_file.h"
#include "cli/overwrites.h"

namespace radeonml::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDigits = "0123456789";

bool IsPattern(const fs::path& path) {
  return path.filename().string().find('#') != std::string::npos;
}

/// An image's name, cut at its frame's number.
struct Name {
  /// The number is the last one before the extension.
  explicit Name(const fs::path& file) : path(file) {
    const std::string stem = file.stem().string();
    const size_t end = stem.find_last_of(kDigits) + 1;
    if (end > 0) Cut(stem.find_last_not_of(kDigits, end - 1) + 1, end);
  }

  void Cut(size_t first, size_t end) {
    const std::string name = path.filename().string();
    const size_t significant = std::min(name.find_first_not_of('0', first), end - 1);
    digits = name.substr(significant, end - significant);
    shot = (path.parent_path() / (name.substr(0, first) + '#' + name.substr(end)))
               .lexically_normal()
               .string();
  }

  fs::path path;
  std::string digits;  ///< Without leading zeros. Empty if it has no number.
  std::string shot;    ///< The rest, which the frames of one shot have in common.
};

/// Where the last run of # in a pattern's file name starts, and where it ends.
std::pair<size_t, size_t> RunOf(const std::string& name) {
  const size_t last = name.rfind('#');
  return {name.find_last_not_of('#', last) + 1, last + 1};
}

/// Replaces that run with an image's number.
fs::path Numbered(const fs::path& pattern, const Name& image) {
  if (image.digits.empty())
    RefuseUsage("{} has no number to put in {}", image.path.string(), pattern.string());
  std::string name = pattern.filename().string();
  const auto [first, end] = RunOf(name);
  name.replace(first, end - first, fmt::format("{:0>{}}", image.digits, end - first));
  return pattern.parent_path() / name;
}

/// All the files that fit a pattern, in the order of their numbers.
std::vector<Name> Fitting(const fs::path& pattern) {
  const std::string text = pattern.filename().string();
  const auto [first, end] = RunOf(text);
  const size_t after = text.size() - end;
  std::vector<Name> found;
  std::error_code unreachable;
  for (const auto& entry : fs::directory_iterator(pattern.parent_path() / ".", unreachable)) {
    const std::string name = entry.path().filename().string();
    if (name.size() <= first + after ||
        name.find_first_not_of(kDigits, first) < name.size() - after)
      continue;
    Name image(pattern.parent_path() / name);
    image.Cut(first, name.size() - after);
    if (system::Folded(Numbered(pattern, image)) == system::Folded(image.path))
      found.push_back(image);
  }
  if (found.empty()) RefuseUsage("no file fits {}", pattern.string());
  std::ranges::sort(found, {}, [](const Name& x) { return std::pair(x.digits.size(), x.digits); });
  return found;
}

std::vector<fs::path> WithoutWildcards(const std::vector<fs::path>& names) {
  std::vector<fs::path> files;
  for (const fs::path& name : names)
    std::ranges::move(system::ExpandWildcards(name), std::back_inserter(files));
  return files;
}

std::vector<Name> Expanded(const std::vector<fs::path>& names) {
  std::vector<Name> images;
  for (const fs::path& name : WithoutWildcards(names)) {
    const bool stands_for_many = IsPattern(name) && !fs::exists(name);
    std::ranges::move(stands_for_many ? Fitting(name) : std::vector{Name(name)},
                      std::back_inserter(images));
  }
  return images;
}

fs::path GuideFile(const std::vector<fs::path>& files, Guide guide, const std::vector<Name>& images,
                   size_t frame) {
  if (files.size() == 1 && IsPattern(files[0]) && !fs::exists(files[0]))
    return Numbered(files[0], images[frame]);
  if (files.size() == images.size()) return files[frame];
  RefuseUsage(
      "there are {} images and {} of --{}: give one for each, or one name with #### for the "
      "frame's number",
      images.size(), files.size(), NameOf(guide));
}

fs::path OutputFile(const FilterOptions& options, const Name& name) {
  const fs::path& image = name.path;
  const fs::path& output = options.output;
  if (fs::path::preferred_separator == '\\' && output.string().find('"') != std::string::npos) {
    RefuseUsage("{} holds a quote, as a quoted name does that ends in \\: end it in / instead",
                output.string());
  }
  const bool is_sequence = options.images.size() > 1 || options.images[0] != image;
  const bool is_folder =
      !output.has_filename() || fs::is_directory(output) || (is_sequence && !FormatOfName(output));
  const fs::path file = is_folder           ? output / image.filename()
                        : IsPattern(output) ? Numbered(output, name)
                                            : output;
  if (!FormatOfName(file)) {
    if (fs::is_directory(image))
      RefuseUsage("{} is a folder: name the images in it", image.string());
    RefuseUsage("{} does not end in .exr, .hdr, .jpg, .pfm, .png or .tif{}", file.string(),
                is_folder ? "" : ", or in / as a new folder does");
  }
  return file;
}

/// A frame's shot, and its number. Images without a number are counted from 1, as one shot.
using Place = std::pair<std::string, int64_t>;

std::vector<Place> PlacesOf(const std::vector<Name>& names) {
  std::vector<Place> places;
  for (int64_t unnumbered = 0; const Name& name : names) {
    int64_t number = 0;
    constexpr size_t kMostDigits = 18;
    const bool has_number = !name.digits.empty() && name.digits.size() <= kMostDigits;
    std::from_chars(name.digits.data(), name.digits.data() + name.digits.size(), number);
    places.push_back(has_number ? Place{name.shot, number} : Place{"", ++unnumbered});
  }
  return places;
}

std::string Span(int64_t first, int64_t last) {
  return first == last ? fmt::format("frame {} is", first)
                       : fmt::format("frames {} to {} are", first, last);
}

void Choose(Sequence& sequence, const std::vector<Place>& places, int64_t first, int64_t last) {
  std::set<int64_t> chosen = {last + 1};
  for (size_t i = 0; i < places.size(); ++i) {
    sequence.frames[i].is_wanted = first <= places[i].second && places[i].second <= last;
    if (sequence.frames[i].is_wanted) chosen.insert(places[i].second);
  }
  if (chosen.size() == 1) {
    Fail(Status::kFileNotFound, "{} not among the images, so --frames leaves nothing to write",
         Span(first, last));
  }
  for (int64_t expected = first; const int64_t number : chosen) {
    if (number > expected)
      sequence.notes.insert(fmt::format("{} missing, and not written", Span(expected, number - 1)));
    expected = number + 1;
  }
}

/// Puts the frames in order, and tells each its neighbours.
void Link(Sequence& sequence, const std::vector<Place>& places) {
  std::map<Place, FrameFiles> ordered;
  for (size_t i = 0; i < places.size(); ++i) {
    const auto [entry, is_new] = ordered.emplace(places[i], sequence.frames[i]);
    if (is_new) continue;
    RefuseUsage("{} and {} are both frame {}", entry->second.image.string(),
                sequence.frames[i].image.string(), places[i].second);
  }
  std::vector<FrameFiles>& frames = sequence.frames;
  frames.clear();
  for (const Place* last = nullptr; auto& [place, frame] : ordered) {
    if (last != nullptr && last->first == place.first && last->second + 1 == place.second) {
      frames.back().has_next = frame.has_previous = true;
    } else if (last != nullptr && last->first == place.first) {
      sequence.notes.insert(fmt::format("{} missing from {}, so no frame looks across that gap",
                                        Span(last->second + 1, place.second - 1), place.first));
    }
    frames.push_back(std::move(frame));
    last = &place;
  }
}

}  // namespace

const FilterOptions::Guide& OptionsOf(Guide guide, const FilterOptions& options) {
  const std::array all = {&options.albedo, &options.normal, &options.motion, &options.depth};
  return *all.at(static_cast<size_t>(guide));
}

Sequence SequenceOf(const CommonOptions& common, const FilterOptions& options) {
  const std::vector<Name> images = Expanded(options.images);
  Sequence sequence;
  std::map<Guide, std::vector<fs::path>> guides;
  for (const Guide guide : {Guide::kAlbedo, Guide::kNormal, Guide::kMotion, Guide::kDepth}) {
    guides[guide] = WithoutWildcards(OptionsOf(guide, options).files);
  }
  for (size_t i = 0; i < images.size(); ++i) {
    FrameFiles& frame = sequence.frames.emplace_back(FrameFiles{.image = images[i].path});
    for (const auto& [guide, files] : guides) {
      if (!files.empty()) frame.guides[guide] = GuideFile(files, guide, images, i);
    }
    frame.output = OutputFile(options, images[i]);
  }
  const std::vector<Place> places = PlacesOf(images);
  if (options.frames) Choose(sequence, places, options.frames->first, options.frames->second);
  if (options.IsTemporal()) Link(sequence, places);

  std::vector<Job> jobs;
  for (const FrameFiles& frame : sequence.frames) {
    Job& job = jobs.emplace_back(Job{frame.image.string(), {frame.image}});
    for (const auto& [guide, file] : frame.guides) job.inputs.push_back(file);
    if (!frame.is_wanted) continue;
    job.outputs = {frame.output};
    for (const fs::path& input : job.inputs) {
      if (!IsSameFile(input, frame.output)) continue;
      if (frame.has_previous || frame.has_next) {
        RefuseUsage("{} cannot be replaced, since --temporal reads it for its neighbours too",
                    input.string());
      }
      if (options.skips_existing) {
        RefuseUsage("{} is its own output, so --skip-existing cannot tell if it is done",
                    input.string());
      }
    }
  }
  RefuseOverwrites(jobs, common.model, common.in_place);
  return sequence;
}

}  // namespace radeonml::cli
