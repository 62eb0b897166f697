// The command line of `rml`.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <climits>
#include <cmath>
#include <functional>
#include <map>
#include <regex>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "base/escape.h"
#include "base/system/system.h"
#include "base/system/writing.h"
#include "cli/commands.h"
#include "cli/output.h"

namespace radeonml::cli {
namespace {

std::string SelectorError(std::string_view text) {
  const size_t colon = text.find(':');
  const std::string_view backend = text.substr(0, colon);
  const std::string_view index = colon == std::string_view::npos ? "0" : text.substr(colon + 1);
  const bool is_number =
      !index.empty() && index.find_first_not_of("0123456789") == std::string_view::npos;
  const bool valid = text == "auto" || text == "cpu" || text == "host" ||
                     ((backend == "vulkan" || backend == "cuda") && is_number);
  return valid ? "" : fmt::format("{} is not auto, vulkan[:N], cuda[:N], cpu or host", text);
}

/// Refuses an empty path, so that an unset shell variable is not taken for an omitted option.
std::string PathError(std::string_view text) { return text.empty() ? "the path is empty" : ""; }

/// A flag that sets a bit of one of the C interface's masks.
template <typename Mask>
CLI::Option* AddBit(CLI::App& sub, const std::string& name, Mask& mask, unsigned bit,
                    const std::string& help) {
  return sub.add_flag_callback(name, [&mask, bit] { mask |= bit; }, help);
}

/// An option whose words stand for values of one of the C interface's enumerations.
template <typename Enum>
CLI::Option* AddChoice(CLI::App& sub, const std::string& name, Enum& value,
                       const std::vector<std::pair<std::string, Enum>>& choices,
                       const std::string& help) {
  std::string words;
  for (const auto& [word, meaning] : choices) words += (words.empty() ? "" : "|") + word;
  const std::map<std::string, Enum> meanings(choices.begin(), choices.end());
  const auto take = [&value, meanings](const std::string& word) { value = meanings.at(word); };
  return sub.add_option_function<std::string>(name, take, help)
      ->type_name(words)
      ->check(CLI::IsMember(choices).description(""));
}

/// Prints the library's log, except for the error of a failed call, which the caller reports.
void PrintLog(rml_severity severity, const char* message, void* /*user_data*/) {
  if (severity == RML_SEVERITY_ERROR && std::string_view(message) == rmlGetLastError()) return;
  PrintVerbatim(fmt::format("RadeonML: {}\n", message), Stream::kError);
}

class CommandLine {
 public:
  CommandLine() {
    app_.require_subcommand(0, 1);
    app_.set_version_flag("--version", RML_VERSION);
    app_.footer(
        "Example:\n  rml run upscaler.onnx -i picture.npy -o out\n\n"
        "The exit status is 0 for success, 1 for a fault in a model, an input, an output or a "
        "device, and 2 for wrong usage.");
    app_.get_formatter()->enable_footer_formatting(false);
    app_.failure_message([](const CLI::App*, const CLI::Error& error) {
      return Escape(error.what()) + "\nRun with --help for more information.\n";
    });
    Add("devices", "List the devices, and why a back end is unavailable", "rml devices --json",
        [this] { return DevicesCommand(common_); });
    AddCheck();
    AddInfo();
    AddRun();
    AddTest();
    AddBench();
    AddExplain();
    AddFilter("denoise", "Denoise rendered images", "rml denoise noisy.exr -o clean.exr", denoise_);
    AddFilter("upscale", "Enlarge images", "rml upscale shot/*.exr -o large/shot.####.png",
              upscale_);
  }

  int Execute(int argc, char** argv) {
    try {
      return ParseAndRun(argc, argv);
    } catch (const StdoutError& error) {
      // A reader such as `head` closes the pipe on purpose, so that needs no message.
      if (error.code() != std::errc::broken_pipe) PrintError(error);
      return kExitFailure;
    }
  }

 private:
  int ParseAndRun(int argc, char** argv) {
    try {
      app_.parse(argc, app_.ensure_utf8(argv));
    } catch (const CLI::ParseError& error) {
      std::ostringstream text;
      const bool was_asked_for = app_.exit(error, text, text) == 0;
      PrintText(text.str(), was_asked_for ? Stream::kOut : Stream::kError);
      return was_asked_for ? kExitSuccess : kExitUsage;
    }
    if (!command_) {
      PrintText(app_.help(), Stream::kError);
      return kExitUsage;
    }
    try {
      return command_();
    } catch (const StdoutError&) {
      throw;
    } catch (const std::exception& error) {
      PrintError(error);
      if (common_.json) PrintJson({{"error", error.what()}});
      return dynamic_cast<const UsageError*>(&error) != nullptr ? kExitUsage : kExitFailure;
    }
  }

  CLI::App& Add(const std::string& name, const std::string& summary, const std::string& example,
                const std::function<int()>& command) {
    CLI::App& sub = *app_.add_subcommand(name, summary);
    sub.footer("Example:\n  " + example);
    sub.add_flag("--json", common_.json, "Print one JSON object");
    sub.callback([this, command] { command_ = command; });
    return sub;
  }

  void AddModel(CLI::App& sub) {
    sub.add_option("MODEL", common_.model, "An ONNX file")->required()->type_name("");
    sub.add_flag_callback(
        "--newer-opsets", [this] { common_.load_flags |= RML_LOAD_NEWER_OPSETS; },
        "Read the operators of an opset that is too new as their newest known versions");
  }

  void AddInPlace(CLI::App& sub) {
    sub.add_flag("--in-place", common_.in_place, "Let an output replace its input");
  }

  void AddDeviceOptions(CLI::App& sub) {
    sub.add_option("--device", common_.context.device,
                   "auto, vulkan[:N], cuda[:N], cpu or host; RML_DEVICE stands in for auto")
        ->type_name("DEVICE")
        ->check(SelectorError);
    sub.add_option(
           "--threads", common_.context.library.max_threads,
           "The most threads for the cpu device; 0, the default, is all that the process may use")
        ->type_name("N")
        ->check(CLI::Range(0, INT32_MAX).description(""));
    AddChoice(sub, "--schedule", common_.context.library.schedule,
              {{"auto", RML_SCHEDULE_AUTO},
               {"matrix", RML_SCHEDULE_MATRIX},
               {"tiled", RML_SCHEDULE_TILED},
               {"lanes", RML_SCHEDULE_LANES}},
              "How convolutions and matrix products run");
    sub.add_option_function<std::string>(
           "--precision",
           [this](const auto& name) {
             common_.context.library.flags = name == "fp16"   ? RML_CONTEXT_FLOAT16_OPERANDS
                                             : name == "tf32" ? RML_CONTEXT_TF32_OPERANDS
                                                              : RML_CONTEXT_FLOAT32_OPERANDS;
           },
           "fp16 and tf32 round the operands of float32 products; fp32 keeps even the filters in "
           "float32")
        ->type_name("fp32|tf32|fp16")
        ->check(CLI::IsMember({"fp32", "tf32", "fp16"}).description(""));
    sub.add_option("--tune", common_.context.tuning_seconds,
                   "Time other tiles for this long, and keep the best; 0 takes those kept before")
        ->type_name("SECONDS")
        ->check(CLI::Validator(CLI::NonNegativeNumber).description(""));
  }

  void AddShapes(CLI::App& sub) {
    const auto take = [this](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) {
        const std::optional<NamedShape> shape = ParseShape(text);
        if (!shape) throw CLI::ValidationError("--shape", text + " is not like NAME=1x3x64x64");
        common_.shapes.push_back(*shape);
      }
    };
    sub.add_option_function<std::vector<std::string>>("--shape", take, "The shape of an input")
        ->type_name("[NAME=]1x3x64x64");
  }

  void AddCheck() {
    CLI::App& sub = Add("check", "Print every fault of a model; it needs no device",
                        "rml check detector.onnx", [this] { return CheckCommand(common_); });
    AddModel(sub);
    sub.add_flag_callback(
        "--strict", [this] { common_.load_flags |= RML_LOAD_STRICT; }, "Make errors of warnings");
  }

  void AddInfo() {
    AddModel(Add("info", "Print a model's metadata, inputs and outputs", "rml info detector.onnx",
                 [this] { return InfoCommand(common_); }));
  }

  void AddRun() {
    CLI::App& sub = Add("run", "Run a model on input files, and write its outputs",
                        "rml run encoder.onnx -i tokens=tokens.npy -i mask=mask.npy -o out --npy",
                        [this] { return RunCommand(common_, run_); });
    AddModel(sub);
    sub.add_option("-i,--input", run_.inputs,
                   "A .pb, .npy or .npz file. Without NAME= each value feeds the input of its "
                   "name, or else the next one")
        ->type_name("[NAME=]FILE");
    CLI::Option_group& actions = *sub.add_option_group("What to do", "At least one of these");
    actions.require_option(1, 0);
    actions.add_option("-o,--output", run_.folder, "The folder for output_0.pb, output_1.pb, ...")
        ->type_name("DIR")
        ->check(PathError);
    actions.add_flag("--find-nan", run_.find_nan,
                     "Name the first node that makes a NaN, and the first that makes an infinity");
    actions
        .add_option("--compare", run_.compare,
                    "Name the first node that differs from another device; host is the interpreter")
        ->type_name("DEVICE")
        ->check(SelectorError);
    sub.add_flag("--npy", run_.npy, "Write .npy files");
    AddInPlace(sub);
    AddDeviceOptions(sub);
  }

  void AddTest() {
    CLI::App& sub = Add("test", "Run every case under some folders against its stored answers",
                        "rml test tests/cases/core --schedule tiled",
                        [this] { return TestCommand(common_, test_); });
    sub.add_option("DIR", test_.folders, "Folders with cases at any depth")
        ->required()
        ->type_name("");
    sub.add_option("--models", test_.models, "The folder of models that a data.json names")
        ->type_name("DIR");
    sub.add_option("--exclude", test_.exclude, "Case names or globs to skip, one a line")
        ->type_name("FILE")
        ->allow_extra_args(false);
    sub.add_option("--known-failures", test_.known_failures,
                   "Cases that must fail, one a line, like node/test_abs")
        ->type_name("FILE")
        ->allow_extra_args(false);
    const auto take_shard = [this](const std::string& text) {
      const std::optional<Shard> shard = ParseShard(text);
      if (!shard) throw CLI::ValidationError("--shard", text + " is not K/N, with K from 1 to N");
      test_.shard = *shard;
    };
    sub.add_option_function<std::string>("--shard", take_shard, "Run every Nth case, from the Kth")
        ->type_name("K/N");
    AddBit(sub, "--guard-bytes", common_.context.library.debug_flags, RML_DEBUG_GUARD_BYTES,
           "Fail a case whose kernels write outside a tensor");
    sub.add_flag("-v,--verbose", test_.verbose, "Print a line for every case");
    sub.add_flag("--json-lines", test_.json_lines,
                 "Print a line of JSON for the device, and then for each case as it ends")
        ->excludes("--json");
    AddDeviceOptions(sub);
  }

  void AddBench() {
    CLI::App& sub = Add("bench", "Time a model on made-up inputs",
                        "rml bench unet.onnx --shape color=1x3x256x256 --json",
                        [this] { return BenchCommand(common_, bench_); });
    AddModel(sub);
    AddShapes(sub);
    sub.add_option("--runs", bench_.runs, "How many runs to time, after the first")
        ->capture_default_str()
        ->check(CLI::Range(1, INT_MAX).description(""));
    sub.add_option("--max-seconds", bench_.max_seconds, "Time fewer runs if they take this long")
        ->check(CLI::PositiveNumber.description(""));
    sub.add_option("--seed", bench_.seed, "For the inputs")->capture_default_str();
    sub.add_flag("--profile", bench_.profile, "Also time each kernel, by the device's clock");
    sub.add_option("--trace", bench_.trace,
                   "Write one such run to this file, for Chrome or Perfetto")
        ->check(PathError);
    AddDeviceOptions(sub);
  }

  void AddExplain() {
    CLI::App& sub = Add("explain", "Show the plan: kernels, fused nodes, schedules and memory",
                        "rml explain unet.onnx --shape color=1x3x256x256 --source",
                        [this] { return ExplainCommand(common_, plan_flags_); });
    AddModel(sub);
    AddShapes(sub);
    AddBit(sub, "--ir", plan_flags_, RML_PLAN_IR, "Show what each step computes, in the IR");
    AddBit(sub, "--source", plan_flags_, RML_PLAN_SOURCE, "Show each kernel's source");
    AddBit(sub, "--disassembly", plan_flags_, RML_PLAN_DISASSEMBLY, "Show each kernel as compiled");
    AddBit(sub, "--statistics", plan_flags_, RML_PLAN_STATISTICS,
           "Show each kernel's registers and spills, as the driver reports them");
    AddDeviceOptions(sub);
  }

  static void AddDenoiserOptions(CLI::App& sub, FilterOptions& options) {
    AddChoice(sub, "--quality", options.quality,
              {{"fast", RML_QUALITY_FAST},
               {"balanced", RML_QUALITY_BALANCED},
               {"high", RML_QUALITY_HIGH}},
              "Which of the default networks to take; high by default");
    AddChoice(sub, "--content", options.content,
              {{"color", RML_CONTENT_COLOR},
               {"albedo", RML_CONTENT_ALBEDO},
               {"normal", RML_CONTENT_NORMAL},
               {"lightmap", RML_CONTENT_LIGHTMAP},
               {"directional", RML_CONTENT_DIRECTIONAL_LIGHTMAP}},
              "What the images hold; color by default");
    AddBit(sub, "--clean-guides", options.flags, RML_FILTER_CLEAN_GUIDES,
           "The guides have no noise");
    AddBit(sub, "--prefilter", options.flags, RML_FILTER_PREFILTER_GUIDES,
           "Denoise the guides first");
    AddBit(sub, "--denoise-alpha", options.flags, RML_FILTER_DENOISE_ALPHA, "Denoise alpha too");
  }

  static std::pair<CLI::Option*, CLI::Option*> AddGuide(CLI::App& sub, const std::string& name,
                                                        FilterOptions::Guide& guide) {
    return {sub.add_option("--" + name, guide.files,
                           "The " + name + " of each image in turn, or a name with ####")
                ->type_name("FILE")
                ->check(PathError)
                ->allow_extra_args(false),
            sub.add_option("--" + name + "-layer", guide.layer, "Its OpenEXR layer")
                ->type_name("NAME")};
  }

  static void AddTemporalOptions(CLI::App& sub, FilterOptions& options) {
    CLI::Option* temporal = AddBit(sub, "--temporal", options.flags, RML_FILTER_WINDOW,
                                   "Denoise each frame together with those before and after it")
                                ->excludes("--tile");
    const auto [motion, motion_layer] = AddGuide(sub, "motion", options.motion);
    const auto [depth, depth_layer] = AddGuide(sub, "depth", options.depth);
    const auto take_scale = [&options](const std::string& text) {
      const std::vector<std::string> parts = CLI::detail::split(text, ',');
      auto& [x, y] = options.motion_scale.emplace();
      using CLI::detail::lexical_cast;
      if (parts.size() == 2 && lexical_cast(parts[0], x) && lexical_cast(parts[1], y) &&
          std::isnormal(x) && std::isnormal(y))
        return;
      throw CLI::ValidationError("--motion-scale", text + " is not X,Y, with neither of them 0");
    };
    CLI::Option* scale =
        sub.add_option_function<std::string>(
               "--motion-scale", take_scale,
               "What turns the motion into pixels to the previous frame, x right and y down")
            ->type_name("X,Y");
    CLI::Option* window =
        sub.add_option("--window", options.window, "The frames to look at on each side")
            ->type_name("N")
            ->capture_default_str()
            ->check(CLI::Range(1, 64).description(""));
    for (CLI::Option* option : {motion, motion_layer, depth, depth_layer, scale, window})
      option->needs(temporal);
  }

  static void AddTileOptions(CLI::App& sub, FilterOptions& options) {
    CLI::Option* tile =
        sub.add_option("--tile", options.tile_size,
                       "Run any model in blended tiles of so many input pixels a side")
            ->type_name("N")
            ->check(CLI::Range(16, RML_IMAGE_MAX_SIDE).description(""));
    sub.add_option("--overlap", options.tile_overlap,
                   "The pixels that those share; by default a quarter of a side, up to 64")
        ->type_name("N")
        ->check(CLI::Range(0, RML_IMAGE_MAX_SIDE).description(""))
        ->needs(tile);
  }

  static void AddFrameRange(CLI::App& sub, FilterOptions& options) {
    const auto take = [&options](const std::string& text) {
      std::smatch match;
      if (!std::regex_match(text, match, std::regex(R"((\d{1,18})(?:-(\d{1,18}))?)")))
        throw CLI::ValidationError("--frames", text + " is not A-B, or one number");
      options.frames = {std::stoll(match[1]), std::stoll(match[match[2].matched ? 2 : 1])};
      if (options.frames->first > options.frames->second)
        throw CLI::ValidationError("--frames", text + " ends before it starts");
    };
    sub.add_option_function<std::string>("--frames", take,
                                         "Write only the frames with these numbers")
        ->type_name("A-B");
  }

  void AddFilter(const std::string& command, const std::string& summary, const std::string& example,
                 FilterOptions& options) {
    CLI::App& sub = Add(command, summary, example,
                        [this, &options] { return FilterCommand(common_, options); });
    sub.add_option("IMAGE", options.images,
                   "OpenEXR, TIFF, Radiance, PFM, PNG or JPEG files, or a name with ####")
        ->required()
        ->type_name("");
    sub.add_option("-o,--output", options.output,
                   "A file, a folder, or a name with #### for the frame's number")
        ->required()
        ->type_name("OUT")
        ->check(PathError);
    CLI::Option* model =
        sub.add_option("--model", common_.model, "An ONNX or TensorFlow network, or .tza weights")
            ->type_name("FILE")
            ->check(PathError);
    AddChoice(sub, "--transfer", options.transfer,
              {{"linear", RML_TRANSFER_LINEAR},
               {"srgb", RML_TRANSFER_SRGB},
               {"tone_map", RML_TRANSFER_TONE_MAP},
               {"pu", RML_TRANSFER_PU},
               {"log", RML_TRANSFER_LOG},
               {"signed", RML_TRANSFER_SIGNED}},
              "How that model takes colour, if its file does not say")
        ->needs(model);
    if (!options.enlarges) AddDenoiserOptions(sub, options);
    // As a vector's value, a pattern in brackets would be taken for a list.
    sub.add_option_function<std::string>(
           "--layer", [&options](const std::string& name) { options.layers.push_back(name); },
           "An OpenEXR layer to filter, or a pattern; may repeat")
        ->type_name("NAME")
        ->trigger_on_parse();
    AddGuide(sub, "albedo", options.albedo);
    AddGuide(sub, "normal", options.normal);
    AddFrameRange(sub, options);
    AddTileOptions(sub, options);
    if (options.enlarges) {
      sub.add_option("--scale", options.scale, "Any factor; by default the model's own")
          ->type_name("X")
          ->check(CLI::Range(0.001, double{RML_IMAGE_MAX_SIDE}).description(""));
    } else {
      AddTemporalOptions(sub, options);
    }
    CLI::Option* ldr = AddBit(sub, "--ldr", options.flags, RML_FILTER_LDR,
                              "Colours lie from 0 to 1, and unknown .tza weights are for such");
    sub.add_option("--exposure", options.exposure,
                   "What brings middle grey to 0.18; by default it is measured")
        ->check(CLI::PositiveNumber.description(""))
        ->excludes(ldr);
    sub.add_option("--max-memory", options.max_mebibytes,
                   "Run in tiles that take at most so many MiB on the device")
        ->type_name("MB")
        ->check(CLI::Range(0.01, 1e9).description(""));
    sub.add_option("--bits", options.bits,
                   "Of a PNG's or TIFF's channels; by default those of the input, or 8")
        ->type_name("8|16")
        ->check(CLI::IsMember({8, 16}).description(""));
    sub.add_flag("--skip-existing", options.skips_existing,
                 "Leave out frames whose output is there");
    AddInPlace(sub);
    AddDeviceOptions(sub);
  }

  CLI::App app_{"Runs, checks and times ONNX models, and denoises and upscales images.", "rml"};
  std::function<int()> command_;
  CommonOptions common_;
  RunOptions run_;
  TestOptions test_;
  BenchOptions bench_;
  uint64_t plan_flags_ = 0;
  FilterOptions denoise_;
  FilterOptions upscale_{.enlarges = true};
};

}  // namespace
}  // namespace radeonml::cli

// NOLINTNEXTLINE(bugprone-exception-escape): Execute catches whatever a user can cause.
int main(int argc, char** argv) {
  radeonml::system::UseUtf8Paths();
  radeonml::system::LetWritesFail();
  rmlSetLogCallback(radeonml::cli::PrintLog, nullptr);
  return radeonml::cli::CommandLine().Execute(argc, argv);
}
