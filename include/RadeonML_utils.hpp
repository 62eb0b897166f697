// Printing and comparing the structs and enumerations of the C interface.
#ifndef RADEONML_UTILS_HPP_
#define RADEONML_UTILS_HPP_

// Programs that were written for AMD's wrapper rely on <iostream> and <unordered_map>.
#include <algorithm>
#include <initializer_list>
#include <iostream>
#include <unordered_map>

#include "RadeonML.hpp"

namespace rml {

/// The rank; 0 for RML_LAYOUT_UNSPECIFIED.
inline size_t GetLayoutNumDims(rml_layout layout) {
  switch (layout) {
    case RML_LAYOUT_C: return 1;
    case RML_LAYOUT_HW:
    case RML_LAYOUT_NC: return 2;
    case RML_LAYOUT_CHW:
    case RML_LAYOUT_HWC: return 3;
    case RML_LAYOUT_NCHW:
    case RML_LAYOUT_NHWC:
    case RML_LAYOUT_OIHW:
    case RML_LAYOUT_HWIO: return 4;
    default: return 0;
  }
}

namespace details {

/// `names` spells `values`, with ", " between. A value that is not among them prints as a number.
template <typename Enum>
std::ostream& Print(std::ostream& stream, Enum value, const char* prefix, const char* names,
                    std::initializer_list<Enum> values) {
  for (const Enum known : values) {
    const char* const end = names + std::strcspn(names, ",");
    if (known == value) return stream << std::string(names + std::strlen(prefix), end);
    names = end + std::strspn(end, ", ");
  }
  return stream << static_cast<int>(value);
}

}  // namespace details
}  // namespace rml

// An enumerator prints without the prefix of its family: "FLOAT32", "NHWC".
#define RML_PRINT(prefix, ...) \
  rml::details::Print(stream, value, #prefix, #__VA_ARGS__, {__VA_ARGS__})

inline std::ostream& operator<<(std::ostream& stream, rml_bool value) {
  return RML_PRINT(RML_, RML_FALSE, RML_TRUE);
}

inline std::ostream& operator<<(std::ostream& stream, rml_status value) {
  return RML_PRINT(RML_, RML_OK, RML_ERROR_BAD_MODEL, RML_ERROR_BAD_PARAMETER,
                   RML_ERROR_DEVICE_NOT_FOUND, RML_ERROR_FILE_NOT_FOUND, RML_ERROR_INTERNAL,
                   RML_ERROR_MODEL_NOT_READY, RML_ERROR_NOT_IMPLEMENTED, RML_ERROR_OUT_OF_MEMORY,
                   RML_ERROR_UNSUPPORTED_DATA, RML_ERROR_CANCELLED);
}

inline std::ostream& operator<<(std::ostream& stream, rml_dtype value) {
  return RML_PRINT(RML_DTYPE_, RML_DTYPE_UNSPECIFIED, RML_DTYPE_FLOAT32, RML_DTYPE_FLOAT16,
                   RML_DTYPE_UINT8, RML_DTYPE_INT32);
}

inline std::ostream& operator<<(std::ostream& stream, rml_layout value) {
  return RML_PRINT(RML_LAYOUT_, RML_LAYOUT_UNSPECIFIED, RML_LAYOUT_SCALAR, RML_LAYOUT_C,
                   RML_LAYOUT_HW, RML_LAYOUT_NC, RML_LAYOUT_CHW, RML_LAYOUT_HWC, RML_LAYOUT_NCHW,
                   RML_LAYOUT_NHWC, RML_LAYOUT_OIHW, RML_LAYOUT_HWIO);
}

inline std::ostream& operator<<(std::ostream& stream, rml_access_mode value) {
  return RML_PRINT(RML_ACCESS_MODE_, RML_ACCESS_MODE_UNSPECIFIED, RML_ACCESS_MODE_READ_ONLY,
                   RML_ACCESS_MODE_READ_WRITE, RML_ACCESS_MODE_WRITE_ONLY,
                   RML_ACCESS_MODE_DEVICE_ONLY);
}

inline std::ostream& operator<<(std::ostream& stream, rml_graph_format value) {
  return RML_PRINT(RML_GRAPH_FORMAT_, RML_GRAPH_FORMAT_UNSPECIFIED, RML_GRAPH_FORMAT_TF,
                   RML_GRAPH_FORMAT_TF_TXT, RML_GRAPH_FORMAT_ONNX, RML_GRAPH_FORMAT_ONNX_TXT);
}

inline std::ostream& operator<<(std::ostream& stream, rml_padding_type value) {
  return RML_PRINT(RML_PADDING_, RML_PADDING_UNSPECIFIED, RML_PADDING_EXPLICIT,
                   RML_PADDING_SAME_LOWER, RML_PADDING_SAME_UPPER, RML_PADDING_VALID);
}

inline std::ostream& operator<<(std::ostream& stream, rml_pad_mode value) {
  return RML_PRINT(RML_PAD_MODE_, RML_PAD_MODE_UNSPECIFIED, RML_PAD_MODE_CONSTANT,
                   RML_PAD_MODE_EDGE, RML_PAD_MODE_REFLECTION);
}

inline std::ostream& operator<<(std::ostream& stream, rml_op_type value) {
  return RML_PRINT(
      RML_OP_, RML_OP_UNSPECIFIED, RML_OP_ABS, RML_OP_ACOS, RML_OP_ADD, RML_OP_ASIN, RML_OP_ATAN,
      RML_OP_AVG, RML_OP_BATCH_NORM, RML_OP_BIAS_ADD, RML_OP_CAST, RML_OP_CEIL, RML_OP_CELU,
      RML_OP_CLIP, RML_OP_CONCAT, RML_OP_CONST, RML_OP_CONV_2D, RML_OP_CONV_2D_DEPTHWISE,
      RML_OP_CONV_2D_TRANSPOSE, RML_OP_COS, RML_OP_DEPTH_TO_SPACE, RML_OP_DIV, RML_OP_ELU,
      RML_OP_EXP, RML_OP_FLATTEN, RML_OP_FLOOR, RML_OP_GEMM, RML_OP_IDENTITY, RML_OP_LEAKY_RELU,
      RML_OP_LOCAL_RESPONSE_NORM, RML_OP_LOG_SOFTMAX, RML_OP_LOGN, RML_OP_MAX, RML_OP_MIN,
      RML_OP_MUL, RML_OP_NEG, RML_OP_PAD, RML_OP_PARAMETRIC_RELU, RML_OP_PLACEHOLDER,
      RML_OP_POOL_2D_AVG, RML_OP_POOL_2D_GLOBAL_AVG, RML_OP_POOL_2D_MAX, RML_OP_PORT, RML_OP_POW,
      RML_OP_QUANTIZE_LINEAR, RML_OP_RECIP, RML_OP_REDUCE_ADD, RML_OP_REDUCE_ADD_SQUARE,
      RML_OP_REDUCE_ARGMAX, RML_OP_REDUCE_ARGMIN, RML_OP_REDUCE_AVG, RML_OP_REDUCE_L1,
      RML_OP_REDUCE_L2, RML_OP_REDUCE_LOGN_ADD, RML_OP_REDUCE_LOGN_ADD_EXP, RML_OP_REDUCE_MAX,
      RML_OP_REDUCE_MIN, RML_OP_REDUCE_MUL, RML_OP_RELU, RML_OP_RELU6, RML_OP_RESHAPE,
      RML_OP_RESIZE_2D_NEAREST, RML_OP_RESIZE_2D_BICUBIC, RML_OP_RSQRT, RML_OP_SELU, RML_OP_SHAPE,
      RML_OP_SIGMOID, RML_OP_SIN, RML_OP_SLICE, RML_OP_SOFTMAX, RML_OP_SOFTPLUS, RML_OP_SOFTSIGN,
      RML_OP_SPACE_TO_DEPTH, RML_OP_SQRT, RML_OP_SQUEEZE, RML_OP_STACK, RML_OP_SUB, RML_OP_TAN,
      RML_OP_TANH, RML_OP_THRESHOLDED_RELU, RML_OP_TOP_K, RML_OP_TRANSPOSE, RML_OP_UNSQUEEZE);
}

#undef RML_PRINT

/// "FLOAT32 NHWC [1, 480, 640, 3]"
inline std::ostream& operator<<(std::ostream& stream, const rml_tensor_info& info) {
  stream << info.dtype << ' ' << info.layout << " [";
  for (size_t axis = 0; axis < rml::GetLayoutNumDims(info.layout); ++axis) {
    stream << (axis == 0 ? "" : ", ") << info.shape[axis];
  }
  return stream << ']';
}

/// Sizes past the rank do not count.
inline bool operator==(const rml_tensor_info& a, const rml_tensor_info& b) {
  return a.dtype == b.dtype && a.layout == b.layout &&
         std::equal(a.shape, a.shape + rml::GetLayoutNumDims(a.layout), b.shape);
}

inline bool operator!=(const rml_tensor_info& a, const rml_tensor_info& b) { return !(a == b); }

#endif  // RADEONML_UTILS_HPP_
