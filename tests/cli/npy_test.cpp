#include "cli/npy.h"

#include <doctest/doctest.h>

#include <string>

namespace radeonml::cli {
namespace {

using doctest::Contains;
using Ints = std::vector<int64_t>;
using namespace std::string_literals;

/// A file with its header padded as NumPy pads it.
std::string Npy(const std::string& descr, const std::string& shape, const std::string& data,
                const std::string& fortran = "False", char version = 1) {
  std::string header =
      "{'descr': " + descr + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
  const std::string length = version == 1 ? "\x76\0"s : "\x74\0\0\0"s;
  header.resize(length[0] - 1, ' ');
  return "\x93NUMPY"s + version + '\0' + length + header + '\n' + data;
}

TEST_CASE("every version of .npy is read") {
  for (const char version : {1, 2, 3}) {
    const HostTensor tensor = ParseNpy(Npy("'<i2'", "(2,)", "\1\0\xfe\xff"s, "False", version));
    CHECK(tensor.dtype() == DType::kInt16);
    CHECK(tensor.dims() == Dims{2});
    CHECK(tensor.ToInts() == Ints{1, -2});
  }
}

TEST_CASE("big-endian numbers are swapped, each half of a complex one apart") {
  CHECK(ParseNpy(Npy("'>f4'", "(1,)", "\x3f\xc0\0\0"s)).ToFloats() == std::vector{1.5});
  const HostTensor complex = ParseNpy(Npy("'>c8'", "(1,)", "\x3f\x80\0\0\x40\0\0\0"s));
  const HostTensor halves(DType::kFloat32, {2}, complex.bytes(), nullptr);
  CHECK(halves.ToFloats() == std::vector{1.0, 2.0});
}

TEST_CASE("Fortran order becomes row-major") {
  const HostTensor tensor =
      ParseNpy(Npy("'|u1'", "(2, 3, 2)", {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}, "True"));
  CHECK(tensor.dims() == Dims{2, 3, 2});
  CHECK(tensor.ToInts() == Ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
}

TEST_CASE("scalars, empty arrays and Python 2's long sizes are read") {
  CHECK(ParseNpy(Npy("'|b1'", "()", "\1")).dims().empty());
  CHECK(ParseNpy(Npy("'<f8'", "(0, 3)", "", "True")).dims() == Dims{0, 3});
  CHECK(ParseNpy(Npy("'|i1'", "(1L, 2L)", "ab")).dims() == Dims{1, 2});
}

TEST_CASE("NumPy's strings become UTF-8, without their padding") {
  const auto strings = [](const std::string& file) {
    const HostTensor tensor = ParseNpy(file);
    return std::vector(tensor.strings().begin(), tensor.strings().end());
  };
  const std::string file = Npy("'<U2'", "(2,)", "\xe9\0\0\0\0\xf6\1\0\xac\x20\0\0\0\0\0\0"s);
  CHECK(strings(file) == std::vector{"é😀"s, "€"s});
  CHECK(FormatNpy(ParseNpy(file)) == file);
  CHECK(strings(Npy("'>U1'", "(1,)", "\0\0\x20\xac"s)) == std::vector{"€"s});
  CHECK(strings(Npy("'|S3'", "(2,)", "a\0b\0\0\0"s)) == std::vector{"a\0b"s, ""s});
  for (const std::string& text : {"\xff"s, "a\x80"s, "\xe2\x82"s, "a\0"s}) {
    CHECK_THROWS_WITH(FormatNpy(HostTensor({}, {text})), Contains("write .pb"));
  }
}

TEST_CASE("a file that is no tensor is refused with the cause") {
  CHECK_THROWS_WITH(ParseNpy("PK\3\4"), Contains("not a .npy file"));
  CHECK_THROWS_WITH(ParseNpy(Npy("'<f4'", "(2,)", "").substr(0, 40)),
                    Contains("inside its header"));
  CHECK_THROWS_WITH(ParseNpy(Npy("'<f4'", "(2,)", "abcd")), Contains("takes 8 bytes"));
  CHECK_THROWS_WITH(ParseNpy(Npy("'|O'", "(1,)", "")), Contains("'|O'"));
  CHECK_THROWS_WITH(ParseNpy(Npy("[('x', '<f4')]", "(1,)", "")), Contains("structured"));
  CHECK_THROWS_WITH(ParseNpy(Npy("'<f4'", "(-1,)", "")), Contains("shape"));
  CHECK_THROWS_WITH(ParseNpy(Npy("'<f4'", "(1,", "")), Contains("shape"));
  CHECK_THROWS_WITH(ParseNpy(Npy("'<f4'", "()", "abcd", "False", 4)), Contains("version 4"));
}

TEST_CASE("a tensor is written as NumPy reads it") {
  std::string expected = Npy("'<i2'", "(2,)", "\1\0\xfe\xff"s);
  CHECK(FormatNpy(HostTensor::FromInts(DType::kInt16, {2}, Ints{1, -2})) == expected);
  CHECK_THROWS_WITH(FormatNpy(HostTensor::FromInts(DType::kBFloat16, {}, Ints{1})),
                    Contains("bfloat16"));
}

}  // namespace
}  // namespace radeonml::cli
