// DequantizePacked: the block formats of GGUF. Each decoder follows ONNX's specification, and gives
// element `j` of one block.

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "ops/bits.h"
#include "ops/common.h"
#include "ops/gguf_codebooks.h"
#include "ops/registry.h"

namespace radeonml::ops {
namespace gguf {
namespace {

Expr Float(const Expr& x) { return Cast(x, DType::kFloat32); }
Expr Field(const Expr& word, const Operand& first, int bits) {
  return (word >> first) & ((1 << bits) - 1);
}
Expr Half(const Expr& bits) { return Float(Bitcast(Cast(bits, DType::kUInt16), DType::kFloat16)); }

Expr Lookup(std::span<const int64_t> table, const Expr& position) {
  const int64_t size = std::ssize(table);
  return Float(
      Constant(HostTensor::FromInts(DType::kInt8, {size}, table))[{ToIndex(position, size)}]);
}

Expr Grid(const Codebook& book, const Expr& row, const Expr& j) {
  std::vector<int64_t> table;
  for (size_t at = 0; at < book.entries.size(); at += 2) {
    int byte = 0;
    std::from_chars(&book.entries[at], &book.entries[at] + 2, byte, 16);
    for (int bit = 0; bit < 8; bit += book.bits)
      table.push_back(book.values[(byte >> bit) & ((1 << book.bits) - 1)]);
  }
  return Lookup(table, row * book.width + j % book.width);
}

/// One block of the input. Offsets are in bytes, and integers come as int32.
class Block {
 public:
  Block(Tensor bytes, Expr start) : bytes_(std::move(bytes)), start_(std::move(start)) {}

  Expr operator[](const Operand& offset) const {
    return Cast(bytes_[{start_ + offset}], DType::kInt32);
  }
  Expr Signed(const Operand& offset) const { return Float(((*this)[offset] ^ 128) - 128); }
  Expr Short(const Operand& offset) const {
    return (*this)[offset] | ((*this)[offset + IndexLiteral(1)] << 8);
  }
  Expr Word(const Operand& offset) const {
    return Short(offset) | (Short(offset + IndexLiteral(2)) << 16);
  }
  Expr Scale(int offset) const { return Half(Short(offset)); }
  /// Code `j` of those that lie in planes: each `group` of bytes gives all its lowest codes first.
  Expr Code(int offset, int bits, int group, const Expr& j) const {
    const int planes = 8 / bits;
    return Field((*this)[offset + j / (group * planes) * group + j % group],
                 j / group % planes * bits, bits);
  }

 private:
  Tensor bytes_;
  Expr start_;
};

Expr FiveBits(const Block& b, int offset, const Expr& j) {
  return b.Code(offset + 4, 4, 16, j) + 16 * b.Code(offset, 1, 1, j);
}

Expr Q1_0(const Block& b, const Expr& j) {
  return Select(b.Code(2, 1, 1, j) == 1, b.Scale(0), -b.Scale(0));
}
Expr Q2_0(const Block& b, const Expr& j) { return b.Scale(0) * Float(b.Code(2, 2, 1, j) - 1); }
Expr Q4_0(const Block& b, const Expr& j) { return b.Scale(0) * Float(b.Code(2, 4, 16, j) - 8); }
Expr Q4_1(const Block& b, const Expr& j) {
  return b.Scale(0) * Float(b.Code(4, 4, 16, j)) + b.Scale(2);
}
Expr Q5_0(const Block& b, const Expr& j) { return b.Scale(0) * Float(FiveBits(b, 2, j) - 16); }
Expr Q5_1(const Block& b, const Expr& j) {
  return b.Scale(0) * Float(FiveBits(b, 4, j)) + b.Scale(2);
}
Expr Q8_0(const Block& b, const Expr& j) { return b.Scale(0) * b.Signed(2 + j); }
Expr Q8_1(const Block& b, const Expr& j) { return b.Scale(0) * b.Signed(4 + j); }
Expr Q8_K(const Block& b, const Expr& j) {
  return Bitcast(b.Word(0), DType::kFloat32) * b.Signed(4 + j);
}

Expr Q2_K(const Block& b, const Expr& j) {
  const Expr scales = b[j / 16];
  return b.Scale(80) * Float(scales & 15) * Float(b.Code(16, 2, 32, j)) -
         b.Scale(82) * Float(scales >> 4);
}

Expr Q3_K(const Block& b, const Expr& j) {
  const Expr scale = b.Code(96, 4, 8, j / 16) + 16 * b.Code(104, 2, 4, j / 16) - 32;
  return b.Scale(108) * Float(scale) * Float(b.Code(32, 2, 32, j) + 4 * b.Code(0, 1, 32, j) - 4);
}

/// For Q4_K and Q5_K, where each 32 elements have a scale and a minimum of six bits.
Expr WithMinimum(const Block& b, const Expr& j, const Expr& code) {
  const Expr k = j / 32 % 4;
  const auto six_bits = [&](int which) {
    const Expr own = b[4 + 4 * which + k];
    return Float(Select(j < 128, own & 63, Field(b[12 + k], 4 * which, 4) + 16 * (own >> 6)));
  };
  return b.Scale(0) * six_bits(0) * Float(code) - b.Scale(2) * six_bits(1);
}

Expr Q4_K(const Block& b, const Expr& j) { return WithMinimum(b, j, b.Code(16, 4, 32, j)); }
Expr Q5_K(const Block& b, const Expr& j) {
  return WithMinimum(b, j, b.Code(48, 4, 32, j) + 16 * b.Code(16, 1, 32, j));
}

Expr Q6_K(const Block& b, const Expr& j) {
  return b.Scale(208) * b.Signed(192 + j / 16) *
         Float(b.Code(0, 4, 64, j) + 16 * b.Code(128, 2, 32, j) - 32);
}

constexpr std::array<int64_t, 16> kIq4 = {-127, -104, -83, -65, -49, -35, -22, -10,
                                          1,    13,   25,  38,  53,  69,  89,  113};

Expr Iq4Nl(const Block& b, const Expr& j) { return b.Scale(0) * Lookup(kIq4, b.Code(2, 4, 16, j)); }

Expr Iq4Xs(const Block& b, const Expr& j) {
  const Expr scale = b.Code(4, 4, 1, j / 32) + 16 * b.Code(2, 2, 1, j / 32) - 32;
  return b.Scale(0) * Float(scale) * Lookup(kIq4, b.Code(8, 4, 16, j));
}

/// Each eight elements have a byte of signs.
Expr WithSign(const Expr& value, const Expr& signs, const Expr& j) {
  return Select(Field(signs, j % 8, 1) == 1, -value, value);
}

/// Completes seven signs so that an even number of the eight is negative.
Expr WithParity(const Expr& signs) {
  Expr parity = signs;
  for (const int shift : {4, 2, 1}) parity = parity ^ (parity >> shift);
  return signs | ((parity & 1) << 7);
}

Expr Stepped(const Block& b, const Expr& step, double unit) {
  return b.Scale(0) * (Float(step) + 0.5) * unit;
}

/// For the XXS formats, in which a word has the signs and the scale of 32 elements.
Expr FromWord(const Block& b, const Expr& j, const Expr& word, double unit, const Expr& value) {
  return WithSign(Stepped(b, word >> 28, unit) * value, WithParity(Field(word, j / 8 % 4 * 7, 7)),
                  j);
}

Expr Iq2Xxs(const Block& b, const Expr& j) {
  return FromWord(b, j, b.Word(6 + j / 32 * 8), 0.25,
                  Grid(kIq2XxsGrid, b[2 + j / 32 * 8 + j / 8 % 4], j));
}

Expr Iq3Xxs(const Block& b, const Expr& j) {
  return FromWord(b, j, b.Word(66 + j / 32 * 4), 0.5, Grid(kIq3XxsGrid, b[2 + j / 4], j));
}

Expr Iq2Xs(const Block& b, const Expr& j) {
  const Expr code = b.Short(2 + j / 8 * 2);
  return WithSign(Stepped(b, b.Code(66, 4, 1, j / 16), 0.25) * Grid(kIq2XsGrid, code & 511, j),
                  WithParity(code >> 9), j);
}

Expr Iq2S(const Block& b, const Expr& j) {
  const Expr row = b[2 + j / 8] + 256 * b.Code(66, 2, 1, j / 8);
  return WithSign(Stepped(b, b.Code(74, 4, 1, j / 16), 0.25) * Grid(kIq2SGrid, row, j),
                  b[34 + j / 8], j);
}

Expr Iq3S(const Block& b, const Expr& j) {
  const Expr row = b[2 + j / 4] + 256 * b.Code(66, 1, 1, j / 4);
  return WithSign(b.Scale(0) * Float(2 * b.Code(106, 4, 1, j / 32) + 1) * Grid(kIq3SGrid, row, j),
                  b[74 + j / 8], j);
}

Expr ShiftedGrid(const Expr& scale, const Expr& step, const Expr& row, const Expr& is_down,
                 const Expr& j) {
  return scale * Float(2 * step + 1) * (Grid(kIq1SGrid, row, j) + (0.125 - 0.25 * Float(is_down)));
}

Expr Iq1S(const Block& b, const Expr& j) {
  const Expr high = b.Short(34 + j / 32 * 2);
  return ShiftedGrid(b.Scale(0), Field(high, 12, 3),
                     b[2 + j / 8] + 256 * Field(high, j / 8 % 4 * 3, 3), high >> 15, j);
}

Expr Iq1M(const Block& b, const Expr& j) {
  Expr scale = Literal(DType::kInt32, 0);
  for (int k = 0; k < 4; ++k) scale = scale | ((b[49 + 2 * k] >> 4) << (4 * k));
  const Expr high = b.Code(32, 4, 1, j / 8);
  return ShiftedGrid(Half(scale), Field(b.Short(48 + j / 64 * 2), j / 16 % 4 * 3, 3),
                     b[j / 8] + 256 * (high & 7), high >> 3, j);
}

/// A byte is a fraction of 256, whose digits in base 3 are five elements.
Expr Tq1_0(const Block& b, const Expr& j) {
  constexpr std::array<int64_t, 5> kPowers = {1, 3, 9, 27, 81};
  const Expr offset = Select(j < 160, j % 32, Select(j < 240, 32 + j % 16, 48 + j % 4));
  const Expr digit = Select(j < 160, j / 32, Select(j < 240, j / 16 - 10, j / 4 - 60));
  const Expr fraction =
      (b[offset] * Cast(Lookup(kPowers, Cast(digit, DType::kInt32)), DType::kInt32)) & 255;
  return b.Scale(52) * Float(((3 * fraction) >> 8) - 1);
}

Expr Tq2_0(const Block& b, const Expr& j) { return b.Scale(64) * Float(b.Code(0, 2, 32, j) - 1); }

/// Twice the values of float4, so each of their scales is halved.
constexpr std::array<int64_t, 16> kFp4 = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

Expr Mxfp4(const Block& b, const Expr& j) {
  const Expr bits = Select(b[0] < 2, (b[0] + 1) << 21, (b[0] - 1) << 23);
  return Bitcast(bits, DType::kFloat32) * Lookup(kFp4, b.Code(1, 4, 16, j));
}

Expr Nvfp4(const Block& b, const Expr& j) {
  const Expr code = b[j / 16];
  const Expr normal = Bitcast(((code & 127) << 20) + (119 << 23), DType::kFloat32);
  const Expr scale = Select(Field(code, 3, 4) == 0, Float(code & 7) * 0x1p-10, normal);
  return Select(code == 127, 0, scale) * Lookup(kFp4, b.Code(4, 4, 8, j));
}

struct Format {
  std::string_view name;
  int elements;
  int bytes;
  Expr (*decode)(const Block&, const Expr&);
};

constexpr auto kFormats = std::to_array<Format>({
    {"gguf:q1_0", 128, 18, Q1_0},      {"gguf:q2_0", 64, 18, Q2_0},
    {"gguf:q4_0", 32, 18, Q4_0},       {"gguf:q4_1", 32, 20, Q4_1},
    {"gguf:q5_0", 32, 22, Q5_0},       {"gguf:q5_1", 32, 24, Q5_1},
    {"gguf:q8_0", 32, 34, Q8_0},       {"gguf:q8_1", 32, 36, Q8_1},
    {"gguf:q2_k", 256, 84, Q2_K},      {"gguf:q3_k", 256, 110, Q3_K},
    {"gguf:q4_k", 256, 144, Q4_K},     {"gguf:q5_k", 256, 176, Q5_K},
    {"gguf:q6_k", 256, 210, Q6_K},     {"gguf:q8_k", 256, 292, Q8_K},
    {"gguf:iq1_s", 256, 50, Iq1S},     {"gguf:iq1_m", 256, 56, Iq1M},
    {"gguf:iq2_xxs", 256, 66, Iq2Xxs}, {"gguf:iq2_xs", 256, 74, Iq2Xs},
    {"gguf:iq2_s", 256, 82, Iq2S},     {"gguf:iq3_xxs", 256, 98, Iq3Xxs},
    {"gguf:iq3_s", 256, 110, Iq3S},    {"gguf:iq4_nl", 32, 18, Iq4Nl},
    {"gguf:iq4_xs", 256, 136, Iq4Xs},  {"gguf:tq1_0", 256, 54, Tq1_0},
    {"gguf:tq2_0", 256, 66, Tq2_0},    {"gguf:mxfp4", 32, 17, Mxfp4},
    {"gguf:nvfp4", 64, 36, Nvfp4},
});

Tensor DequantizePacked(const Node& node) {
  const auto format = std::ranges::find(kFormats, node.String("format"), &Format::name);
  node.Require(format != kFormats.end(), "the format {:?} is unknown", node.String("format"));
  const Shape shape = CheckedShape(node, Shape::Of(node.Ints("shape")));
  node.Require(shape.Rank() > 0 && shape.back() % format->elements == 0,
               "the last axis must be a multiple of {}", format->elements);
  const Size bytes = shape.Count() / format->elements * format->bytes;
  node.Require(node.Input(0).shape() == Shape{bytes}, "the input needs {} bytes", bytes);
  return Map(shape, [&](const Index& at) {
    const Expr position = Flatten(at, shape);
    const Block block(node.Input(0), position / format->elements * format->bytes);
    return Cast(format->decode(block, position % format->elements),
                node.Type("output_dtype", DType::kFloat32));
  });
}

}  // namespace
}  // namespace gguf

Family GgufOperators() { return {{"DequantizePacked", gguf::DequantizePacked}}; }

}  // namespace radeonml::ops
