#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "oidn/engine.h"
#include "oidn/image.h"

namespace radeonml::oidn {

using FilterHandle = cli::Owner<rml_filter, rmlReleaseFilter>;

/// One execution of a filter. It holds all that it needs, so the filter may change meanwhile.
class Job {
 public:
  /// What a filter was committed with.
  struct Work {
    std::shared_ptr<const FilterHandle> denoiser;
    Image main;  ///< The colour, or the guide that is denoised alone.
    std::optional<Image> albedo;
    std::optional<Image> normal;
    Image output;
    float exposure = 0;
  };
  struct Progress {
    ProgressFunction function = nullptr;
    void* user = nullptr;
  };

  Job(Engine& engine, Work work, const Progress& progress);

  void Run() const;
  /// Whether it needs nothing of the host, which reports progress and holds tiles that would
  /// overwrite an input.
  bool CanBeSubmitted() const;
  /// The caller releases the run.
  rml_run Submit() const;

 private:
  rml_frame Frame() const;

  Work work_;
  Progress progress_;
  std::vector<cli::TensorHandle> tensors_;
};

}  // namespace radeonml::oidn
