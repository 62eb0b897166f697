// An element type that the IR does not compute with is stored in one that it does, its *carrier*.
// An operator that only moves elements therefore supports every type with no further code.
//
//   Type                    Carrier      Holds
//   string                  int32        Its number in a `StringTable`
//   float8, float6, float4  uint8        Its bits
//   int4, int2              int8         Its value
//   uint4, uint2            uint8        Its value
//   complex64               uint64       The bits of both parts, the real one low
//   complex128              int64        Its number in a `ComplexTable`
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/host_tensor.h"
#include "ir/tensor.h"

namespace radeonml::ops {

/// The type itself if it is computable. Undefined if it has no carrier.
DType CarrierOf(DType dtype);

/// Numbers strings, so that equal ones have equal numbers. The empty one is 0.
class StringTable {
 public:
  StringTable() { Number(""); }
  StringTable(const StringTable&) = delete;
  StringTable& operator=(const StringTable&) = delete;

  int32_t Number(std::string_view text);
  /// The reference holds for the table's life.
  const std::string& Text(int64_t number) const;
  /// Roughly, the memory that it takes.
  size_t bytes() const { return bytes_; }

  /// From a tensor of strings to one of their numbers, and back.
  HostTensor Numbered(const HostTensor& strings);
  HostTensor Spelled(const HostTensor& numbers) const;

 private:
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, int32_t> numbers_;
  size_t bytes_ = 0;
};

/// Numbers the complex128 values of one run, which no type of the IR is wide enough for. The table
/// is a tensor, so it needs no host. Number 0 is zero.
class ComplexTable {
 public:
  /// From the bits of both parts, as uint64 along a last axis, to new numbers, and back.
  ir::Tensor Numbered(const ir::Tensor& bits);
  ir::Tensor Bits(const ir::Tensor& numbers) const;

  /// It must be kept for as long as any number is.
  const ir::Tensor& tensor() const { return table_; }

 private:
  ir::Tensor table_ =
      ir::Map({1, 2}, [](const ir::Index&) { return ir::Literal(DType::kUInt64, 0); });
};

/// A constant of any type, in its carrier. Elements narrower than a byte stay packed in memory.
ir::Tensor Carried(const HostTensor& constant, StringTable& strings, ComplexTable& complexes);

/// For types narrower than a byte: from a vector of uint8, laid out as ONNX's `raw_data`, to the
/// carrier, and back.
ir::Tensor Unpacked(const ir::Tensor& bytes, DType dtype, const ir::Shape& shape);
ir::Tensor Packed(const ir::Tensor& carried, DType dtype);

}  // namespace radeonml::ops
