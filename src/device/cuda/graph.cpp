#include "device/cuda/graph.h"

#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "device/cuda/kernel.h"

namespace radeonml::device::cuda {
namespace {

/// Builds a graph in stages. The nodes of one may run together, after all those of the last.
class Builder {
 public:
  Builder(const Services& services, bool programmatic_launch)
      : context_(services.context),
        programmatic_launch_(programmatic_launch),
        graph_(context_.Create("create a graph", &Driver::GraphDestroy, &Driver::GraphCreate, 0U)) {
  }

  void StartStage() {
    if (stage_.empty()) return;
    before_ = std::exchange(stage_, {});
    follows_kernels_ = true;
  }

  void AddKernel(const CudaKernel& kernel, const Command& command) {
    Parameter parameter(command.arguments);
    const CUDA_KERNEL_NODE_PARAMS node{.func = kernel.function(),
                                       .gridDimX = command.workgroups,
                                       .gridDimY = 1,
                                       .gridDimZ = 1,
                                       .blockDimX = kernel.threads(),
                                       .blockDimY = 1,
                                       .blockDimZ = 1,
                                       .sharedMemBytes = kernel.shared_bytes(),
                                       .kernelParams = parameter.list()};
    // Two wide stages meet in one empty node, and not in an edge for each pair.
    if (before_.size() > 1 && !stage_.empty()) {
      Follow(AddNode(&Driver::GraphAddEmptyNode, before_));
    }
    if (!programmatic_launch_ || !follows_kernels_) {
      stage_.push_back(AddNode(&Driver::GraphAddKernelNode, before_, &node));
      return;
    }
    stage_.push_back(AddNode(&Driver::GraphAddKernelNode, {}, &node));
    const CUgraphEdgeData early{.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    for (const CUgraphNode& earlier : before_) {
      context_.Call("add to a graph", &Driver::GraphAddDependencies, graph_.get(), &earlier,
                    &stage_.back(), &early, size_t{1});
    }
  }

  /// Records the event in a stage of its own.
  void AddClock(const Event& clock) {
    StartStage();
    Follow(AddNode(&Driver::GraphAddEventRecordNode, before_, clock.get()));
  }

  Graph Instantiate() const {
    return context_.Create("instantiate a graph", &Driver::GraphExecDestroy,
                           &Driver::GraphInstantiateWithFlags, graph_.get(), 0ULL);
  }

 private:
  template <typename Function, typename... Arguments>
  CUgraphNode AddNode(Function Driver::* add, std::span<const CUgraphNode> after,
                      Arguments... arguments) {
    CUgraphNode node = nullptr;
    context_.Call("add to a graph", add, &node, graph_.get(),
                  after.empty() ? nullptr : after.data(), after.size(), arguments...);
    return node;
  }

  /// Puts what comes next after a node that is no kernel.
  void Follow(CUgraphNode node) {
    before_ = {node};
    follows_kernels_ = false;
  }

  const Context& context_;
  bool programmatic_launch_;
  bool follows_kernels_ = false;
  Owned<CUgraph> graph_;
  std::vector<CUgraphNode> before_;
  std::vector<CUgraphNode> stage_;
};

Graph Build(const Services& services, std::span<const Command> commands,
            std::span<const Event> clocks, bool programmatic_launch) {
  Builder builder(services, programmatic_launch);
  if (!clocks.empty()) builder.AddClock(clocks.front());
  for (size_t i = 0; i < commands.size(); ++i) {
    const Command& command = commands[i];
    const auto& kernel = KernelOf<CudaKernel>(command, services);
    if (command.waits) builder.StartStage();
    if (command.workgroups > 0) builder.AddKernel(kernel, command);
    if (!clocks.empty()) builder.AddClock(clocks[i + 1]);
  }
  Graph executable = builder.Instantiate();
  // Otherwise the first run would allocate.
  services.context.Call("upload a graph", &Driver::GraphUpload, executable.get(),
                        services.stream.get());
  return executable;
}

}  // namespace

Graph BuildGraph(Services& services, std::span<const Command> commands,
                 std::span<const Event> clocks) {
  const bool programmatic_launch = services.programmatic_launch;
  try {
    return Build(services, commands, clocks, programmatic_launch);
  } catch (const Error& refusal) {
    // Plain edges would not help with a lost device or a lack of memory.
    if (!programmatic_launch || refusal.status() != Status::kInternal) throw;
    Graph plain = Build(services, commands, clocks, false);
    if (services.programmatic_launch.exchange(false)) {
      Warn(fmt::format("the driver refused programmatic launch, so graphs use plain edges: {}",
                       refusal.what()));
    }
    return plain;
  }
}

}  // namespace radeonml::device::cuda
