#include <cmath>
#include <numeric>

#include "api/graphs/bench.h"

namespace radeonml::testing {
namespace {

using Numbers = std::vector<double>;

double Sum(const Numbers& numbers, double (*term)(double) = nullptr) {
  double sum = 0;
  for (const double x : numbers) sum += term != nullptr ? term(x) : x;
  return sum;
}

/// The elements along axis 1 of a matrix.
Numbers Row(const Array& matrix, int row) {
  return Tabulate({matrix.dims[1]}, [&](const Index& k) { return matrix[{row, k[0]}]; }).values;
}

void AddUnary(Bench& bench) {
  using Table = std::vector<std::pair<rml_op_type, double (*)(double)>>;
  const auto add = [&](const Array& x, const Table& table) {
    rml_op input = bench.Image(x);
    for (const auto& [type, function] : table) {
      bench.ExpectImage({.op_type = type, .unary = {input}}, x.Mapped(function));
    }
  };
  const Array x = bench.Random({1, 2, 3, 4});
  add(x.Mapped([](double v) { return 3 * v; }),
      {{RML_OP_ABS, std::abs},
       {RML_OP_ATAN, std::atan},
       {RML_OP_CEIL, std::ceil},
       {RML_OP_COS, std::cos},
       {RML_OP_EXP, std::exp},
       {RML_OP_FLOOR, std::floor},
       {RML_OP_IDENTITY, [](double v) { return v; }},
       {RML_OP_NEG, [](double v) { return -v; }},
       {RML_OP_RELU, [](double v) { return std::max(v, 0.0); }},
       {RML_OP_RELU6, [](double v) { return std::clamp(v, 0.0, 6.0); }},
       {RML_OP_SIGMOID, [](double v) { return 1 / (1 + std::exp(-v)); }},
       {RML_OP_SIN, std::sin},
       {RML_OP_SOFTPLUS, [](double v) { return std::log1p(std::exp(v)); }},
       {RML_OP_SOFTSIGN, [](double v) { return v / (1 + std::abs(v)); }},
       {RML_OP_TANH, std::tanh}});
  add(x.Mapped([](double v) { return v / 4; }),
      {{RML_OP_ACOS, std::acos}, {RML_OP_ASIN, std::asin}, {RML_OP_TAN, std::tan}});
  add(x.Mapped([](double v) { return v + 4; }),
      {{RML_OP_LOGN, std::log},
       {RML_OP_RECIP, [](double v) { return 1 / v; }},
       {RML_OP_RSQRT, [](double v) { return 1 / std::sqrt(v); }},
       {RML_OP_SQRT, std::sqrt}});
}

void AddParametric(Bench& bench) {
  const Array x = bench.Random({1, 2, 3, 4});
  rml_op in = bench.Image(x);
  bench.ExpectImage({.op_type = RML_OP_CELU, .celu = {in, 2}},
                    x.Mapped([](double v) { return v > 0 ? v : 2 * std::expm1(v / 2); }));
  bench.ExpectImage({.op_type = RML_OP_CLIP, .clip = {in, -1, 0.5}},
                    x.Mapped([](double v) { return std::clamp(v, -1.0, 0.5); }));
  bench.ExpectImage({.op_type = RML_OP_ELU, .elu = {in, 0.5}},
                    x.Mapped([](double v) { return v > 0 ? v : std::expm1(v) / 2; }));
  bench.ExpectImage({.op_type = RML_OP_LEAKY_RELU, .leaky_relu = {in, 0.25}},
                    x.Mapped([](double v) { return v > 0 ? v : v / 4; }));
  bench.ExpectImage({.op_type = RML_OP_SELU, .selu = {in, 2, 3}},
                    x.Mapped([](double v) { return 3 * (v > 0 ? v : 2 * std::expm1(v)); }));
  bench.ExpectImage({.op_type = RML_OP_THRESHOLDED_RELU, .thresholded_relu = {in, 1.5}},
                    x.Mapped([](double v) { return v > 1.5 ? v : 0; }));
  bench.ExpectImage({.op_type = RML_OP_CAST, .cast = {in, RML_DTYPE_INT32}},
                    x.Mapped([](double v) { return std::trunc(v); }), RML_DTYPE_INT32);
}

void AddBinary(Bench& bench) {
  const Array a = bench.Random({1, 2, 3, 4});
  const Array b = bench.Random({1, 2, 1, 1}).Mapped([](double v) { return v + 3.5; });
  rml_op left = bench.Image(a);
  rml_op right = bench.Image(b);
  for (const auto& row : std::vector<std::pair<rml_op_type, double (*)(double, double)>>{
           {RML_OP_ADD, [](double x, double y) { return x + y; }},
           {RML_OP_AVG, std::midpoint},
           {RML_OP_DIV, [](double x, double y) { return x / y; }},
           {RML_OP_MAX, std::fmax},
           {RML_OP_MIN, std::fmin},
           {RML_OP_MUL, [](double x, double y) { return x * y; }},
           {RML_OP_PARAMETRIC_RELU, [](double x, double y) { return x < 0 ? x * y : x; }},
           {RML_OP_SUB, [](double x, double y) { return x - y; }}}) {
    bench.ExpectImage(
        {.op_type = row.first, .binary = {left, right}},
        Tabulate(a.dims, [&](auto& at) { return row.second(a[at], b[{0, at[1], 0, 0}]); }));
  }
  // The layout comes from the operand that has the result's rank.
  rml_op two = bench.Constant({{}, {2}}, RML_LAYOUT_SCALAR);
  bench.ExpectImage({.op_type = RML_OP_POW, .binary = {two, left}},
                    a.Mapped([](double v) { return std::exp2(v); }));
  bench.ExpectImage({.op_type = RML_OP_POW, .pow = {left, two}},
                    a.Mapped([](double v) { return v * v; }));
}

void AddReductions(Bench& bench) {
  const Array x = bench.Random({3, 5}).Mapped([](double v) { return v + 1.5; });
  rml_op in = bench.Input(x, RML_LAYOUT_HW);
  for (const auto& row : std::vector<std::pair<rml_op_type, double (*)(const Numbers&)>>{
           {RML_OP_REDUCE_ADD, [](auto& v) { return Sum(v); }},
           {RML_OP_REDUCE_ADD_SQUARE,
            [](auto& v) { return Sum(v, [](double e) { return e * e; }); }},
           {RML_OP_REDUCE_ARGMAX,
            [](auto& v) -> double { return std::ranges::max_element(v) - v.begin(); }},
           {RML_OP_REDUCE_ARGMIN,
            [](auto& v) -> double { return std::ranges::min_element(v) - v.begin(); }},
           {RML_OP_REDUCE_AVG, [](auto& v) { return Sum(v) / 5; }},
           {RML_OP_REDUCE_L1, [](auto& v) { return Sum(v, std::abs); }},
           {RML_OP_REDUCE_L2,
            [](auto& v) { return std::sqrt(Sum(v, [](double e) { return e * e; })); }},
           {RML_OP_REDUCE_LOGN_ADD, [](auto& v) { return std::log(Sum(v)); }},
           {RML_OP_REDUCE_LOGN_ADD_EXP, [](auto& v) { return std::log(Sum(v, std::exp)); }},
           {RML_OP_REDUCE_MAX, [](auto& v) { return std::ranges::max(v); }},
           {RML_OP_REDUCE_MIN, [](auto& v) { return std::ranges::min(v); }},
           {RML_OP_REDUCE_MUL, [](auto& v) { return v[0] * v[1] * v[2] * v[3] * v[4]; }}}) {
    const bool keeps = bench.is_last();
    const bool is_index = row.first == RML_OP_REDUCE_ARGMAX || row.first == RML_OP_REDUCE_ARGMIN;
    bench.Expect(
        bench.Add({.op_type = row.first, .reduce = {in, keeps ? RML_TRUE : RML_FALSE, 1, {-1}}}),
        Tabulate(keeps ? Index{3, 1} : Index{3},
                 [&](auto& at) { return row.second(Row(x, at[0])); }),
        keeps ? RML_LAYOUT_HW : RML_LAYOUT_C, is_index ? RML_DTYPE_INT32 : RML_DTYPE_FLOAT32);
  }
  bench.Expect(bench.Add({.op_type = RML_OP_REDUCE_ADD, .reduce = {in}}), {{}, {Sum(x.values)}},
               RML_LAYOUT_SCALAR);

  const Array soft =
      Tabulate(x.dims, [&](auto& at) { return std::exp(x[at]) / Sum(Row(x, at[0]), std::exp); });
  bench.Expect(bench.Add({.op_type = RML_OP_SOFTMAX, .softmax = {in}}), soft, RML_LAYOUT_HW);
  bench.Expect(bench.Add({.op_type = RML_OP_LOG_SOFTMAX, .log_softmax = {in}}),
               soft.Mapped([](double v) { return std::log(v); }), RML_LAYOUT_HW);
}

void AddTopK(Bench& bench) {
  rml_op in = bench.Input({{3, 2}, {1, 9, 7, 2, 4, 5}}, RML_LAYOUT_HW);
  rml_op top = bench.Add({.op_type = RML_OP_TOP_K, .top_k = {in, 0, 2}});
  const Array best = {{2, 2}, {7, 9, 4, 5}};
  bench.Expect(top, best, RML_LAYOUT_HW);
  bench.Expect(bench.Add({.op_type = RML_OP_PORT, .port = {top, 0}}), best, RML_LAYOUT_HW);
  bench.Expect(bench.Add({.op_type = RML_OP_PORT, .port = {top, 1}}), {{2, 2}, {1, 0, 2, 2}},
               RML_LAYOUT_HW, RML_DTYPE_INT32);
}

void AddGemm(Bench& bench) {
  const Array a = bench.Random({2, 5});
  const Array b = bench.Random({5, 3});
  const Array c = bench.Random({3});
  const Array product = Tabulate({2, 3}, [&](const Index& at) {
    return Sum(Tabulate({5}, [&](auto& k) { return a[{at[0], k[0]}] * b[{k[0], at[1]}]; }).values);
  });
  const auto matrix = [&](const Array& array) { return bench.Input(array, RML_LAYOUT_NC); };
  bench.Expect(bench.Add({.op_type = RML_OP_GEMM, .gemm = {matrix(a), matrix(b), nullptr, 1, 1}}),
               product, RML_LAYOUT_NC);
  const rml_op_gemm_params transposed = {matrix(a.Permuted({1, 0})),
                                         matrix(b.Permuted({1, 0})),
                                         bench.Constant(c, RML_LAYOUT_C),
                                         2,
                                         0.5,
                                         RML_TRUE,
                                         RML_TRUE};
  bench.Expect(bench.Add({.op_type = RML_OP_GEMM, .gemm = transposed}),
               Tabulate({2, 3}, [&](auto& at) { return 2 * product[at] + c[{at[1]}] / 2; }),
               RML_LAYOUT_NC);
}

}  // namespace

void AddArithmetic(Bench& bench) {
  for (const auto add : {AddUnary, AddParametric, AddBinary, AddReductions, AddTopK, AddGemm}) {
    add(bench);
  }
}

}  // namespace radeonml::testing
