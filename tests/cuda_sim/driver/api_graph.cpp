// Entry points: graphs.
#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#include "driver/driver.h"

using namespace cuda_sim;

namespace {

struct Graph : Object {
  static constexpr std::string_view kKind = "graph";
  std::vector<Node> nodes;
  std::map<CUgraphNode, size_t> numbers;
};

struct Executable : Object {
  static constexpr std::string_view kKind = "graph_exec";
  std::vector<Node> nodes;
  WorkPtr last_launch;
};

void AddNode(Driver& driver, CUgraphNode* handle, CUgraph graph_handle,
             const CUgraphNode* dependencies, size_t count, Node node) {
  auto& graph = driver.Find<Graph>(graph_handle, CUDA_ERROR_INVALID_VALUE);
  CUgraphNode& result = Deref(handle);
  for (CUgraphNode dependency : std::span(count == 0 ? nullptr : &Deref(dependencies), count)) {
    Require(graph.numbers.contains(dependency), CUDA_ERROR_INVALID_VALUE,
            "a dependency is not in the graph");
    node.after.push_back(graph.numbers[dependency]);
  }
  std::ranges::sort(node.after);
  Require(std::ranges::adjacent_find(node.after) == node.after.end(), CUDA_ERROR_INVALID_VALUE,
          "a dependency is given twice");
  result = static_cast<CUgraphNode>(Pointer(driver.NewHandle()));
  graph.numbers[result] = graph.nodes.size();
  graph.nodes.push_back(std::move(node));
}

// The latest work is done first, so two nodes with no path between them run in reverse order.
void LaunchGraph(Driver& driver, Executable& executable, Queue& queue) {
  Context& context = *executable.context;
  const WorkPtr start = context.Enqueue(queue);
  start->after.push_back(executable.last_launch);
  std::vector<WorkPtr> works;
  for (const Node& node : executable.nodes) {
    const auto work = std::make_shared<Work>(Work{&context, node.action, {start}});
    for (const size_t earlier : node.after) work->after.push_back(works[earlier]);
    if (node.event != nullptr) driver.Record(driver.Get<Event>(node.event), work);
    works.push_back(work);
  }
  executable.last_launch = context.Enqueue(queue);
  std::ranges::move(works, std::back_inserter(executable.last_launch->after));
}

}  // namespace

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return Guard(__func__, [&](Driver& driver) {
    CUgraph& result = Deref(graph);
    Require(flags == 0, CUDA_ERROR_INVALID_VALUE, "the flags are not 0");
    result = driver.Add<CUgraph>(std::make_shared<Graph>(), nullptr);
  });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode /*mode*/) {
  return Guard(__func__, [&](Driver& driver) {
    Require(driver.CaptureOf(stream) == nullptr, CUDA_ERROR_ILLEGAL_STATE, "a capture has begun");
    driver.Get<Stream>(stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED).capture.emplace();
  });
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  return Guard(__func__, [&](Driver& driver) {
    const Capture* capture = driver.CaptureOf(stream);
    Deref(status) = capture == nullptr   ? CU_STREAM_CAPTURE_STATUS_NONE
                    : capture->is_spoilt ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                         : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* handle) {
  return Guard(__func__, [&](Driver& driver) {
    std::optional<Capture> capture = std::exchange(driver.Get<Stream>(stream).capture, {});
    Require(capture.has_value(), CUDA_ERROR_ILLEGAL_STATE, "no capture has begun");
    Require(!capture->is_spoilt, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED,
            "a call spoilt the capture");
    const auto graph = std::make_shared<Graph>();
    graph->nodes = std::move(capture->nodes);
    Deref(handle) = driver.Add<CUgraph>(graph, nullptr);
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return Guard(__func__, [&](Driver& driver) {
    driver.Find<Graph>(graph, CUDA_ERROR_INVALID_VALUE);
    driver.Remove(graph);
  });
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS* request) {
  return Guard(__func__, [&](Driver& driver) {
    AddNode(driver, node, graph, dependencies, count, {driver.Prepare(Deref(request))});
  });
}

CUresult cuGraphAddEmptyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* dependencies,
                             size_t count) {
  return Guard(__func__,
               [&](Driver& driver) { AddNode(driver, node, graph, dependencies, count, {}); });
}

CUresult cuGraphAddEventRecordNode(CUgraphNode* node, CUgraph graph,
                                   const CUgraphNode* dependencies, size_t count, CUevent event) {
  return Guard(__func__, [&](Driver& driver) {
    driver.Get<Event>(event, CUDA_ERROR_INVALID_VALUE);
    AddNode(driver, node, graph, dependencies, count, {.event = event});
  });
}

CUresult cuGraphAddDependencies(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                const CUgraphEdgeData* edges, size_t count) {
  return Guard("cuGraphAddDependencies", [&](Driver& driver) {
    auto& graph = driver.Find<Graph>(handle, CUDA_ERROR_INVALID_VALUE);
    for (size_t i = 0; i < count; i++) {
      Require(graph.numbers.contains(from[i]) && graph.numbers.contains(to[i]),
              CUDA_ERROR_INVALID_VALUE, "a node is not in the graph");
      const size_t earlier = graph.numbers[from[i]];
      Node& node = graph.nodes[graph.numbers[to[i]]];
      Require(earlier < graph.numbers[to[i]], CUDA_ERROR_NOT_SUPPORTED,
              "an edge to an earlier node is not implemented");
      Require(std::ranges::count(node.after, earlier) == 0, CUDA_ERROR_INVALID_VALUE,
              "a dependency is given twice");
      if (edges != nullptr && edges[i].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC) {
        Require(Architecture() >= 90 && node.action && graph.nodes[earlier].action,
                CUDA_ERROR_INVALID_VALUE, "a programmatic edge needs two kernels, and sm_90");
      }
      node.after.insert(std::ranges::lower_bound(node.after, earlier), earlier);
    }
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* handle, CUgraph graph, unsigned long long flags) {
  return Guard(__func__, [&](Driver& driver) {
    Context& context = Driver::Current();
    CUgraphExec& result = Deref(handle);
    Require(flags == 0, CUDA_ERROR_NOT_SUPPORTED, "flags are not implemented");
    const auto executable = std::make_shared<Executable>();
    executable->nodes = driver.Find<Graph>(graph, CUDA_ERROR_INVALID_VALUE).nodes;
    result = driver.Add<CUgraphExec>(executable, &context);
  });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return Guard(__func__, [&](Driver& driver) {
    driver.Get<Executable>(executable, CUDA_ERROR_INVALID_VALUE);
    driver.Remove(executable);
  });
}

CUresult cuGraphUpload(CUgraphExec executable, CUstream stream) {
  return Guard(__func__, [&](Driver& driver) {
    driver.Get<Executable>(executable, CUDA_ERROR_INVALID_VALUE);
    driver.QueueOf(stream);
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  return Guard(__func__, [&](Driver& driver) {
    LaunchGraph(driver, driver.Get<Executable>(executable, CUDA_ERROR_INVALID_VALUE),
                driver.QueueOf(stream));
  });
}
