// The state behind the entry points, which are in api_*.cpp.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "driver/context.h"
#include "driver/failure.h"
#include "driver/fiber.h"
#include "driver/launch.h"
#include "driver/memory.h"

namespace cuda_sim {

/// What a handle names.
struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  std::string_view kind;
  Context* context = nullptr;  ///< Null for what belongs to none.
};

/// Of a graph.
struct Node {
  std::function<void()> action;
  CUevent event = nullptr;    ///< To record.
  std::vector<size_t> after;  ///< Earlier nodes, in ascending order.
};

struct Capture {
  std::vector<Node> nodes;
  bool is_spoilt = false;
};

struct Stream : Object {
  static constexpr std::string_view kKind = "stream";
  std::shared_ptr<Queue> queue;
  std::optional<Capture> capture;
};

struct Event : Object {
  static constexpr std::string_view kKind = "event";
  bool has_timing = true;
  WorkPtr work;  ///< Of the latest record.
  std::shared_ptr<Seconds> time;
};

class Driver {
 public:
  /// Contexts are never freed, so that a stale handle is recognised.
  std::list<Context> contexts{1};
  int primary_references = 0;
  Memory memory;
  Stacks stacks;
  Seconds clock{};  ///< Moves only while the device works.

  Context& primary() { return contexts.front(); }
  /// Throws unless a sound context is current.
  static Context& Current();
  /// Finishes its work, and frees what it owns.
  void Destroy(Context& context);

  /// Makes a handle that has never been used, or uses the one given.
  template <typename Handle, typename T>
  Handle Add(std::shared_ptr<T> object, Context* context, Address handle = 0) {
    object->kind = T::kKind;
    object->context = context;
    if (handle == 0) handle = NewHandle();
    objects_[handle] = std::move(object);
    return reinterpret_cast<Handle>(handle);
  }
  Address NewHandle() { return last_handle_ += 16; }

  /// The live object of any context that `handle` names.
  template <typename T>
  T& Find(const void* handle, CUresult otherwise = CUDA_ERROR_INVALID_HANDLE) {
    return static_cast<T&>(Find(handle, T::kKind, otherwise));
  }

  /// As `Find`, for an object of the current context.
  template <typename T>
  T& Get(const void* handle, CUresult otherwise = CUDA_ERROR_INVALID_HANDLE) {
    const Context& current = Current();
    T& object = Find<T>(handle, otherwise);
    Require(object.context == &current, CUDA_ERROR_INVALID_CONTEXT,
            "the object belongs to a context that is not current");
    return object;
  }

  void Remove(const void* handle) { objects_.erase(AddressOf(handle)); }
  int CountLive(std::string_view kind) const;

  /// Null unless the stream is being captured.
  Capture* CaptureOf(CUstream stream);
  /// For what no capture can take in: it spoils one, and throws.
  Queue& QueueOf(CUstream stream);
  /// Adds to a stream, or to its capture.
  void Enqueue(CUstream stream, Node node);
  /// Makes `work` the latest record of `event`.
  void Record(Event& event, const WorkPtr& work);
  /// The action that runs a kernel of the current context.
  std::function<void()> Prepare(const CUDA_KERNEL_NODE_PARAMS& request);

 private:
  Object& Find(const void* handle, std::string_view kind, CUresult otherwise);

  std::map<Address, std::shared_ptr<Object>> objects_;
  Address last_handle_ = 0x1000;
};

struct ThreadState {
  std::vector<Context*> contexts;  ///< The last is current.
  CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  std::string last_error;
};
/// Unlike a `thread_local` object, this lasts while static objects are destroyed.
ThreadState& ThisThread();

/// The compute capability, as in 80.
int Architecture();
size_t MemoryBytes();
/// The shared memory of a workgroup whose kernel has opted in to all of it.
size_t OptInSharedBytes();
int DriverVersion();
void RequireDevice(CUdevice device);

/// Runs an entry point under the one lock: counts it, fails it if a test asked for that, and turns
/// an exception into a result.
CUresult GuardBeforeInit(std::string_view name, const std::function<void()>& body);
/// Also requires that cuInit has succeeded.
CUresult Guard(std::string_view name, const std::function<void(Driver&)>& body);
void Initialise();

}  // namespace cuda_sim
