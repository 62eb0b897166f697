#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "ort/memory.h"

namespace radeonml::ort {

/// A group of nodes as one model, which ONNX Runtime runs as one node.
class Kernel : public OrtNodeComputeInfo {
 public:
  Kernel(std::shared_ptr<Memory> memory, Context context, rml_graph graph, Ort::ConstNode fused);

 private:
  /// An input or an output of both the model and the fused node.
  struct Port {
    std::string name;
    size_t position = 0;
    /// For an input in host memory, as the result of another provider's node may be.
    Tensor staged;
    std::vector<int64_t> staged_dims;
  };

  void Run(Ort::KernelContext& call);
  Tensor Input(Port& port, Ort::ConstValue value) const;
  /// Returns false if the run has to make the output, because data decides its shape, or it goes to
  /// the host.
  bool BindOutput(const Port& port, Ort::KernelContext& call) const;
  void TakeOutput(const Port& port, Ort::KernelContext& call) const;

  std::shared_ptr<Memory> memory_;
  Context context_;
  cli::ModelHandle model_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  std::mutex mutex_;  ///< Keeps one run's bindings together.
};

}  // namespace radeonml::ort
