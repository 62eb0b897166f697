#include "oidn/program/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cctype>
#include <map>
#include <vector>

#include "cli/output.h"

namespace radeonml::oidn {
namespace {

template <typename Value>
void AddChoice(CLI::App& app, const std::string& names, Value& value,
               const std::map<std::string, Value>& choices, const std::string& help) {
  app.add_option_function<std::string>(
         names, [&value, choices](const std::string& word) { value = choices.at(word); }, help)
      ->transform(CLI::IsMember(choices, CLI::ignore_case));
}

void AddImages(CLI::App& app, Arguments& to) {
  const auto add_color = [&](const std::string& name, bool is_hdr, const std::string& help) {
    const auto take = [&to, name, is_hdr](const std::filesystem::path& path) {
      to.color = path;
      to.is_hdr = is_hdr;
      to.is_directional = name == "--dir";
    };
    return app.add_option_function<std::filesystem::path>(name, take, help)->type_name("FILE");
  };
  CLI::Option* hdr = add_color("--hdr", true, "HDR colour");
  CLI::Option* ldr = add_color("--ldr", false, "Colour from 0 to 1")->excludes(hdr);
  add_color("--dir", false, "A directional lightmap")->excludes(hdr)->excludes(ldr);
  app.add_flag("--srgb", to.is_srgb, "The LDR input is encoded as sRGB");
  app.add_option("--alb,--albedo", to.albedo, "The albedo")->type_name("FILE");
  app.add_option("--nrm,--normal", to.normal, "The normal")->type_name("FILE");
  app.add_flag("--clean_aux,--clean-aux,--cleanAux,--cleanaux", to.has_clean_guides,
               "The guides have no noise");
  app.add_option("--is,--input_scale,--input-scale,--inputScale,--inputscale", to.input_scale,
                 "The exposure; by default it is measured");
  app.add_option("-o,--out,--output", to.output, "The result")->type_name("FILE");
  app.add_option("-r,--ref,--reference", to.reference, "Fail unless the result is near this")
      ->type_name("FILE");
  app.add_option("--maxerror,--maxError,--max_error", to.most_error, "How near");
}

void AddDevice(CLI::App& app, Arguments& to) {
  const auto take = [&to](const std::string& word) {
    using enum DeviceType;
    const std::map<std::string, DeviceType> types = {{"default", kDefault}, {"cpu", kCpu},
                                                     {"sycl", kSycl},       {"cuda", kCuda},
                                                     {"hip", kHip},         {"metal", kMetal}};
    if (const auto type = types.find(CLI::detail::to_lower(word)); type != types.end()) {
      to.type = type->second;
    } else if (!CLI::detail::lexical_cast(word, to.physical_device.emplace())) {
      throw CLI::ValidationError("--device", word + " is neither a type nor a number");
    }
  };
  app.add_option_function<std::string>("-d,--dev,--device", take,
                                       "default, cpu, cuda, or a number from --list_devices");
  app.add_flag("--ld,--list_devices,--list-devices,--listDevices", to.lists_devices,
               "List the devices");
  app.add_option("--threads", to.threads, "The most threads to use");
  app.add_option("--affinity", "Ignored: threads are never pinned");
  app.add_option("--maxmem,--maxMemoryMB", to.max_mebibytes, "The memory to aim for, in MiB");
  app.add_flag("--inplace", to.is_in_place, "Let the result replace the input in memory");
  AddChoice(
      app, "--buffer", to.storage,
      {{"host", Storage::kHost}, {"device", Storage::kDevice}, {"managed", Storage::kManaged}},
      "Where the images lie");
}

/// The original takes any flag with one dash or two. The parser wants them in reverse.
std::vector<std::string> Normalised(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  for (std::string& word : words) {
    const size_t dashes = word.find_first_not_of('-');
    if (dashes == 0 || dashes > 2 || std::isalpha(static_cast<unsigned char>(word[dashes])) == 0)
      continue;
    word.replace(0, dashes, word.size() - dashes == 1 ? "-" : "--");
  }
  std::ranges::reverse(words);
  return words;
}

}  // namespace

std::optional<Arguments> ParseArguments(int argc, char** argv) {
  Arguments to;
  CLI::App app("Denoises an image, as Intel's program of this name does. This one is RadeonML's.",
               "oidnDenoise");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.add_option("-f,--filter", to.filter, "RT or RTLightmap");
  AddImages(app, to);
  AddChoice(app, "-t,--type", to.is_half,
            {{"f", false},
             {"float", false},
             {"fp32", false},
             {"h", true},
             {"half", true},
             {"fp16", true}},
            "Of the images in memory");
  using enum Quality;
  AddChoice(app, "-q,--quality", to.quality,
            {{"default", kDefault},
             {"h", kHigh},
             {"high", kHigh},
             {"b", kBalanced},
             {"balanced", kBalanced},
             {"f", kFast},
             {"fast", kFast}},
            "Which network to take");
  app.add_option("-w,--weights", to.weights, "A .tza file")->type_name("FILE");
  AddDevice(app, to);
  app.add_option("-n", to.runs, "How often to run")->check(CLI::PositiveNumber.description(""));
  app.add_option("-v,--verbose", to.verbosity, "From 0 to 3");
  try {
    std::vector<std::string> words = Normalised(argc, app.ensure_utf8(argv));
    if (words.empty()) words = {"--help"};
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    cli::PrintText(app.help());
    return std::nullopt;
  }
  return to;
}

}  // namespace radeonml::oidn
