// NonMaxSuppression. Each class of each image is a *line*, and its *candidates* are the boxes that
// score above the threshold. One pass over the scores finds those, and the host reads how many the
// fullest line has. All later work is sized by that number.
//
// The candidates are sorted by score. All lines are then worked through together, in tiles whose
// overlaps fit in memory. Most models need one tile, and one more host read: the size of the
// result.

#include <algorithm>
#include <array>
#include <ranges>

#include "ops/algorithms/bitmap.h"
#include "ops/algorithms/greedy.h"
#include "ops/algorithms/packed_sort.h"
#include "ops/algorithms/scan.h"
#include "ops/algorithms/search.h"
#include "ops/common.h"
#include "ops/maths.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

/// The pairs of boxes in a tile, over all lines. They take 8 MiB.
constexpr int64_t kMostPairs = 1 << 26;
/// The width of a tile of one line.
constexpr int64_t kMostWords = 256;
/// Fewer candidates than this on a line would need kernels and plans of their own.
constexpr int64_t kShortestLine = 128;

// What the host reads in place of a size.
constexpr int64_t kUnsettled = -1;
constexpr int64_t kUnfinished = -2;
constexpr int64_t kBadThreshold = -3;

Expr IouThreshold(const Node& node) {
  return node.HasInput(3) ? node.ScalarInput(3) : Literal(DType::kFloat32, 0);
}

/// Has the host read `status`, an int64. The same read checks the IoU threshold.
Size ReadStatus(const Node& node, const Expr& status) {
  const Expr threshold = IouThreshold(node);
  const Tensor checked = Map({}, [&](const Index&) {
    return Select(threshold >= 0 && threshold <= 1, status, kBadThreshold);
  });
  Size read(node.HostValues(checked).front());
  node.Require(read != kBadThreshold, "iou_threshold must be from 0 to 1");
  return read;
}

/// Every box of each line as a packed key, and then padding.
Tensor AllBoxes(const Tensor& scores) {
  const Size& length = scores.Dim(1);
  return Map({scores.Dim(0), Size::Opaque(Max(length, kShortestLine))}, [&](const Index& at) {
    return If(at[1] < length, Packed(scores[at], at[1], Direction::kDescending), Padding());
  });
}

/// The same of those that score above the threshold. It is empty if no line has any.
Tensor BoxesAboveThreshold(const Node& node, const Tensor& scores) {
  const Size& lines = scores.Dim(0);
  const Size& length = scores.Dim(1);
  const Size words = Size::Opaque(Max(CeilDiv(length, kWordBits), 2));
  // Neighbouring boxes go to neighbouring words, so that the loads coalesce.
  const auto box_at = [&](const Expr& word, const Expr& bit) { return bit * words + word; };
  const Tensor passes = Map({lines, words}, [&](const Index& at) {
    return WordOf(kWordBits, [&](const Expr& bit) {
      const Expr box = box_at(at[1], bit);
      return box < length && scores[{at[0], Min(box, length - 1)}] > node.ScalarInput(4);
    });
  });
  const CountedBitmap bitmap = {
      passes, Scanned(Op::kAdd, Elementwise(passes, PopCount), 1, /*exclusive=*/false)};

  const Values kept = {bitmap.words, bitmap.seen};
  const Keeping keeping = node.Keep(kept);
  const Expr most = Reduce(Op::kMax, {lines}, [&](const Index& at) { return bitmap.Count(at[0]); });
  const Size longest =
      ReadStatus(node, Cast(Select(most > 0, Max(most, kShortestLine), 0), DType::kInt64));

  // The search is a map of its own, so that whatever computes the scores can fuse with their load.
  const Tensor boxes = Map({lines, longest}, [&](const Index& at) {
    const Expr rank = Cast(at[1], DType::kInt32);
    const Expr place = bitmap.Position(at[0], rank);
    return If(rank < bitmap.Count(at[0]), box_at(place / kWordBits, place % kWordBits), -1);
  });
  return Map(boxes.shape(), [&](const Index& at) {
    const Expr box = boxes[at];
    return If(box >= 0, Packed(OnLine(scores, at, 1, box), box, Direction::kDescending), Padding());
  });
}

/// The lower edge on each of two axes, and then the upper one.
using Box = std::array<Expr, 4>;

Box BoxOf(const std::function<Expr(const Expr& side)>& edge) {
  Box box;
  for (int side = 0; side < 4; ++side) box[side] = edge(IndexLiteral(side));
  return box;
}

class Suppression {
 public:
  Suppression(const Node& node, const Tensor& candidates)
      : node_(node),
        classes_(node.Input(1).shape().Slice(0, 2)),
        lines_(classes_.Count()),
        length_(node.Input(1).Dim(2)),
        threshold_(IouThreshold(node)),
        sorted_(SortedPacked(Stored(candidates), 1, candidates.Dim(1))),
        selected_(FromElements(DType::kInt32, {lines_, 0}, {})),
        counts_(Zeros(DType::kInt32, {lines_})) {}

  Tensor Run() {
    const int64_t widest = WidestTile();
    for (Size start = 0;;) {
      // A width of one word would be specialised, and so compile kernels of its own.
      const Size words = Max(Min(CeilDiv(sorted_.Dim(1) - start, kWordBits), widest), 2);
      const Size width = Size::Opaque(words) * kWordBits;
      const Size status = SelectAmong(start, width);
      if (status != kUnfinished) return Triples(status);
      start = Size::Opaque(start + width);
    }
  }

 private:
  /// In words.
  int64_t WidestTile() const {
    const auto fits = [&](int64_t words) {
      return lines_ <= kMostPairs / (words * words * kWordBits * kWordBits);
    };
    const auto widths = std::views::iota(int64_t{1}, kMostWords + 1);
    return std::ranges::partition_point(widths, fits) - widths.begin();
  }

  /// One edge of a box of the input, as in a `Box`.
  Expr Edge(const Expr& line, const Expr& box, const Expr& side) const {
    const Index at = {line / classes_[1], ToIndex(box, length_)};
    const Expr a = node_.Input(0)[at.Joined({side % 2})];
    const Expr b = node_.Input(0)[at.Joined({side % 2 + 2})];
    if (node_.Flag("center_point_box")) return Select(side < 2, a - b * 0.5, a + b * 0.5);
    return Select(side < 2, Min(a, b), Max(a, b));
  }

  /// The packed key that has `rank` better ones. The last stands in for those past it.
  Expr Ranked(const Expr& line, const Expr& rank) const {
    return sorted_[{line, Min(rank, sorted_.Dim(1) - 1)}];
  }

  Expr HasCandidate(const Expr& line, const Expr& rank) const {
    return rank < sorted_.Dim(1) && Ranked(line, rank) != Padding();
  }

  Expr HasRoom(const Expr& count) const {
    return Cast(count, DType::kInt64) < node_.ScalarInput(2);
  }

  Expr Overlap(const Box& a, const Box& b) const {
    const auto area = [](const Box& box) { return (box[2] - box[0]) * (box[3] - box[1]); };
    const Box both = {Max(a[0], b[0]), Max(a[1], b[1]), Min(a[2], b[2]), Min(a[3], b[3])};
    return both[0] < both[2] && both[1] < both[3] &&
           area(both) / (area(a) + area(b) - area(both)) > threshold_;
  }

  GreedyPicks Tile(const Size& start, const Size& width) const {
    const Tensor edges = Stored(Map({lines_, width, 4}, [&](const Index& at) {
      return Edge(at[0], PackedPosition(Ranked(at[0], start + at[1])), at[2]);
    }));
    const auto in_tile = [&](const Expr& line, const Expr& box) {
      return BoxOf([&](const Expr& side) { return edges[{line, box, side}]; });
    };
    const Tensor eligible = Map({lines_, width}, [&](const Index& at) {
      const Expr count = counts_[{at[0]}];
      const Expr is_candidate = HasRoom(count) && HasCandidate(at[0], start + at[1]);
      const Expr rivals = ToIndex(Select(is_candidate, count, 0), start + 1);
      return Fold(is_candidate, rivals, start, [&](const Expr& is_free, const Expr& i) {
        const Box rival =
            BoxOf([&](const Expr& side) { return Edge(at[0], selected_[{at[0], i}], side); });
        return is_free && !Overlap(in_tile(at[0], at[1]), rival);
      });
    });
    return {eligible, [&](const Expr& line, const Expr& box, const Expr& earlier) {
              return Overlap(in_tile(line, box), in_tile(line, earlier));
            }};
  }

  /// Selects from one tile, and returns what the host has read.
  Size SelectAmong(const Size& start, const Size& width) {
    GreedyPicks picks = Tile(start, width);
    for (;;) {
      picks.Refine();
      const Tensor counts = Map({lines_}, [&](const Index& at) {
        const Expr all =
            Cast(counts_[at], DType::kInt64) + Cast(picks.Picks().Count(at[0]), DType::kInt64);
        return Cast(Clamp(node_.ScalarInput(2), 0, all), counts_.dtype());
      });
      Values kept = picks.State();
      kept.insert(kept.end(), {sorted_, selected_, counts_, counts});
      const Keeping keeping = node_.Keep(kept);
      Size status = ReadStatus(node_, Status(picks, counts, start + width));
      if (status == kUnsettled) continue;
      selected_ = Extended(picks, counts, start, width);
      counts_ = counts;
      return status;
    }
  }

  /// The size of the result, or else the reason why it is not known yet.
  Expr Status(const GreedyPicks& picks, const Tensor& counts, const Size& end) const {
    const Expr total = Reduce(Op::kAdd, {lines_},
                              [&](const Index& at) { return Cast(counts[at], DType::kInt64); });
    const Expr has_more = Reduce(Op::kMax, {lines_}, [&](const Index& at) {
      return HasRoom(counts[at]) && HasCandidate(at[0], end.expr());
    });
    return Select(picks.HasSettled(), Select(has_more, kUnfinished, total), kUnsettled);
  }

  /// The selected boxes, followed by the picks of a tile.
  Tensor Extended(const GreedyPicks& picks, const Tensor& counts, const Size& start,
                  const Size& width) const {
    return Map({lines_, start + width}, [&](const Index& at) {
      const Expr rank = Cast(at[1] - counts_[{at[0]}], DType::kInt32);
      const Expr position = ToIndex(picks.Picks().Position(at[0], rank), width);
      const Expr picked = PackedPosition(Ranked(at[0], start + position));
      return If(at[1] < counts_[{at[0]}], selected_[at], If(at[1] < counts[{at[0]}], picked, 0));
    });
  }

  /// The image, the class and the number of each selected box.
  Tensor Triples(const Size& total) const {
    const Tensor counts =
        Elementwise(counts_, [](const Expr& count) { return Cast(count, DType::kInt64); });
    const Tensor firsts = Scanned(Op::kAdd, counts, 0, /*exclusive=*/true);
    return Map({total, 3}, [&](const Index& at) {
      const Expr line = ToIndex(CountBelow(firsts, {at[0]}, 0, at[0] + 1) - 1, lines_);
      const Index owner = Unflatten(line, classes_);
      const Expr box = OnLine(selected_, {line, line}, 1, at[0] - firsts[{line}]);
      return Select(at[1] == 2, Cast(box, DType::kInt64), Select(at[1] == 0, owner[0], owner[1]));
    });
  }

  const Node& node_;
  Shape classes_;  ///< Images, and classes in each.
  Size lines_;
  Size length_;
  Expr threshold_;
  Tensor sorted_;    ///< On each line, the candidates as packed keys, and then padding.
  Tensor selected_;  ///< On each line, the numbers of the boxes that are selected so far.
  Tensor counts_;    ///< How many those are.
};

Tensor NonMaxSuppression(const Node& node) {
  const Tensor& boxes = node.Input(0);
  const Tensor& scores = node.Input(1);
  node.Require(scores.Rank() == 3, "the scores need axes for the batch, the classes and the boxes");
  node.Require(boxes.shape() == Shape{scores.Dim(0), scores.Dim(2), 4},
               "the boxes need the shape [{}, {}, 4]", scores.Dim(0), scores.Dim(2));
  Tensor nothing = FromElements(DType::kInt64, {0, 3}, {});
  if (scores.IsEmpty() || !node.HasInput(2)) return nothing;
  node.Require(CanPack(scores.dtype(), scores.Dim(2)), "{} boxes are too many", scores.Dim(2));
  const Tensor lines = Reshaped(scores, {scores.Dim(0) * scores.Dim(1), scores.Dim(2)});
  const Tensor candidates = node.HasInput(4) ? BoxesAboveThreshold(node, lines) : AllBoxes(lines);
  return candidates.IsEmpty() ? nothing : Suppression(node, candidates).Run();
}

}  // namespace

Family SuppressionOperators() { return {{"NonMaxSuppression", NonMaxSuppression}}; }

}  // namespace radeonml::ops
