#include "ir/tensor.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "ir/rounding.h"
#include "ir/traverse.h"

namespace radeonml::ir {
namespace {

/// Long enough for the shapes, pads and scales of any rank in use.
constexpr int64_t kMostElements = 32;
/// A constant may outgrow its operands by this many elements and still be folded.
constexpr double kFoldingSlack = 1 << 16;
/// Past this many, it may not outgrow the largest of them: a few nodes could double it for ever.
constexpr double kMostGrownElements = 1 << 24;
/// The most steps of loops that folding one tensor may take.
constexpr double kMostFoldingSteps = 1 << 22;

/// Frees nodes from a list, because recursion down a long chain of tensors would overflow the
/// stack.
struct IterativeDeleter {
  struct LinkedNode : TensorNode {
    LinkedNode* next = nullptr;
  };

  void operator()(LinkedNode* node) const {
    thread_local LinkedNode* waiting = nullptr;
    thread_local bool is_deleting = false;
    node->next = std::exchange(waiting, node);
    if (std::exchange(is_deleting, true)) return;
    while (waiting != nullptr) delete std::exchange(waiting, waiting->next);
    is_deleting = false;
  }
};

/// Refuses a shape that is negative or absurd.
void CheckShape(DType dtype, const Shape& shape) {
  const bool is_negative = std::ranges::any_of(shape, [](const Size& size) { return size < 0; });
  ByteSize(dtype, is_negative ? shape.dims() : shape.hints());
}

Tensor Make(TensorNode node) {
  CheckShape(node.dtype, node.shape);
  node.serial = NextSerial();
  return Tensor({new IterativeDeleter::LinkedNode{std::move(node)}, IterativeDeleter{}});
}

Tensor MakeCopy(const Tensor& tensor, Origin origin, bool is_stored) {
  const Index at = Variables(tensor.shape());
  return Make({.dtype = tensor.dtype(),
               .shape = tensor.shape(),
               .origin = origin,
               .is_stored = is_stored,
               .variables = at,
               .body = tensor[at],
               .operands = {tensor}});
}

std::optional<Expr> KnownElement(const Tensor& tensor, int64_t position) {
  if (tensor->elements) return (*tensor->elements)[position];
  if (tensor->constant) return Literal(tensor.dtype(), tensor->constant->At(position));
  return std::nullopt;
}

/// The value of `expr` if it has no variable left and loads only known elements.
Expr Resolved(const Expr& expr) {
  return Rewriter([](const Expr& x, Rewriter& rewrite) -> std::optional<Expr> {
    if (x.op() != Op::kLoad) return std::nullopt;
    const Tensor tensor(x->tensor);
    const Index at = rewrite(IndexOf(x));
    for (int axis = 0; axis < at.Rank(); ++axis) {
      if (!at[axis].IsLiteral() || !IsWithin(at[axis], tensor.Dim(axis)).Is(Bool(true))) return x;
    }
    const Expr position = Flatten(at, tensor.shape());
    return KnownElement(tensor, position.Value().AsInt()).value_or(x);
  })(expr);
}

std::optional<std::vector<Expr>> ElementsOf(const TensorNode& map) {
  std::vector<Expr> elements;
  for (int64_t i = 0; i < map.shape.Count(); ++i) {
    const Index at = Unflatten(IndexLiteral(i), map.shape);
    const Expr element = Resolved(Substitute(map.body, map.variables, at));
    constexpr int kDeepest = 64;
    if (!element.IsUniform() || element->depth > kDeepest) return std::nullopt;
    elements.push_back(element);
  }
  return elements;
}

Knowledge KnowledgeOf(const TensorNode& map) {
  Knowledge knowledge = Knowledge::kConstant;
  for (const Tensor& operand : map.operands) knowledge = std::max(knowledge, operand->knowledge);
  if (knowledge != Knowledge::kConstant) return knowledge;
  if (map.body->symbolic || map.shape.symbolic()) return Knowledge::kSizes;
  double operand_count = 0;
  double largest = kMostGrownElements;
  for (const Tensor& operand : map.operands) {
    const auto count = static_cast<double>(operand.shape().Count().value());
    operand_count += count;
    largest = std::max(largest, count);
  }
  const auto count = static_cast<double>(map.shape.Count().value());
  const bool is_cheap = count <= std::min(operand_count + kFoldingSlack, largest) &&
                        count * LoopSteps(map.body).Value().AsFloat() <= kMostFoldingSteps;
  return is_cheap ? knowledge : Knowledge::kSizes;
}

}  // namespace

bool IsShort(const Shape& shape) { return !shape.symbolic() && shape.Count() <= kMostElements; }

Size Tensor::Bytes() const { return IsEmpty() ? 0 : shape().Count() * (BitWidth(dtype()) / 8); }

Expr Tensor::operator[](const Index& at) const {
  Expect(at.Rank() == Rank(), "an index for each axis");
  if (IsEmpty()) return Literal(dtype(), 0);
  bool is_single = true;
  std::vector<Expr> args;
  for (int axis = 0; axis < Rank(); ++axis) {
    Expect(at[axis].dtype() == DType::kIndex, "a load at an index");
    // An index that comes from data is kept even along a unit axis, since it may be a bad index to
    // report.
    const bool is_moot = Dim(axis) == 1 && !Raises(at[axis]);
    args.push_back(is_moot ? IndexLiteral(0) : at[axis]);
    is_single &= is_moot;
  }
  if (const auto element = is_single ? KnownElement(*this, 0) : std::nullopt) return *element;
  return Expr({.op = Op::kLoad, .dtype = dtype(), .args = std::move(args), .tensor = node_});
}

Expr Tensor::Inlined(const Index& at) const {
  return Substitute(node_->body, node_->variables, at);
}

void Tensor::Attribute(Origin origin) const {
  const auto has_origin = [](const Tensor& tensor) { return tensor->origin != kNoOrigin; };
  for (const Tensor& tensor : Reachable({this, 1}, has_origin)) {
    if (tensor->IsMap() && !has_origin(tensor)) tensor.node_->origin = origin;
  }
}

Tensor Input(DType dtype, Shape shape) { return Make({.dtype = dtype, .shape = std::move(shape)}); }

Tensor Constant(HostTensor value) {
  return Make({.dtype = value.dtype(),
               .shape = Shape::Of(value.dims()),
               .knowledge = Knowledge::kConstant,
               .constant = std::move(value)});
}

Tensor FromElements(DType dtype, Shape shape, std::vector<Expr> elements) {
  for (Expr& element : elements) element = Rounded(Cast(element, dtype));
  TensorNode node{.dtype = dtype, .shape = std::move(shape), .knowledge = Knowledge::kConstant};
  if (std::ranges::all_of(elements, &Expr::IsLiteral)) {
    // An empty tensor keeps its symbolic sizes, which nothing takes from its constant.
    const Dims dims = elements.empty() ? node.shape.hints() : node.shape.dims();
    std::vector<std::byte> bytes(ByteSize(dtype, dims));
    for (int64_t i = 0; const Expr& element : elements) {
      StoreScalar(dtype, bytes.data(), i++, element.Value());
    }
    node.constant.emplace(dtype, dims, std::move(bytes));
    return Make(std::move(node));
  }
  node.knowledge = Knowledge::kSizes;
  node.variables = Variables(node.shape);
  const Expr position = Flatten(node.variables, node.shape);
  node.body = elements.front();
  for (size_t i = 1; i < elements.size(); ++i) {
    node.body = Select(position == i, elements[i], node.body);
  }
  node.elements = std::move(elements);
  return Make(std::move(node));
}

Tensor Map(Shape shape, const IndexFunction& element) {
  CheckShape(DType::kUndefined, shape);
  const bool is_empty = shape.IsEmpty();
  TensorNode node{.shape = std::move(shape)};
  node.variables = Variables(node.shape);
  node.body = element(node.variables);
  if (node.body.dtype() == DType::kIndex) node.body = Cast(node.body, DType::kInt64);
  node.dtype = node.body.dtype();
  if (is_empty) return FromElements(node.dtype, node.shape, {});

  node.operands = Operands(node.body);
  node.knowledge = KnowledgeOf(node);
  if (node.knowledge != Knowledge::kData && IsShort(node.shape) && !node.body->loops) {
    if (auto elements = ElementsOf(node)) return FromElements(node.dtype, node.shape, *elements);
  }
  return Make(std::move(node));
}

std::vector<Tensor> Operands(const Expr& expr) {
  std::vector<Tensor> operands;
  std::unordered_set<uint64_t> seen;
  for (const Expr& load : Loads(expr)) {
    if (seen.insert(load->tensor->serial).second) operands.emplace_back(load->tensor);
  }
  return operands;
}

Tensor Copy(const Tensor& tensor) { return MakeCopy(tensor, tensor->origin, /*is_stored=*/false); }

Tensor Stored(const Tensor& tensor) {
  if (!tensor->IsMap() || tensor->is_stored || tensor->knowledge != Knowledge::kData) return tensor;
  return MakeCopy(tensor, kNoOrigin, /*is_stored=*/true);
}

std::vector<Tensor> Reachable(std::span<const Tensor> roots,
                              const std::function<bool(const Tensor&)>& is_leaf) {
  std::vector<Tensor> found;
  std::unordered_set<uint64_t> seen;
  const auto visit = [&](const Tensor& tensor) {
    if (seen.insert(tensor.serial()).second) found.push_back(tensor);
  };
  std::ranges::for_each(roots, visit);
  for (size_t next = 0; next < found.size();) {
    const Tensor& tensor = found[next++];
    // The operands belong to the node, which stays where it is as `found` grows.
    if (!is_leaf(tensor)) std::ranges::for_each(tensor->operands, visit);
  }
  std::ranges::sort(found, {}, &Tensor::serial);
  return found;
}

}  // namespace radeonml::ir
