#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace radeonml {

/// An element type, numbered as in ONNX's TensorProto.
enum class DType : uint8_t {
  kUndefined = 0,
  kFloat32 = 1,
  kUInt8 = 2,
  kInt8 = 3,
  kUInt16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kString = 8,
  kBool = 9,
  kFloat16 = 10,
  kFloat64 = 11,
  kUInt32 = 12,
  kUInt64 = 13,
  kComplex64 = 14,
  kComplex128 = 15,
  kBFloat16 = 16,
  kFloat8E4M3FN = 17,
  kFloat8E4M3FNUZ = 18,
  kFloat8E5M2 = 19,
  kFloat8E5M2FNUZ = 20,
  kUInt4 = 21,
  kInt4 = 22,
  kFloat4E2M1 = 23,
  kFloat8E8M0 = 24,
  kUInt2 = 25,
  kInt2 = 26,
  kFloat6E2M3 = 27,
  kFloat6E3M2 = 28,
  /// A position or a size inside the IR: a whole number that never wraps. No tensor stores it.
  kIndex = 29,
};

/// The type that ONNX gives this number, if there is one.
std::optional<DType> DTypeFromOnnx(int64_t number);

/// "float32", "int8", "bool" and so on.
std::string_view Name(DType dtype);
inline std::string_view format_as(DType dtype) { return Name(dtype); }

/// Bits that one stored element takes; 0 for strings.
int BitWidth(DType dtype);

inline bool IsComplex(DType dtype) {
  return dtype == DType::kComplex64 || dtype == DType::kComplex128;
}
/// The type of a complex number's real and imaginary parts. Other types are returned unchanged.
inline DType PartType(DType dtype) {
  if (!IsComplex(dtype)) return dtype;
  return dtype == DType::kComplex64 ? DType::kFloat32 : DType::kFloat64;
}
bool IsFloat(DType dtype);
bool IsSigned(DType dtype);    ///< A signed integer, or an index.
bool IsUnsigned(DType dtype);  ///< An unsigned integer. Bool is not one.
inline bool IsInteger(DType dtype) { return IsSigned(dtype) || IsUnsigned(dtype); }
inline bool IsByte(DType dtype) { return dtype == DType::kUInt8 || dtype == DType::kInt8; }

/// Whether the IR computes with this type: bool, integers of 8 to 64 bits, floats of 16 to 64.
bool IsComputable(DType dtype);

}  // namespace radeonml
