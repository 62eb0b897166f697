// TfIdfVectorizer. Each n-gram of the input finds its column by a binary search of the pool, and
// the columns are counted by sorting them. Strings are searched for by their numbers.

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "ops/algorithms/search.h"
#include "ops/algorithms/sort.h"
#include "ops/common.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace {

Dims PoolOf(const Node& node) {
  if (node.InputType(0) != DType::kString) return node.Ints("pool_int64s");
  Dims pool;
  for (const std::string& token : node.Get<std::vector<std::string>>("pool_strings")) {
    pool.push_back(node.strings().Number(token));
  }
  return pool;
}

/// A row for each n-gram of `length` tokens, in lexical order: its tokens, and then its column.
Tensor Dictionary(std::span<const int64_t> tokens, std::span<const int64_t> columns,
                  int64_t length) {
  std::vector<Dims> rows;
  for (const int64_t column : columns) {
    rows.emplace_back(tokens.begin(), tokens.begin() + length).push_back(column);
    tokens = tokens.subspan(length);
  }
  std::ranges::sort(rows);
  Dims flat;
  for (const Dims& row : rows) flat.insert(flat.end(), row.begin(), row.end());
  return Constant(HostTensor::FromInts(DType::kInt64, {std::ssize(rows), length + 1}, flat));
}

/// For each row of `x`, the column of the n-gram at each start and stride; `none` if it has none.
Tensor Columns(const Node& node, const Tensor& x, const Tensor& dictionary, const Expr& none) {
  const Size& count = dictionary.Dim(0);
  const Size length = dictionary.Dim(1) - 1;
  const Size strides = length == 1 ? 1 : Min(node.Int("max_skip_count"), x.Dim(1)) + 1;
  const DType type = PositionType(count * length);
  const Tensor columns = Map({x.Dim(0), strides, x.Dim(1)}, [&](const Index& at) {
    const auto place = [&](const Expr& token) { return at[2] + token * (at[1] + 1); };
    const auto entry = [&](const Expr& row, const Expr& column) {
      return dictionary[{ToIndex(row, count), column}];
    };
    // The first token that differs decides: this is even if the row's is less, and odd otherwise.
    const Expr equal = Literal(type, length * 2 + 1);
    const auto comparison = [&](const Expr& row) {
      return Reduce(Op::kMin, {length}, [&](const Index& token) {
        const Expr ours = Cast(x[{at[0], Min(place(token[0]), x.Dim(1) - 1)}], DType::kInt64);
        const Expr theirs = entry(row, token[0]);
        return Select(theirs == ours, equal, token[0] * 2 + Cast(theirs > ours, type));
      });
    };
    const Expr row = PartitionPoint(Literal(type, 0), Literal(type, count), count,
                                    [&](const Expr& next) { return comparison(next) % 2 == 0; });
    const Expr is_found = place(length.expr() - 1) < x.Dim(1) && comparison(row) == equal;
    return Select(is_found, Cast(entry(row, length.expr()), none.dtype()), none);
  });
  return Reshaped(Stored(columns), {x.Dim(0), strides * x.Dim(1)});
}

/// The same for n-grams of all lengths that count.
Tensor AllColumns(const Node& node, const Tensor& x, const Expr& none) {
  const Dims pool = PoolOf(node);
  const Dims indexes = node.Ints("ngram_indexes");
  Dims starts = node.Ints("ngram_counts");
  starts.push_back(std::ssize(pool));
  std::vector<Tensor> found = {Map({x.Dim(0), 0}, [&](const Index&) { return none; })};
  for (int64_t length = 1, first = 0; length < std::ssize(starts); ++length) {
    const int64_t count = (starts[length] - starts[length - 1]) / length;
    if (count > 0 && length >= node.Int("min_gram_length") &&
        length <= node.Int("max_gram_length")) {
      const Tensor dictionary = Dictionary(std::span(pool).subspan(starts[length - 1]),
                                           std::span(indexes).subspan(first, count), length);
      found.push_back(Columns(node, x, dictionary, none));
    }
    first += count;
  }
  return node.Apply("Concat", found, {{"axis", int64_t{1}}}).front();
}

Tensor TfIdfVectorizer(const Node& node) {
  const Tensor& x = node.Input(0);
  node.Require(x.Rank() == 1 || x.Rank() == 2, "the input needs the shape [C] or [N, C]");
  const Shape batch = x.shape().Slice(0, x.Rank() - 1);
  const int64_t width = std::ranges::max(node.Ints("ngram_indexes")) + 1;
  const Tensor columns = AllColumns(node, Reshaped(x, {batch.Count(), x.shape().back()}),
                                    Literal(PositionType(width), width));
  const Tensor sorted = InOrder(columns, 1, SortedOrder(columns, 1, Direction::kAscending));

  const std::string_view mode = node.OneOf("mode", {"TF", "IDF", "TFIDF"});
  const auto given = node.Get<std::vector<float>>("weights", {});
  const Tensor weights = Constant(HostTensor::FromFloats(
      DType::kFloat32, {std::ssize(given)}, std::vector<double>(given.begin(), given.end())));
  const Tensor y = Map({batch.Count(), width}, [&](const Index& at) {
    Expr count = CountBelow(sorted, at, 1, at[1] + 1) - CountBelow(sorted, at, 1, at[1]);
    count = Cast(mode == "IDF" ? Min(count, 1) : count, DType::kFloat32);
    return mode == "TF" ? count : count * If(at[1] < weights.Dim(0), weights[{at[1]}], 1);
  });
  return Reshaped(y, batch.Joined({width}));
}

}  // namespace

Family NgramOperators() { return {{"TfIdfVectorizer", TfIdfVectorizer}}; }

}  // namespace radeonml::ops
