// Fails each allocation of the library's own code in turn.
#include <array>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <new>
#include <optional>
#include <thread>
#include <unordered_set>

#include "robustness/own_code.h"
#include "robustness/support.h"

namespace {

/// The blocks that the library has allocated since `Start`, and not freed.
class Ledger {
 public:
  /// From the `nth` allocation on, `count` of them fail.
  void Start(int64_t nth, int64_t count) {
    if (!code_) code_ = radeonml::testing::OwnCode(RML_SYMBOLS);
    const std::scoped_lock lock(mutex_);
    blocks_.clear();
    until_failure_ = nth;
    failures_left_ = count;
    has_failed_ = false;
  }
  void StopFailing() { failures_left_ = 0; }
  bool has_failed() const { return has_failed_; }
  size_t live() const { return blocks_.size(); }

  void* Allocate(size_t size, const void* caller) {
    if (!code_ || !code_->MayHaveCalled(caller)) return std::malloc(size);
    const std::scoped_lock lock(mutex_);
    if (--until_failure_ < 0 && failures_left_ > 0 && code_->HasCalled(caller)) {
      --failures_left_;
      has_failed_ = true;
      return nullptr;
    }
    void* block = std::malloc(size);
    blocks_.insert(block);
    return block;
  }
  void Free(void* block) {
    if (code_) {
      const std::scoped_lock lock(mutex_);
      blocks_.erase(block);
    }
    std::free(block);
  }

 private:
  template <typename T>
  struct Plain {
    using value_type = T;
    Plain() = default;
    template <typename Other>
    Plain(const Plain<Other>& /*other*/) {}
    T* allocate(size_t count) { return static_cast<T*>(std::malloc(count * sizeof(T))); }
    void deallocate(T* items, size_t /*count*/) { std::free(static_cast<void*>(items)); }
    bool operator==(const Plain&) const = default;
  };

  std::mutex mutex_;
  std::unordered_set<void*, std::hash<void*>, std::equal_to<>, Plain<void*>> blocks_;
  std::optional<radeonml::testing::OwnCode> code_;
  int64_t until_failure_ = 0;
  int64_t failures_left_ = 0;
  bool has_failed_ = false;
};

/// It is never destroyed, since blocks are freed until the process ends.
Ledger& TheLedger() {
  alignas(Ledger) static std::array<std::byte, sizeof(Ledger)> storage;
  static Ledger& ledger = *new (storage.data()) Ledger;
  return ledger;
}

void* OrThrow(void* block) { return block != nullptr ? block : throw std::bad_alloc(); }

}  // namespace

void* operator new(size_t size) {
  return OrThrow(TheLedger().Allocate(size, __builtin_return_address(0)));
}
void* operator new[](size_t size) {
  return OrThrow(TheLedger().Allocate(size, __builtin_return_address(0)));
}
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return TheLedger().Allocate(size, __builtin_return_address(0));
}
void* operator new[](size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return TheLedger().Allocate(size, __builtin_return_address(0));
}
void operator delete(void* block) noexcept { TheLedger().Free(block); }
void operator delete[](void* block) noexcept { TheLedger().Free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { TheLedger().Free(block); }
void operator delete[](void* block, size_t /*size*/) noexcept { TheLedger().Free(block); }

namespace radeonml::testing {
namespace {

/// With one allocation failing, and then with all after it too. A thread of its own for each try
/// takes the last error with it, so that nothing at all may be left.
template <typename Action>
void FailEachInTurn(rml_status unhindered, const Action& action, int64_t stride = 1) {
  Ledger& ledger = TheLedger();
  REQUIRE(StatusOf(action) == unhindered);  // Makes what lasts for the life of the process.
  for (const int64_t count : {int64_t{1}, INT64_MAX}) {
    int64_t nth = 0;
    for (;; nth += stride) {
      CAPTURE(nth);
      rml_status status = RML_OK;
      std::string message;
      ledger.Start(nth, count);
      std::jthread([&] {
        status = StatusOf(action);
        message = rmlGetLastError();
      }).join();
      ledger.StopFailing();
      CAPTURE(message);
      REQUIRE(ledger.live() == 0);
      // A sort, for one, makes do without.
      REQUIRE((status == unhindered || (ledger.has_failed() && status == RML_ERROR_OUT_OF_MEMORY)));
      if (!ledger.has_failed()) break;
    }
    MESSAGE(nth, " allocations");
    CHECK(nth > 0);
  }
}

TEST_CASE("a context is made or refused whole") {
  FailEachInTurn(RML_OK, [] { NewContext(); });
}

TEST_CASE("a load and a run give a status, leak nothing, and leave the context sound") {
  const ContextHandle context = NewContext();
  FailEachInTurn(
      RML_OK, [&] { LoadAndRun(context); }, std::getenv("EVERY_ALLOCATION") != nullptr ? 1 : 23);
  CHECK(LiveBytes(context) == 0);
  LoadAndRun(context);
}

TEST_CASE("so do submitted runs with a state") {
  FailEachInTurn(RML_OK, [] { SubmitWithState(NewContext()); }, 97);
}

TEST_CASE("so does compiling, and the model whose run failed then runs") {
  const std::string bytes = SerializeSyntax("(float[N] x) => (y) { y = Neg(x) }");
  const ContextHandle context = NewContext();
  const ModelHandle model = Load(context, bytes);
  Bind(context, model, {1, 2});
  // The plan is kept once it is whole, so the second round starts with the compiler.
  const auto plan = [&] {
    rml_tensor_info info{};
    return rmlGetModelOutputInfo(model, nullptr, &info);
  };
  const auto run = [&] { return rmlInfer(model); };
  for (const auto& call : {std::function<rml_status()>(plan), {run}}) {
    int64_t nth = 0;
    for (rml_status status = RML_ERROR_OUT_OF_MEMORY; status != RML_OK; ++nth) {
      REQUIRE(status == RML_ERROR_OUT_OF_MEMORY);
      TheLedger().Start(nth, 1);
      status = call();
      TheLedger().StopFailing();
    }
    MESSAGE(nth, " allocations");
    CHECK(nth > 10);
  }
  CHECK(Infer(model) == Floats{-1, -2});
}

TEST_CASE("so do reading a TensorFlow graph, building a graph, and connecting the two") {
  const std::string text = R"(
      node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
      node { name: "axis" op: "Const" attr { key: "value" value { tensor { dtype: DT_INT32 } } } }
      node { name: "y" op: "Sum" input: ["x", "axis"] })";
  FailEachInTurn(RML_OK, [&] {
    const auto tail = GraphHandle::From(rmlLoadGraphFromBuffer, text.size(), text.data(),
                                        RML_GRAPH_FORMAT_TF_TXT);
    const auto head = GraphHandle::From(rmlCreateGraph);
    const rml_op_desc input{.op_type = RML_OP_PLACEHOLDER,
                            .op_name = "x",
                            .placeholder = {{RML_DTYPE_FLOAT32, RML_LAYOUT_C}}};
    const rml_op_desc root{.op_type = RML_OP_RSQRT,
                           .op_name = "y",
                           .rsqrt = {Get<rml_op>(rmlCreateOperation, head, &input)}};
    Get<rml_op>(rmlCreateOperation, head, &root);
    const char* only = nullptr;
    GraphHandle::From(rmlConnectGraphs, head, tail, size_t{1}, &only, &only);
  });
}

TEST_CASE("so does the report of a faulty file") {
  FailEachInTurn(RML_ERROR_BAD_MODEL, [] {
    rml_report report = nullptr;
    const rml_status status =
        rmlLoadGraphFromFileEx(RML_SOURCE_DIR "/tests/cases/invalid/fault_in_loop_body/model.onnx",
                               nullptr, nullptr, &report);
    rmlReleaseReport(report);
    Check(status);
  });
}

}  // namespace
}  // namespace radeonml::testing
