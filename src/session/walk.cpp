#include "session/walk.h"

#include <algorithm>
#include <utility>

#include "base/cancellation.h"
#include "compile/memory_limits.h"

namespace radeonml::session {
namespace {

constexpr size_t kUnlisted = SIZE_MAX;

}  // namespace

Digest Walker::Start(const Signature& signature, const compile::PlanOptions& options) {
  const Digest key = Digester()
                         .Add(SplitOffSizes(signature, symbols_))
                         .Add(options.in_order ? 1 : 0)
                         .Add(options.is_tuned ? 1 : 0)
                         .Finish();
  points_.assign(1, {key});
  return Digester().Add(key).Add(std::as_bytes(std::span(symbols_))).Finish();
}

void Walker::Walk(const Signature& signature, const compile::PlanOptions& options,
                  ops::StringTable& strings, std::function<void(Segment&)> load, Visitor& visitor) {
  ++walks_;
  visited_.clear();
  load_ = std::move(load);
  visitor_ = &visitor;
  is_over_ = false;
  Follow();
  while (!is_over_) Trace(model_, signature, options, strings, *this);
}

void Walker::Forget() {
  cache_ = {};
  visited_.clear();
}

bool Walker::Take(size_t position, const std::function<compile::Segment()>& plan) {
  if (position + 1 < points_.size()) return true;  // It has run already.
  ++context_.plans;
  const auto segment = std::make_shared<Segment>(plan(), model_);
  Expect(segment->Admits(symbols_), "a plan to hold for the sizes that it was made for");
  cache_.Insert(points_.back().key, segment, walks_);
  earliest_header_ = SIZE_MAX;
  Expect(Enter(segment), "a plan's kernels to hold for the sizes that it was made for");
  Follow();
  // The trace waits at the next point, and cannot go on from there if a jump has led back past it.
  return !is_over_ && earliest_header_ >= (segment->jump ? segment->jump->header : position + 1);
}

void Walker::Follow() {
  while (!is_over_) {
    const std::shared_ptr<Segment> segment = cache_.Find(points_.back().key, symbols_);
    if (!segment) return;
    Enter(segment);
  }
}

bool Walker::Enter(const std::shared_ptr<Segment>& segment) {
  ThrowIfCancelled();
  CheckTotalSize(segment->plan, segment->program->executable, segment->instance(),
                 context_.memory_bytes());
  if (std::exchange(segment->last_walk, walks_) != walks_) segment->visit = kUnlisted;
  if (load_ && !segment->program->is_loaded) {
    load_(*segment);
    if (!segment->Admits(symbols_)) return false;
  }
  if (segment->visit == kUnlisted && visited_.size() < kMostListed) {
    segment->visit = visited_.size();
    visited_.push_back({segment});
  }
  const size_t times = segment->visit == kUnlisted ? 0 : ++visited_[segment->visit].times;

  std::optional<HostTensor> value;
  is_over_ = !visitor_->Visit(*segment, symbols_, times, value) || segment->is_last();
  if (is_over_) return true;
  if (segment->jump) {
    Jump(*segment);
  } else if (segment->call) {
    points_.push_back({{segment->id}});
  } else if (segment->read->is_symbolic) {
    for (int64_t i = 0; i < value->count(); ++i) symbols_.push_back(value->At(i));
    points_.push_back({{segment->id}});
  } else {
    points_.push_back({Digester().Add(segment->id).Add(value->ContentDigest()).Finish(), value});
  }
  return true;
}

void Walker::Jump(const Segment& segment) {
  const compile::Segment::Jump& jump = *segment.jump;
  points_.resize(jump.header + 1, {{segment.id}});
  earliest_header_ = std::min(earliest_header_, jump.header);
  symbols_.resize(jump.first_symbol);
  for (const executable::Formula value :
       std::span(segment.program->executable.exports).last(jump.symbol_count)) {
    symbols_.push_back(segment.instance()[value]);
  }
}

}  // namespace radeonml::session
