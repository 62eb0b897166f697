#include "shaders/library.h"

#include <doctest/doctest.h>

#include <string>

namespace radeonml::shaders {
namespace {

TEST_CASE("a kernel gets only what it names, and each definition once") {
  CHECK(LibraryFor("my_abs_f32(x) + abs_f32x(x)").empty());
  CHECK(LibraryFor("abs_f32(abs_f32(x))") == "f32 abs_f32(f32 x) { return abs(x); }\n");
  CHECK(LibraryFor("f16x4_p(address)") == "POINTER(f16x4, f16x4_p, 8)\n");
}

TEST_CASE("a definition comes after those that it uses") {
  const std::string text = LibraryFor("rem_i32(a, b)");
  CHECK(text.find("i32 negated_if_i32(") < text.find("i32 abs_i32("));
  CHECK(text.find("i32 abs_i32(") < text.find("i32 rem_i32("));
  CHECK(text.find("u32 rem_u32(") < text.find("i32 rem_i32("));
}

TEST_CASE("float32 functions never mention float64, which a device may lack") {
  const std::string text = LibraryFor(
      "pow_f32 rem_f32 tan_f32 asin_f32 acos_f32 erf_f32 sinh_f32 tanh_f32 asinh_f32 i64_from_f32");
  CHECK(text.find("f32 pow_f32(") != std::string::npos);
  CHECK(text.find("f64") == std::string::npos);
  CHECK(text.find("F64") == std::string::npos);
}

}  // namespace
}  // namespace radeonml::shaders
