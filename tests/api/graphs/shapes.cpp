#include <array>

#include "api/graphs/bench.h"

namespace radeonml::testing {

void AddShapes(Bench& bench) {
  const Array x = {{2, 3}, {1, 2, 3, 4, 5, 6}};
  rml_op in = bench.Input(x, RML_LAYOUT_HW);
  const auto expect = [&](const rml_op_desc& desc, const Array& answer, rml_layout layout) {
    rml_op op = bench.Add(desc);
    bench.Expect(op, answer, layout);
    return op;
  };

  rml_op shape = bench.Add({.op_type = RML_OP_SHAPE, .shape = {in}});
  bench.Expect(shape, {{2}, {2, 3}}, RML_LAYOUT_C, RML_DTYPE_INT32);
  rml_op flat = expect({.op_type = RML_OP_RESHAPE, .reshape = {in, bench.Ints({-1})}},
                       {{6}, x.values}, RML_LAYOUT_C);
  expect({.op_type = RML_OP_RESHAPE, .reshape = {flat, shape}}, x, RML_LAYOUT_NC);
  rml_op raised = expect({.op_type = RML_OP_UNSQUEEZE, .unsqueeze = {in, 2, {-1, 1}}},
                         {{2, 1, 3, 1}, x.values}, RML_LAYOUT_NCHW);
  expect({.op_type = RML_OP_SQUEEZE, .squeeze = {raised, 1, {-3}}}, {{2, 3, 1}, x.values},
         RML_LAYOUT_CHW);
  expect({.op_type = RML_OP_FLATTEN, .flatten = {raised}}, x, RML_LAYOUT_NC);

  std::array parts = {in, bench.Constant({{2, 3}, {7, 8, 9, 10, 11, 12}}, RML_LAYOUT_HW)};
  rml_op last = bench.Constant({{}, {-1}}, RML_LAYOUT_SCALAR, RML_DTYPE_INT32);
  expect({.op_type = RML_OP_CONCAT, .concat = {2, parts.data(), last}},
         {{2, 6}, {1, 2, 3, 7, 8, 9, 4, 5, 6, 10, 11, 12}}, RML_LAYOUT_HW);
  expect({.op_type = RML_OP_STACK, .stack = {2, parts.data(), -1}},
         {{2, 3, 2}, {1, 7, 2, 8, 3, 9, 4, 10, 5, 11, 6, 12}}, RML_LAYOUT_CHW);

  expect({.op_type = RML_OP_SLICE, .slice = {in, nullptr, bench.Ints({1, -2}), bench.Ints({2, 9})}},
         {{1, 2}, {5, 6}}, RML_LAYOUT_HW);
  expect({.op_type = RML_OP_SLICE,
          .slice = {in, bench.Ints({1}), bench.Ints({2}), bench.Ints({-9}), bench.Ints({-2})}},
         {{2, 2}, {3, 1, 6, 4}}, RML_LAYOUT_HW);

  for (const auto& [mode, answer] : std::vector<std::pair<rml_pad_mode, std::vector<double>>>{
           {RML_PAD_MODE_CONSTANT, {7, 7, 1, 2, 3, 7, 7, 4, 5, 6, 7, 7, 7, 7, 7}},
           {RML_PAD_MODE_EDGE, {1, 1, 1, 2, 3, 4, 4, 4, 5, 6, 4, 4, 4, 5, 6}},
           {RML_PAD_MODE_REFLECTION, {3, 2, 1, 2, 3, 6, 5, 4, 5, 6, 3, 2, 1, 2, 3}}}) {
    expect({.op_type = RML_OP_PAD, .pad = {in, mode, 7, 2, {0, 2}, {1, 0}}}, {{3, 5}, answer},
           RML_LAYOUT_HW);
  }

  expect({.op_type = RML_OP_TRANSPOSE, .transpose = {in}}, {{3, 2}, {1, 4, 2, 5, 3, 6}},
         RML_LAYOUT_HW);
  const Array planes = bench.Random({1, 2, 3, 4});
  rml_op pixels = expect({.op_type = RML_OP_TRANSPOSE,
                          .transpose = {bench.Input(planes, RML_LAYOUT_NCHW), 4, {0, 2, 3, 1}}},
                         planes.Permuted({0, 2, 3, 1}), RML_LAYOUT_NHWC);
  expect({.op_type = RML_OP_TRANSPOSE, .transpose = {pixels, 4, {0, -1, 1, 2}}}, planes,
         RML_LAYOUT_NCHW);
}

}  // namespace radeonml::testing
