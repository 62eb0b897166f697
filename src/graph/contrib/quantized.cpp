// The operators whose weights or values have a few bits each.
#include <algorithm>

#include "graph/contrib/table.h"

namespace radeonml::graph::contrib {
namespace {

Type Broadcast(const NodeView& node, std::initializer_list<size_t> inputs) {
  Shape joint;
  for (const size_t input : inputs) {
    if (!node.Shape(input)) return {};
    const Shape& shape = *node.Shape(input);
    if (shape.size() > joint.size()) joint.insert(joint.begin(), shape.size() - joint.size(), {1});
    for (auto dim = joint.end() - std::ssize(shape); const Dim& own : shape) {
      if (dim->size == 1 || own.size.value_or(1) != 1) {
        *dim = own;
      } else if (!dim->size && !own.size && dim->name != own.name) {
        *dim = {};
      }
      ++dim;
    }
  }
  for (const size_t input : inputs) {
    CheckBroadcastsTo(node, input, fmt::format("input {}", input), joint);
  }
  return Shaped(joint);
}

std::vector<Type> QuantizedMatMul(const NodeView& node) {
  if (node.Rank(1) != 2) return {};
  return {WithWidth(node, node.DimAt(1, 1))};
}

void CheckBits(const NodeView& node) {
  if (const int64_t bits = node.Int("bits", 4); bits != 2 && bits != 4 && bits != 8) {
    Reject(codes::kUnimplementedOperator.OfAttribute("bits"),
           "attribute \"bits\" is implemented for 2, 4 and 8 only");
  }
}

std::vector<Type> MatMulNBits(const NodeView& node) {
  CheckBits(node);
  if (node.Int("block_size", 0) % 16 != 0) {
    Reject(codes::kAttributeValue.OfAttribute("block_size"),
           "attribute \"block_size\" must be a multiple of 16");
  }
  const int64_t columns = node.Int("N", 1);
  CheckSize(node, 0, -1, node.Int("K", 1));
  CheckSize(node, 5, 0, columns);
  return {WithWidth(node, {columns})};
}

std::vector<Type> MatMulBnb4(const NodeView& node) {
  if (const int64_t kind = node.Int("quant_type", 0); kind != 0 && kind != 1) {
    Reject(codes::kAttributeValue.OfAttribute("quant_type"),
           "attribute \"quant_type\" must be 0 for FP4 or 1 for NF4");
  }
  CheckSize(node, 0, -1, node.Int("K", 1));
  return {WithWidth(node, {node.Int("N", 1)})};
}

std::vector<Type> QGemm(const NodeView& node) {
  CheckTogether(node, 7, 8, "y_scale and y_zero_point");
  const int a = node.Int("transA", 0) != 0 ? 1 : 0;
  const int b = node.Int("transB", 0) != 0 ? 1 : 0;
  CheckSize(node, 3, b, node.Size(0, 1 - a));
  const Shape shape = {node.DimAt(0, a), node.DimAt(3, 1 - b)};
  CheckBroadcastsTo(node, 6, "C", shape);
  return {Shaped(shape, node.Has(8) ? node.TypeOf(8).dtype : DType::kFloat32)};
}

std::vector<Type> QLinearArithmetic(const NodeView& node) { return {Broadcast(node, {0, 3})}; }

std::vector<Type> QLinearWhere(const NodeView& node) { return {Broadcast(node, {0, 1, 4})}; }

std::vector<Type> QLinearPool(const NodeView& node) {
  std::optional<Shape> shape = node.TypeOf(0).shape;
  if (!shape) return {};
  const auto first = shape->begin() + (node.Int("channels_last", 0) != 0 ? 1 : 2);
  std::fill_n(first, shape->size() - 2, node.Find<Dims>("kernel_shape") ? Dim{} : Dim{1});
  return {Shaped(shape)};
}

std::vector<Type> QLinearConcat(const NodeView& node) {
  if (node.input_count() % 3 != 2) {
    Reject(codes::kArity, "each tensor needs a scale and a zero point after it");
  }
  for (size_t i = 2; i < node.input_count(); ++i) {
    const DType needed = i % 3 == 0 ? DType::kFloat32 : node.TypeOf(1).dtype;
    if (node.TypeOf(i).dtype != needed) {
      Reject(codes::kTypeMismatch.OfInput(i), "input {} must be {}", i, needed);
    }
  }
  std::optional<Shape> shape = node.TypeOf(2).shape;
  if (!shape) return {};
  const int64_t axis = node.Int("axis", 0);
  const int64_t rank = std::ssize(*shape);
  if (axis < -rank || axis >= rank) {
    Reject(codes::kShapeMismatch, "axis {} does not exist in an input of rank {}", axis, rank);
  }
  (*shape)[(axis + rank) % rank] = {};
  return {Shaped(shape)};
}

std::vector<Type> GatherBlockQuantized(const NodeView& node) {
  CheckBits(node);
  for (const std::string_view name : {"gather_axis", "quantize_axis"})
    conditions::CheckAxisExists(node, name, node.Int(name, 0));
  if (!node.Shape(0) || !node.Shape(1)) return {};
  Shape shape = *node.Shape(0);
  if (Size& last = shape.back().size; last && node.TypeOf(0).dtype == DType::kUInt8)
    last = CheckedMul(*last, 8 / node.Int("bits", 4));
  const int64_t axis = (node.Int("gather_axis", 0) + std::ssize(shape)) % std::ssize(shape);
  shape.insert(shape.erase(shape.begin() + axis), node.Shape(1)->begin(), node.Shape(1)->end());
  return {Shaped(shape)};
}

std::vector<Type> WeightRows(const NodeView& node) { return {WithWidth(node, node.DimAt(1, 0))}; }

std::vector<Type> MatMulInteger16(const NodeView& node) {
  const bool is_signed = IsSigned(node.TypeOf(0).dtype) || IsSigned(node.TypeOf(1).dtype);
  return {Shaped(node.Rank(1) == 2 ? WithWidth(node, node.DimAt(1, 1)).shape : std::nullopt,
                 is_signed ? DType::kInt32 : DType::kUInt32)};
}

std::vector<Type> QLinearConv(const NodeView& node) { return {Windowed(node, "Conv")}; }
std::vector<Type> NhwcMaxPool(const NodeView& node) { return {Windowed(node, "MaxPool")}; }
std::vector<Type> QLinearReduceMean(const NodeView& node) {
  return {node.Int("keepdims", 1) != 0 ? WithRank(node) : Type{}};
}

constexpr std::string_view kOneQuantized =
    "X:T X_scale:float X_zero_point:T? Y_scale:float Y_zero_point:T?";
constexpr std::string_view kTwoQuantized =
    "A:T A_scale:float A_zero_point:T? B:T B_scale:float B_zero_point:T? C_scale:float "
    "C_zero_point:T?";

}  // namespace

Family Quantized() {
  return {
      {"MatMulNBits", "A:T B:uint8 scales:T zero_points:Z? g_idx:int32/1? bias:T/1?", "Y:T",
       "K:count N:count bits:count=4 block_size:count accuracy_level:int=0 weight_prepacked:int=0!",
       "T=float,float16,bfloat16 Z=uint8,float,float16,bfloat16", MatMulNBits},
      {"MatMulBnb4", "A:T B:uint8/1 absmax:T/1", "Y:T",
       "K:count N:count block_size:count quant_type:int training_mode:int=0 transB:int=1!",
       "T=float,float16,bfloat16", MatMulBnb4},
      {"MatMulBlockQuantizedFp4Weight",
       "A:T B:uint8/2 weight_scale:uint8/2 weight_scale_2:float input_scale:float? bias:T/1?",
       "Y:T", "block_size:count=16", kFloats, WeightRows},
      {"MatMulBlockQuantizedFp8Weight",
       "A:T B:float8e4m3fn/2 b_scale:float/2 a_scale:float? bias:T/1?", "Y:T",
       "block_size:count=128", kFloats, WeightRows},
      {"GatherBlockQuantized", "data:Q indices:I scales:T zero_points:Q?", "output:T",
       "bits:count=4 block_size:int=128 gather_axis:int=0 quantize_axis:int=1",
       "T=float,float16,bfloat16 I=int32,int64 "
       "Q=int4,uint4,uint8,float8e4m3fn,float8e4m3fnuz,float8e5m2,float8e5m2fnuz,float4e2m1",
       GatherBlockQuantized},
      {"MatMulInteger16", "A:A B:B", "Y:Y", "", "A=int16,uint16 B=int16,uint16 Y=int32,uint32",
       MatMulInteger16, "MatMul"},
      {"DynamicQuantizeMatMul", "A:float B:T b_scale:float b_zero_point:T? bias:float/1?",
       "Y:float", "", kBytes, QuantizedMatMul, "MatMul"},
      {"MatMulIntegerToFloat",
       "A:A B:B a_scale:T b_scale:T a_zero_point:A? b_zero_point:B? bias:T/1?", "Y:T", "",
       "T=float,float16 A=int8,uint8 B=int8,uint8", QuantizedMatMul, "MatMul"},
      {"QGemm",
       "A:A/2 a_scale:float a_zero_point:A B:B/2 b_scale:float b_zero_point:B C:int32? "
       "y_scale:float? y_zero_point:Z?",
       "Y:Y", "alpha:float=1 transA:int=0 transB:int=0",
       "A=int8,uint8 B=int8,uint8 Z=int8,uint8 Y=float,int8,uint8", QGemm},

      {"QuantizeLinear", "x:T y_scale:T y_zero_point:Q?", "y:Q", "axis:int?",
       "T=float,float16 Q=int4,uint4,int8,uint8,int16,uint16", nullptr, "QuantizeLinear"},
      {"DequantizeLinear", "x:Q x_scale:T x_zero_point:Q?", "y:T", "axis:int?",
       "T=float,float16 Q=int4,uint4,int8,uint8,int16,uint16,int32", LikeInput},
      {"QLinearAdd", kTwoQuantized, "C:T", "", kBytes, QLinearArithmetic},
      {"QLinearMul", kTwoQuantized, "C:T", "", kBytes, QLinearArithmetic},
      {"QLinearSigmoid", kOneQuantized, "Y:T", "", kBytes, LikeInput},
      {"QLinearLeakyRelu", kOneQuantized, "Y:T", "alpha:float=0.01", kBytes, LikeInput},
      {"QLinearSoftmax", kOneQuantized, "Y:T", "axis:int=-1 opset:count", kBytes, LikeInput,
       "Softmax"},
      {"QLinearAveragePool", kOneQuantized, "Y:T",
       "auto_pad:string=NOTSET ceil_mode:int=0 channels_last:int=0 count_include_pad:int=0 "
       "kernel_shape:ints pads:ints? strides:ints?",
       kBytes, QLinearPool, "AveragePool"},
      {"QLinearGlobalAveragePool", kOneQuantized, "Y:T", "channels_last:int=0", kBytes, QLinearPool,
       "GlobalAveragePool"},
      {"QLinearConcat", "Y_scale:float Y_zero_point:T inputs:V*", "Y:T", "axis:int",
       "T=int8,uint8 V=int8,uint8,float", QLinearConcat},
      {"QLinearWhere",
       "condition:bool X:T x_scale:float x_zero_point:T Y:T y_scale:float y_zero_point:T "
       "z_scale:float z_zero_point:T",
       "Z:T", "", kBytes, QLinearWhere},
      {"QLinearReduceMean", kOneQuantized, "Y:T", "axes:ints keepdims:int", kBytes,
       QLinearReduceMean},
      {"QLinearConv",
       "x:A/3,4,5 x_scale:float x_zero_point:A w:B/3,4,5 w_scale:float w_zero_point:B "
       "y_scale:float y_zero_point:Y B:int32/1?",
       "y:Y",
       "auto_pad:string=NOTSET dilations:ints? group:int=1 kernel_shape:ints? pads:ints? "
       "strides:ints? channels_last:int=0",
       "A=int8,uint8 B=int8,uint8 Y=int8,uint8", QLinearConv},
      {"NhwcMaxPool", "x:T/3,4,5", "y:T",
       "auto_pad:string=NOTSET ceil_mode:int=0 dilations:ints? kernel_shape:ints pads:ints? "
       "strides:ints?",
       kBytes, NhwcMaxPool},
  };
}

}  // namespace radeonml::graph::contrib
