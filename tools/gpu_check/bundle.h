// The unpacked archive, as pack.py describes it in contents.json.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/dims.h"
#include "cli/output.h"

namespace radeonml::gpu_check {

/// Cases that run with the same options.
struct Suite {
  std::string part;  ///< "matrix" or "cases".
  std::string name;
  std::vector<std::filesystem::path> folders;
  std::vector<std::string> options;  ///< For `rml test`.
  std::string schedule;              ///< If set, every GEMM of every case must use it.
};

/// A network at one size.
struct Workload {
  std::string name;
  std::string network;
  Dims shape;
  bool is_small = false;      ///< One for software devices.
  uint64_t memory_bytes = 0;  ///< That the device needs. 0 for a size that any device runs.
  bool is_built_in = false;   ///< A filter's model, which is timed in frames and has its weights.
  std::string input;          ///< The one that has `shape`. Any others follow it.
};

/// A filter at one size.
struct Frame {
  std::string name;
  std::string filter;             ///< "denoiser" or "upscaler".
  std::filesystem::path weights;  ///< A .tza file, or empty for the default model.
  uint32_t width = 0;             ///< Of the output.
  uint32_t height = 0;
  bool is_small = false;
  uint64_t memory_bytes = 0;
};

/// One that passes if it exits with 0.
struct Program {
  std::string name;
  std::string backend;
  std::vector<std::string> arguments;  ///< Its path is first.
  bool needs_both_back_ends = false;
};

/// The files that run a workload.
struct WorkloadFiles {
  std::filesystem::path model;
  std::filesystem::path weights;
  std::filesystem::path layers;
  std::filesystem::path answer;   ///< ONNX Runtime's. It does not exist for the large sizes.
  std::filesystem::path pytorch;  ///< Where PyTorch leaves its output, if there is no answer.
};

class Bundle {
 public:
  /// What it makes goes into `scratch`, so the archive's folder may be read-only.
  Bundle(const std::filesystem::path& root, std::filesystem::path scratch);

  const std::filesystem::path& root() const { return root_; }
  const std::filesystem::path& scratch() const { return scratch_; }
  std::filesystem::path programs() const { return root_ / "bin"; }
  std::string commit() const { return contents_.at("commit"); }

  /// The options that give `rml test` the lists of excluded and failing cases.
  std::vector<std::string> ListOptions() const;
  std::vector<Suite> Suites() const;
  std::vector<Program> InteropPrograms() const;
  /// The most valuable first.
  std::vector<Workload> Workloads() const;
  std::vector<Frame> Frames() const;
  /// The folder of the programs of each build that was packed as a variant, by its name.
  std::map<std::string, std::filesystem::path> KeptBuilds() const;

  /// These two fill a file from the seed when it is first asked for. One thread may call them.
  WorkloadFiles Files(const Workload& workload) const;
  std::filesystem::path Input(const Workload& workload) const;

 private:
  std::filesystem::path root_;
  std::filesystem::path scratch_;
  cli::Json contents_;
};

}  // namespace radeonml::gpu_check
