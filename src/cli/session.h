#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cli/feeds.h"
#include "cli/handles.h"
#include "cli/output.h"
#include "cli/values.h"

namespace radeonml::cli {

struct ContextOptions {
  std::string device = "auto";
  rml_context_options library{.struct_size = sizeof library};  ///< Its `device` is ignored.
  std::optional<double> tuning_seconds;
};

ContextHandle OpenContext(const ContextOptions& options);
/// `flags` are any of RML_LOAD_*.
GraphHandle LoadGraph(const std::filesystem::path& path, uint64_t flags);

/// A loaded model that takes and gives host values.
class Session {
 public:
  Session(rml_context context, const std::filesystem::path& path, uint64_t load_flags = 0);
  Session(rml_context context, ModelHandle model);

  rml_model model() const { return model_; }
  /// The inputs that have no initializer.
  const std::vector<std::string>& input_names() const { return input_names_; }
  const std::vector<std::string>& output_names() const { return output_names_; }

  /// These reflect the sizes set so far. Their arrays are valid until an input's shape changes.
  rml_value_info InputType(const std::string& name) const;
  rml_value_info OutputType(const std::string& name) const;

  void Bind(const std::string& name, const HostValue& value);
  /// Replaces all bindings. A value feeds the input named with its file, else the input with the
  /// value's stored name, else the next unnamed one. Every input that is not optional needs one.
  void BindFiles(std::span<const InputFile> files);

  void Infer() { Check(rmlInfer(model_)); }
  HostValue Output(const std::string& name) const;
  std::vector<TensorHandle> InferProbes(std::span<const size_t> indices);
  /// As `rmlDescribeModelPlan` gives it.
  Json Plan(uint64_t flags = 0) const;

 private:
  bool HasInput(const std::string& name) const;

  rml_context context_;
  ModelHandle model_;
  std::vector<std::string> input_names_;
  std::vector<std::string> output_names_;
  std::set<std::string> bound_;
};

}  // namespace radeonml::cli
