// Values that travel in carriers, and what the executor keeps from run to run.
#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "session/harness.h"
#include "session/string_store.h"

namespace radeonml::session {
namespace {

using Strings = std::vector<std::string>;

Strings StringsOf(const HostTensor& tensor) {
  return {tensor.strings().begin(), tensor.strings().end()};
}

TEST_CASE("elements narrower than a byte come and go packed, and a new size compiles nothing") {
  Harness model("(int4[N] x) => (wide, back) { wide = Cast<to=6>(x)  back = Cast<to=22>(wide) }",
                {}, SharedDevice(), 21);
  const auto run = [&](int64_t count, const Dims& bytes) {
    const HostTensor packed = HostTensor::FromInts(DType::kUInt8, {std::ssize(bytes)}, bytes);
    const std::vector<HostTensor> results =
        model.Run({HostTensor(DType::kInt4, {count}, packed.bytes(), nullptr)});
    CHECK(std::ranges::equal(results[1].bytes(), packed.bytes()));
    return results[0].ToInts();
  };
  CHECK(run(5, {0x87, 0x1F, 0x0E}) == Dims{7, -8, -1, 1, -2});
  const uint64_t compilations = model.counters().compilations;
  CHECK(run(8, {0x10, 0x32, 0x54, 0x76}) == Dims{0, 1, 2, 3, 4, 5, 6, 7});
  CHECK(model.counters().compilations == compilations);
  CHECK(run(0, {}).empty());
}

TEST_CASE("other strings of the same shape are moved by the same plan") {
  Harness model("(string[N] x, int64[M] i) => (y) { y = Gather(x, i) }");
  CHECK(StringsOf(model.Run({{{3}, Strings{"a", "", "c"}}, Ints({2}, {2, 1})})[0]) ==
        Strings{"c", ""});
  const uint64_t compilations = model.counters().compilations;
  CHECK(StringsOf(model.Run({{{3}, Strings{"x", "c", "z"}}, Ints({2}, {0, 1})})[0]) ==
        Strings{"x", "c"});
  CHECK(model.counters().compilations == compilations);
}

TEST_CASE("the table of strings is emptied once it has outgrown the first run's") {
  const std::shared_ptr<device::Device> device = SharedDevice();
  StringStore store(*device);
  constexpr size_t kMiB = size_t{1} << 20U;
  CHECK_FALSE(store.StartRun());
  store.table().Number(std::string(10 * kMiB, 'a'));
  CHECK_FALSE(store.StartRun());
  store.table().Number(std::string(9 * kMiB, 'b'));
  CHECK_FALSE(store.StartRun());
  store.table().Number(std::string(2 * kMiB, 'c'));
  CHECK(store.StartRun());
  CHECK(store.table().bytes() < 1000);
}

TEST_CASE("plans that hold the numbers of strings do not outlive their table") {
  Harness model(R"((string[2] x) => (y) <string[1] end = {"!"}> { y = StringConcat(x, end) })", {},
                SharedDevice(), 20);
  uint64_t compilations = 0;
  for (int run = 0; run < 40; ++run) {
    // The table is full every few runs, and then other strings get the same numbers.
    const std::string text = std::to_string(run) + std::string(size_t{1} << 19U, '.');
    const bool is_right =
        StringsOf(model.Run({{{2}, Strings{text, "b"}}})[0]) == Strings{text + "!", "b!"};
    REQUIRE(is_right);
    if (run == 0) compilations = model.counters().compilations;
  }
  CHECK(model.counters().compilations == compilations);
}

TEST_CASE("each run has a number of its own, and records nothing for it") {
  Harness model("() => (y) { y = RandomUniform<shape=[64]>() }");
  const std::vector<double> first = model.Run({})[0].ToFloats();
  const uint64_t recordings = model.counters().recordings;
  CHECK(model.Run({})[0].ToFloats() != first);
  CHECK(model.counters().recordings == recordings);
}

TEST_CASE("a long loop on data keeps no more memory than a shorter one, and its start is cached") {
  Harness model(
      R"((float[2] x, float limit) => (y, last) <bool go = {1}, float one = {1}, int64 end = {-1}> {
    none = SequenceEmpty()
    y, seen = Loop<body = step (int64 i, bool c, float[2] v, seq(float[2]) s)
                           => (bool more, float[2] next, seq(float[2]) longer) {
      next = Add(v, one)  top = ReduceMax<keepdims=0>(next)  more = Less(top, limit)
      kept = Neg(next)  longer = SequenceInsert(s, kept)
    }>(, go, x, none)
    last = SequenceAt(seen, end) })");
  // An input that moved would make every segment record again.
  const std::vector inputs = {model.Upload(Floats({2}, {0, -1})), model.Upload(Floats({}, {0}))};
  const auto run = [&](double steps) {
    inputs[1].buffer->Write(0, Floats({}, {steps}).bytes());
    const std::vector<HostTensor> results = model.RunOn(inputs);
    CHECK(results[0].ToFloats() == std::vector{steps, steps - 1});
    CHECK(results[1].ToFloats() == std::vector{-steps, 1 - steps});
  };
  const device::Counters& counters = model.counters();
  run(600);
  const uint64_t bytes = counters.live_bytes;
  run(1200);
  CHECK(counters.live_bytes == bytes);
  CHECK_FALSE(model.Summary().complete);
  const uint64_t recordings = counters.recordings;
  run(100);
  CHECK(counters.recordings < recordings + 10);
}

}  // namespace
}  // namespace radeonml::session
