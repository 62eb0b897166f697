// What the converters of scikit-learn and of PyTorch write where ONNX has, or had, no operator.
#include "graph/contrib/table.h"
#include "text/text.h"

namespace radeonml::graph::contrib {
namespace {

std::vector<Type> Tokenizer(const NodeView& node) {
  std::vector<std::string> patterns;
  const auto* token = node.Find<std::string>("tokenexp");
  if (const auto* separators = node.Find<std::vector<std::string>>("separators"))
    patterns = *separators;
  if (patterns.empty() == (token == nullptr || token->empty())) {
    Reject(codes::kAttributeValue, "it needs one of \"separators\" and \"tokenexp\"");
  }
  const std::string_view attribute = patterns.empty() ? "tokenexp" : "separators";
  if (patterns.empty()) patterns = {*token};
  for (const std::string& pattern : patterns) {
    if (const text::Pattern compiled(pattern); !compiled.error().empty()) {
      Reject(codes::kAttributeValue.OfAttribute(attribute), "{} is no regular expression: {}",
             Quote(pattern), Quote(compiled.error()));
    }
  }
  std::optional<Shape> shape = node.TypeOf(0).shape;
  if (shape) shape->emplace_back();
  return {Shaped(shape)};
}

std::vector<Type> CDist(const NodeView& node) {
  CheckChoice(node, "metric", "sqeuclidean euclidean");
  CheckSize(node, 1, 1, node.Size(0, 1));
  return {WithWidth(node, node.DimAt(1, 0))};
}

std::vector<Type> MurmurHash3(const NodeView& node) {
  return {
      Shaped(node.TypeOf(0).shape, node.Int("positive", 1) != 0 ? DType::kUInt32 : DType::kInt32)};
}

std::vector<Type> UnfoldTensor(const NodeView& node) {
  conditions::CheckAxisExists(node, "dim", node.Int("dim", -1));
  Type type = WithRank(node);
  if (type.shape) type.shape->push_back({node.Int("size", 1)});
  return {type};
}

std::vector<Type> GridSample(const NodeView& node) {
  return {Shaped(Shape{node.DimAt(0, 0), node.DimAt(0, 1), node.DimAt(1, 1), node.DimAt(1, 2)})};
}

}  // namespace

Family Utilities() {
  return {
      {"Tokenizer", "X:string/1,2", "Y:string",
       "mark:int mincharnum:count pad_value:string separators:strings? tokenexp:string?", "",
       Tokenizer},
      {"MurmurHash3", "X:T", "Y:H", "positive:int=1 seed:int=0",
       "T=int32,uint32,int64,uint64,float,double,string H=int32,uint32", MurmurHash3},
      {"CDist", "A:T/2 B:T/2", "C:T", "metric:string=sqeuclidean", kFloats, CDist},
      {"Inverse", "X:T", "Y:T", "", kFloats, LikeInput, "Det"},
      {"Trilu", "X:T k:int64?", "Y:T", "upper:int=1", kAnyAndIndices, LikeInput, "Trilu"},
      {"GridSample", "X:T/4 Grid:T/4", "Y:T",
       "align_corners:int=0 mode:string=bilinear padding_mode:string=zeros", kFloats, GridSample,
       "GridSample"},
      {"UnfoldTensor", "input:T", "output:T", "dim:int=-1 size:count step:count=1", kAnyAndIndices,
       UnfoldTensor},
  };
}

}  // namespace radeonml::graph::contrib
