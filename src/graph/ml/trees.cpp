#include "graph/ml/trees.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "graph/load_error.h"
#include "graph/text.h"

namespace radeonml::graph::ml {
namespace {

/// Each target takes an entry in a table, however small the file is.
constexpr int64_t kMostTargets = 1 << 24;

constexpr auto kTestNames = std::to_array<std::string_view>(
    {"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"});

std::span<const int64_t> Ints(const NodeView& node, std::string_view name, int64_t length) {
  RequireLength(node, name, length);
  return length > 0 ? std::span(*node.Find<Dims>(name)) : std::span<const int64_t>();
}

const HostTensor* Numbers(const NodeView& node, std::string_view name) {
  const auto* tensor = node.Find<HostTensor>(name);
  if (tensor && !IsComputable(tensor->dtype())) {
    Reject(codes::kAttributeType.OfAttribute(name), "attribute {} cannot hold {}", Quote(name),
           tensor->dtype());
  }
  return tensor;
}

/// From a list or a tensor, which may stand under the name with "_as_tensor".
std::vector<double> Reals(const NodeView& node, std::string name, int64_t length) {
  if (node.Length(name + "_as_tensor") > 0) name += "_as_tensor";
  RequireLength(node, name, length);
  if (const auto* list = node.Find<std::vector<float>>(name)) return {list->begin(), list->end()};
  const HostTensor* tensor = Numbers(node, name);
  return tensor ? tensor->ToFloats() : std::vector<double>();
}

int64_t Below(int64_t value, int64_t end, std::string_view attribute) {
  if (value < 0 || value >= end) {
    Reject(codes::kAttributeValue.OfAttribute(attribute),
           "attribute {} holds {}, but must be from 0 to {}", Quote(attribute), value, end - 1);
  }
  return value;
}

/// What both spellings say alike about each of `count` nodes.
class NodeLists {
 public:
  NodeLists(const NodeView& node, const std::string& splits, int64_t count)
      : features_(Ints(node, "nodes_featureids", count)),
        if_true_(Ints(node, "nodes_truenodeids", count)),
        if_false_(Ints(node, "nodes_falsenodeids", count)),
        nan_passes_(Ints(node, kNanPasses, node.Length(kNanPasses) > 0 ? count : 0)),
        splits_(Reals(node, splits, count)) {}

  /// Its children are still as the file has them.
  Branch At(int64_t i, Test test) const {
    return {.test = test,
            .nan_passes = !nan_passes_.empty() && nan_passes_[i] != 0,
            .feature = Below(features_[i], std::numeric_limits<int32_t>::max(), "nodes_featureids"),
            .split = splits_[i],
            .if_true = if_true_[i],
            .if_false = if_false_[i]};
  }

 private:
  static constexpr std::string_view kNanPasses = "nodes_missing_value_tracks_true";

  std::span<const int64_t> features_;
  std::span<const int64_t> if_true_;
  std::span<const int64_t> if_false_;
  std::span<const int64_t> nan_passes_;
  std::vector<double> splits_;
};

/// Finds where a node is listed, from the id of its tree and its own.
class Directory {
 public:
  Directory(std::span<const int64_t> trees, std::span<const int64_t> ids) {
    for (int64_t i = 0; i < std::ssize(ids); ++i) entries_.push_back({{trees[i], ids[i]}, i});
    if (!std::ranges::is_sorted(entries_)) std::ranges::sort(entries_);
    const auto twin = std::ranges::adjacent_find(entries_, {}, &Entry::first);
    if (twin != entries_.end()) {
      Reject(codes::kAttributeValue, "tree {} has two nodes {}", twin->first.first,
             twin->first.second);
    }
  }

  int64_t Find(int64_t tree, int64_t id, std::string_view attribute) const {
    const auto found = std::ranges::lower_bound(entries_, Key{tree, id}, {}, &Entry::first);
    if (found == entries_.end() || found->first != Key{tree, id}) {
      Reject(codes::kAttributeValue.OfAttribute(attribute),
             "attribute {} names node {} of tree {}, which does not exist", Quote(attribute), id,
             tree);
    }
    return found->second;
  }

  /// In each tree, the lowest node that is nobody's child. A tree without one has a cycle.
  Dims Roots(const std::vector<bool>& is_child) const {
    Dims roots;
    const Entry* last = nullptr;
    for (const Entry& entry : entries_) {
      if (is_child[entry.second] || (last && last->first.first == entry.first.first)) continue;
      roots.push_back(entry.second);
      last = &entry;
    }
    return roots;
  }

 private:
  using Key = std::pair<int64_t, int64_t>;
  using Entry = std::pair<Key, int64_t>;

  std::vector<Entry> entries_;
};

Test TestNamed(std::string_view name) {
  const auto known = std::ranges::find(kTestNames, name);
  if (known == kTestNames.end()) {
    Reject(codes::kAttributeValue.OfAttribute("nodes_modes"),
           "attribute \"nodes_modes\" cannot hold {}", Quote(name));
  }
  return static_cast<Test>(known - kTestNames.begin());
}

/// `role` is "class" or "target". Old exporters also give weights to branches, which never count.
void AddVotes(const NodeView& node, const std::string& role, const Directory& directory,
              std::span<const Child> children, Trees& trees) {
  const std::string targets_name = role + "_ids";
  const std::string ids_name = role + "_nodeids";
  const int64_t count = node.Length(targets_name);
  const auto targets = Ints(node, targets_name, count);
  const auto ids = Ints(node, ids_name, count);
  const auto tree_ids = Ints(node, role + "_treeids", count);
  const std::vector<double> weights = Reals(node, role + "_weights", count);
  for (int64_t i = 0; i < count; ++i) {
    const Child child = children[directory.Find(tree_ids[i], ids[i], ids_name)];
    const int64_t target = Below(targets[i], trees.target_count, targets_name);
    if (child < 0) trees.votes.push_back({~child, target, weights[i]});
  }
}

/// TreeEnsembleClassifier and TreeEnsembleRegressor list leaves among their nodes, and use ids.
void ReadByIds(const NodeView& node, const std::string& role, Trees& trees) {
  const int64_t count = node.Length("nodes_modes");
  const auto* modes = node.Find<std::vector<std::string>>("nodes_modes");
  const auto tree_ids = Ints(node, "nodes_treeids", count);
  const Directory directory(tree_ids, Ints(node, "nodes_nodeids", count));
  const NodeLists lists(node, "nodes_values", count);

  std::vector<Child> children(count);
  for (int64_t i = 0; i < count; ++i) {
    children[i] = (*modes)[i] == "LEAF" ? ~trees.leaf_count++ : i - trees.leaf_count;
  }
  std::vector<bool> is_child(count);
  for (int64_t i = 0; i < count; ++i) {
    if (children[i] < 0) continue;
    const auto resolve = [&](Child& child, std::string_view attribute) {
      const int64_t position = directory.Find(tree_ids[i], child, attribute);
      is_child[position] = true;
      child = children[position];
    };
    Branch& branch = trees.branches.emplace_back(lists.At(i, TestNamed((*modes)[i])));
    resolve(branch.if_true, "nodes_truenodeids");
    resolve(branch.if_false, "nodes_falsenodeids");
  }
  for (const int64_t root : directory.Roots(is_child)) trees.roots.push_back(children[root]);
  AddVotes(node, role, directory, children, trees);
}

/// Each set ends at a NaN, which the last may leave out.
std::vector<std::vector<double>> Sets(const NodeView& node, int64_t count) {
  std::vector<std::vector<double>> sets(1);
  for (const double value : Reals(node, "membership_values", node.Length("membership_values"))) {
    if (std::isnan(value)) {
      sets.emplace_back();
    } else {
      sets.back().push_back(value);
    }
  }
  if (sets.back().empty()) sets.pop_back();
  if (std::ssize(sets) != count) {
    Reject(codes::kAttributeValue.OfAttribute("membership_values"),
           "attribute \"membership_values\" has {}, but needs {}", Counted(sets.size(), "set"),
           count);
  }
  return sets;
}

/// TreeEnsemble lists branches and leaves apart, and uses positions.
void ReadByPositions(const NodeView& node, Trees& trees) {
  const int64_t count = node.Length("nodes_modes");
  const Dims modes = Numbers(node, "nodes_modes")->ToInts();
  const NodeLists lists(node, "nodes_splits", count);
  const auto true_leaves = Ints(node, "nodes_trueleafs", count);
  const auto false_leaves = Ints(node, "nodes_falseleafs", count);
  trees.leaf_count = node.Length("leaf_targetids");
  const auto resolve = [&](Child& child, int64_t is_leaf, std::string_view attribute) {
    child =
        is_leaf != 0 ? ~Below(child, trees.leaf_count, attribute) : Below(child, count, attribute);
  };
  for (int64_t i = 0; i < count; ++i) {
    const auto test = static_cast<Test>(Below(modes[i], kTestNames.size() + 1, "nodes_modes"));
    Branch& branch = trees.branches.emplace_back(lists.At(i, test));
    resolve(branch.if_true, true_leaves[i], "nodes_truenodeids");
    resolve(branch.if_false, false_leaves[i], "nodes_falsenodeids");
  }
  for (const int64_t root : *node.Find<Dims>("tree_roots")) {
    trees.roots.push_back(Below(root, count, "tree_roots"));
  }
  trees.sets = Sets(node, std::ranges::count(trees.branches, Test::kMember, &Branch::test));
  const auto targets = Ints(node, "leaf_targetids", trees.leaf_count);
  for (int64_t leaf = 0; const double weight : Reals(node, "leaf_weights", trees.leaf_count)) {
    trees.votes.push_back(
        {leaf, Below(targets[leaf], trees.target_count, "leaf_targetids"), weight});
    ++leaf;
  }
}

/// If the node does not state it, there are as many as its leaves vote for.
int64_t TargetCount(const NodeView& node, std::string_view targets) {
  const auto* ids = node.Find<Dims>(targets);
  const int64_t last = ids && !ids->empty() ? std::ranges::max(*ids) : 0;
  const int64_t count = node.Int("n_targets", Below(last, kMostTargets, targets) + 1);
  if (count < 1 || count > kMostTargets) {
    Reject(codes::kAttributeValue.OfAttribute("n_targets"),
           "attribute \"n_targets\" is {}, but must be from 1 to {}", count, kMostTargets);
  }
  return count;
}

}  // namespace

Trees ReadTrees(const NodeView& node) {
  Trees trees;
  Numbers(node, "base_values_as_tensor");
  if (node.node().op == "TreeEnsemble") {
    trees.target_count = TargetCount(node, "leaf_targetids");
    ReadByPositions(node, trees);
  } else if (node.node().op == "TreeEnsembleRegressor") {
    trees.target_count = TargetCount(node, "target_ids");
    ReadByIds(node, "target", trees);
  } else {
    trees.target_count = ClassCount(node);
    if (trees.target_count == 0) Reject(codes::kMissingAttribute, "has no class labels");
    ReadByIds(node, "class", trees);
  }
  return trees;
}

void RequireLength(const NodeView& node, std::string_view attribute, int64_t length) {
  if (node.Length(attribute) != length) {
    Reject(codes::kAttributeValue.OfAttribute(attribute), "attribute {} has {}, but needs {}",
           Quote(attribute), Counted(node.Length(attribute), "value"), length);
  }
}

int64_t ClassCount(const NodeView& node) {
  return node.Length("classlabels_strings") + node.Length("classlabels_ints") +
         node.Length("classlabels_int64s");
}

}  // namespace radeonml::graph::ml
